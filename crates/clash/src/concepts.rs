//! What ordinary words mean: the table in `data/concepts.txt`, joined with the nouns for each kind of technology.

use std::ops::Range;

use forge_language::technology::Kind;
use forge_language::{Form, Match, Token, hash};

use crate::id::{Id, phrase_hash};

// `PHRASES` holds sorted hashes, and `MEANINGS` the index in `CONCEPTS` for each.
include!(concat!(env!("OUT_DIR"), "/concepts.rs"));

/// The most tokens in one phrase.
const LONGEST: usize = 8;

/// The sections of `data/concepts.txt`, which explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Frame,
    Light,
    Action,
    Subject,
    Side,
    Safeguard,
    Measure,
    Scope(Id),
    Choice(Id),
    Policy(Id),
}

impl Role {
    /// The set of values that exclude each other, if this is one of them.
    pub(crate) fn value_set(self) -> Option<Id> {
        if let Self::Choice(set) | Self::Policy(set) = self { Some(set) } else { None }
    }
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

    /// The two known halves of a German compound, such as `Sitzungsdauer`.
    pub(crate) fn halves(word: &str) -> Option<[&'static Self; 2]> {
        let cuts = (9..40).contains(&word.len()).then(|| 4..word.len() - 3)?;
        cuts.filter_map(|cut| word.split_at_checked(cut))
            .find_map(|(first, second)| Some([Self::named(first)?, Self::named(second)?]))
    }

    pub(crate) fn is_value(&self) -> bool {
        self.role.value_set().is_some()
    }

    /// Everything that this is a case of.
    pub(crate) fn broader(&self) -> impl Iterator<Item = &'static Self> + use<> {
        self.broader.clone().map(|at| &CONCEPTS[usize::from(BROADER[usize::from(at)])])
    }

    pub(crate) fn with_broader(&'static self) -> impl Iterator<Item = &'static Self> {
        [self].into_iter().chain(self.broader())
    }
}
