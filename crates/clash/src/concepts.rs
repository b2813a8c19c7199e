//! What ordinary words mean: the table in `data/concepts.txt`, joined with the nouns for each kind of technology.

use std::sync::LazyLock;

use forge_language::technology::{Kind, Technology};
use forge_language::{Match, PhraseTable, Token, hash};

use crate::stem::stem;

/// Stands for a concept, an unknown word's stem or a technology.
pub(crate) type Id = u32;

pub(crate) fn id(name: &str) -> Id {
    let hash = hash(0, name);
    (hash ^ (hash >> 32)) as Id
}

/// The sections of `data/concepts.txt`, which explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Light,
    Action,
    Subject,
    Side,
    Safeguard,
    Scope(Id),
    Choice(Id),
}

#[derive(Debug)]
pub(crate) struct Concept {
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    broader: &'static str,
}

#[derive(Default)]
struct Table {
    concepts: Vec<Concept>,
    by_stems: PhraseTable<Option<u16>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut role, mut buffer) = (Table::default(), Role::Subject, String::new());
    for line in include_str!("../data/concepts.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            role = Role::parse(heading.trim_end_matches(']'));
        } else {
            let (words, broader) = line.split_once('>').unwrap_or((line, ""));
            table.add(words.split(',').map(str::trim), role, broader, &mut buffer);
        }
    }
    let mut last = None;
    for kind in Technology::all().filter_map(|technology| technology.kinds().next()) {
        if last < Some(kind) {
            last = Some(kind);
            table.add(kind.words(), Role::Subject, "", &mut buffer);
        }
    }
    table
});

impl Role {
    /// Panics on an unknown heading: the source is part of the program.
    fn parse(heading: &str) -> Self {
        match heading.split(' ').next() {
            Some("light") => Self::Light,
            Some("action") => Self::Action,
            Some("subject") => Self::Subject,
            Some("side") => Self::Side,
            Some("safeguard") => Self::Safeguard,
            Some("scope") => Self::Scope(id(heading)),
            Some("choice") => Self::Choice(id(heading)),
            _ => panic!("unknown section `{heading}`"),
        }
    }
}

impl Table {
    /// Adds the words to the concept of the first, which is new unless an earlier line holds that word.
    fn add(
        &mut self,
        words: impl Iterator<Item = &'static str>,
        role: Role,
        broader: &'static str,
        buffer: &mut String,
    ) {
        let mut index = None;
        for name in words {
            let entry = self.by_stems.entry(stems(name, buffer));
            let concept = *index.get_or_insert_with(|| {
                entry.unwrap_or_else(|| {
                    self.concepts.push(Concept { name, role, broader });
                    self.concepts.len() as u16 - 1
                })
            });
            entry.get_or_insert(concept);
        }
    }
}

fn stems<'a>(phrase: &'a str, buffer: &'a mut String) -> &'a str {
    if !phrase.bytes().any(|byte| matches!(byte, b' ' | b'-')) {
        return stem(phrase);
    }
    buffer.clear();
    buffer.extend(phrase.split([' ', '-']).map(stem));
    buffer
}

impl Concept {
    pub(crate) fn named(phrase: &str) -> Option<&'static Self> {
        TABLE.by_stems.get(stems(phrase, &mut String::new())).flatten().map(Self::at)
    }

    fn at(index: u16) -> &'static Self {
        &TABLE.concepts[usize::from(index)]
    }

    /// The longest concept at `start` among tokens that are stemmed already.
    pub(crate) fn starting_at(stemmed: &[Token<'_>], start: usize) -> Option<Match<&'static Self>> {
        let found = TABLE.by_stems.starting_at(stemmed, start).last()?;
        Some(Match { tokens: found.tokens, value: Self::at(found.value?) })
    }

    /// The nouns for a slot, the main one first.
    pub(crate) fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Self> {
        kind.words().filter_map(Self::named)
    }

    /// The two known halves of a German compound, such as `Sitzungsdauer`.
    pub(crate) fn halves(word: &str) -> Option<[&'static Self; 2]> {
        let cuts = (9..40).contains(&word.len()).then(|| 4..word.len() - 3)?;
        cuts.filter_map(|cut| word.split_at_checked(cut))
            .find_map(|(first, second)| Some([Self::named(first)?, Self::named(second)?]))
    }

    pub(crate) fn id(&self) -> Id {
        id(self.name)
    }

    /// Everything that this is a case of, two levels up.
    pub(crate) fn broader(&self) -> impl Iterator<Item = &'static Self> {
        let parents = |concept: &Self| concept.broader.split(',').map(str::trim).filter_map(Self::named);
        parents(self).flat_map(move |parent| parents(parent).chain([parent]))
    }
}
