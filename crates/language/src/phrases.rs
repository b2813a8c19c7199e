//! Finding known phrases among tokens. Tables are loaded in every process, so they hold hashes and no strings.

use std::fmt::Debug;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::tokens::{Form, Token, hash};

/// The most tokens in one phrase.
const LONGEST: usize = 9;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match<T> {
    /// The indexes of the tokens.
    pub tokens: Range<usize>,
    pub value: T,
}

/// Phrases with a value each. Case, spaces, apostrophes, hyphens, dots and slashes within a phrase do not matter.
#[derive(Default)]
pub struct PhraseTable<T>(FxHashMap<u64, T>);

impl<T: Copy + Default> PhraseTable<T> {
    /// A table that a build script wrote with [`Self::to_source`].
    pub fn compiled(entries: &[(u64, T)]) -> Self {
        Self(entries.iter().copied().collect())
    }

    /// A Rust expression for this table.
    pub fn to_source(&self) -> String
    where
        T: Debug,
    {
        format!("forge_language::PhraseTable::compiled(&{:?})", Vec::from_iter(&self.0))
    }

    /// The value of `phrase`, which starts as the default.
    pub fn entry(&mut self, phrase: &str) -> &mut T {
        self.0.entry(key(phrase)).or_default()
    }

    pub fn get(&self, phrase: &str) -> Option<T> {
        self.0.get(&key(phrase)).copied()
    }

    /// The phrases that start at token `start`, the shortest first.
    pub fn starting_at<'a>(&'a self, tokens: &'a [Token<'_>], start: usize) -> impl Iterator<Item = Match<T>> + 'a {
        // A dot joins `Next.js`, but not the end of one sentence to the start of the next.
        let joins = move |at: usize| {
            is_joiner(&tokens[at]) && tokens.get(at + 1).is_some_and(|next| next.span.start == tokens[at].span.end)
        };
        let mut state = 0;
        let reach = (start..tokens.len().min(start + LONGEST))
            .take_while(move |at| !is_joiner(&tokens[*at]) || *at > start && joins(*at));
        reach.filter(|at| !is_joiner(&tokens[*at])).filter_map(move |at| {
            state = hash(state, &tokens[at].text);
            Some(Match { tokens: start..at + 1, value: *self.0.get(&state)? })
        })
    }

    /// Every phrase in `tokens`, overlapping ones too, by start and then by length.
    pub fn all(&self, tokens: &[Token<'_>]) -> Vec<Match<T>> {
        (0..tokens.len()).flat_map(|start| self.starting_at(tokens, start)).collect()
    }

    /// The longest phrases that `accept` takes, from left to right and without overlap.
    pub fn find(&self, tokens: &[Token<'_>], accept: impl Fn(&Match<T>) -> bool) -> Vec<Match<T>> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            let longest = self.starting_at(tokens, at).filter(&accept).last();
            at = longest.as_ref().map_or(at + 1, |longest| longest.tokens.end);
            found.extend(longest);
        }
        found
    }
}

fn is_joiner(token: &Token<'_>) -> bool {
    token.form == Form::Mark && matches!(&*token.text, "-" | "." | "/" | "_")
}

fn key(phrase: &str) -> u64 {
    let letters = phrase.chars().filter(|c| !matches!(c, ' ' | '\'' | '-' | '.' | '/' | '_'));
    letters.fold(0, |state, c| match c.is_ascii() {
        true => hash(state, c.to_ascii_lowercase().encode_utf8(&mut [0; 4])),
        false => c.to_lowercase().fold(state, |state, c| hash(state, c.encode_utf8(&mut [0; 4]))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokenize;

    #[test]
    fn phrases_match_across_spelling_but_not_across_sentences() {
        let mut table = PhraseTable::default();
        for (phrase, value) in [("for now", 3), ("don't hold me", 1), ("也许", 2)] {
            *table.entry(phrase) = value;
        }
        let found = |text| {
            table.all(&tokenize(text)).into_iter().map(|found| (found.tokens.start, found.value)).collect::<Vec<_>>()
        };
        assert_eq!(found("Vue for-now, dont hold me 也许"), [(1, 3), (5, 1), (8, 2)]);
        assert_eq!(found("what is it for. Now go"), []);
    }
}
