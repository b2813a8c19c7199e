//! What a text is about beyond its own words, from the tables of technologies and of concepts.

use forge_language::technology::{self, Technology};
use forge_language::{hash, tokenize};
use forge_reading::clash::{Stance, Statement};

/// Only the start of a text is read for this.
const READ_BYTES: usize = 1_000;

/// Changes whenever a text could get other senses.
pub(crate) fn version() -> u64 {
    technology::DIGEST ^ u64::from(forge_reading::clash::VERSION)
}

pub(crate) struct Senses {
    technologies: Vec<Technology>,
    concepts: Vec<u32>,
}

impl Senses {
    pub(crate) fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(READ_BYTES)];
        let mut technologies: Vec<Technology> =
            technology::mentions(&tokenize(text)).iter().map(|found| found.value).collect();
        technologies.sort_unstable();
        technologies.dedup();
        let mut concepts = Statement::read(text, Stance::Chosen).keys();
        // The key of a text that has no terms.
        concepts.retain(|key| *key != 0);
        Self { technologies, concepts }
    }

    /// Words that someone may use for its technologies: `Firebase` and `database` for Firestore.
    pub(crate) fn related_words(&self) -> String {
        let words = self.technologies.iter().flat_map(|name| {
            let names = name.with_wholes().into_iter().map(Technology::name);
            names.chain(name.kinds().take(1).flat_map(technology::Kind::words))
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// A term for each concept.
    pub(crate) fn concept_terms(&self) -> impl Iterator<Item = String> {
        self.concepts.iter().map(|key| format!("c{key}"))
    }

    /// Its concepts and technologies, as the index holds them.
    pub(crate) fn index_terms(&self) -> String {
        let names = self.technologies.iter().flat_map(|name| {
            name.with_wholes().into_iter().map(move |whole| term(if whole == *name { 'n' } else { 'w' }, whole))
        });
        self.concept_terms().chain(names).collect::<Vec<_>>().join(" ")
    }

    /// For each technology, the terms of a text that names it, a part of it or what it is part of.
    pub(crate) fn kin_terms(&self) -> impl Iterator<Item = Vec<String>> {
        let kin = |name: &Technology| {
            name.with_wholes().into_iter().map(|whole| term('n', whole)).chain([term('w', *name)]).collect()
        };
        self.technologies.iter().map(kin)
    }
}

fn term(role: char, technology: Technology) -> String {
    format!("{role}{}", hash(0, technology.name()))
}
