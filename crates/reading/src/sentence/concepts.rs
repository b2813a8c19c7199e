//! What ordinary words mean: the table in `data/concepts.txt`, joined with the nouns for each kind of technology.

use forge_language::inflection::base_phrase;
use forge_language::technology::Kind;
use forge_language::{Match, Token, hash};

include!(concat!(env!("OUT_DIR"), "/concepts.rs"));

/// Stands for a concept, an unknown word's base or a technology.
pub(crate) type Id = u32;

pub(crate) const fn id(name: &str) -> Id {
    let hash = hash(0, name);
    (hash ^ (hash >> 32)) as Id
}

/// The sections of `data/concepts.txt`, which explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Frame,
    Light,
    Subject,
    Side,
}

#[derive(Debug)]
pub(crate) struct Concept {
    /// Of the first word of its line.
    pub(crate) id: Id,
    pub(crate) role: Role,
    /// Indexes into `CONCEPTS`.
    broader: &'static [usize],
}

impl Concept {
    pub(crate) fn named(phrase: &str) -> Option<&'static Self> {
        TABLE.get(&base_phrase(phrase)).map(|index| &CONCEPTS[index as usize])
    }

    /// Every concept among tokens whose text is the base of their word.
    pub(crate) fn all_in(bases: &[Token<'_>]) -> impl Iterator<Item = Match<&'static Self>> + use<> {
        TABLE.all(bases).into_iter().map(|found| Match { tokens: found.tokens, value: &CONCEPTS[found.value as usize] })
    }

    /// The nouns for a slot, the main one first.
    pub(crate) fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Self> {
        NOUNS[kind.index()].iter().map(|index| &CONCEPTS[*index])
    }

    /// Itself, and everything that it is a case of.
    pub(crate) fn with_broader(&'static self) -> Vec<&'static Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(narrower) = found.get(next).copied() {
            for broader in narrower.broader.iter().map(|index| &CONCEPTS[*index]) {
                if found.iter().all(|known| known.id != broader.id) {
                    found.push(broader);
                }
            }
            next += 1;
        }
        found
    }
}
