//! What ordinary words mean: the table in `data/concepts.txt`, joined with the nouns for each kind of technology.

use std::ops::Range;

use forge_language::technology::Kind;
use forge_language::{Form, Match, Token, hash};

use crate::clash::id::{Id, phrase_hash};

// `PHRASES` holds sorted hashes, and `MEANINGS` the index in `CONCEPTS` for each.
include!(concat!(env!("OUT_DIR"), "/concepts.rs"));

/// The most tokens in one phrase.
const LONGEST: usize = 8;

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
    /// Its part of `BROADER`.
    broader: Range<u16>,
}

impl Concept {
    pub(crate) fn named(phrase: &str) -> Option<&'static Self> {
        Self::with_hash(phrase_hash(phrase))
    }

    fn with_hash(hash: u64) -> Option<&'static Self> {
        PHRASES.binary_search(&hash).ok().map(|at| &CONCEPTS[usize::from(MEANINGS[at])])
    }

    /// The longest concept at `start` among tokens that are stemmed already.
    pub(crate) fn starting_at(stemmed: &[Token<'_>], start: usize) -> Option<Match<&'static Self>> {
        let (mut state, mut longest) = (0, None);
        for (at, token) in stemmed.iter().enumerate().skip(start).take(LONGEST) {
            if token.form != Form::Mark {
                state = hash(state, &token.text);
                longest = Self::with_hash(state).map(|value| Match { tokens: start..at + 1, value }).or(longest);
            } else if at == start || !token.is("-") && !token.is("/") {
                break;
            }
        }
        longest
    }

    /// The nouns for a slot, the main one first.
    pub(crate) fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Self> {
        kind.words().filter_map(Self::named)
    }

    /// Itself, and everything that it is a case of.
    pub(crate) fn with_broader(&'static self) -> impl Iterator<Item = &'static Self> {
        let broader = self.broader.clone().map(|at| &CONCEPTS[usize::from(BROADER[usize::from(at)])]);
        [self].into_iter().chain(broader)
    }
}
