//! Whether a statement rests on what was said, by the words that the two share.

use std::collections::HashSet;

use forge_language::terms;

use crate::decisions::gist::{carries_meaning, stems};
use crate::decisions::memos::Said;

/// The share of a statement's content words that must be in the turn or the message that it answers.
const ENOUGH: f32 = 0.3;
/// The share where a quote has a subject of its own, and yet its turn shares no word with the statement.
const ENOUGH_IF_APART: f32 = 0.5;
/// The share where the statement is built around a terse quote.
const ENOUGH_IF_QUOTED: f32 = 0.15;
/// A quote with no more content words than this may be a mere answer.
const ANSWER_WORDS: usize = 4;
/// The stemmer knows only English. In other languages the forms of a word still start alike.
const ROOT_LETTERS: usize = 6;

pub(super) struct Grounds {
    quote: HashSet<String>,
    turn: HashSet<String>,
    previous: HashSet<String>,
}

impl Grounds {
    pub(super) fn new(quote: &str, turn: &Said) -> Self {
        Self {
            quote: content(quote),
            turn: roots(&turn.text),
            previous: roots(turn.previous.as_deref().unwrap_or_default()),
        }
    }

    /// The words of `known` do not count, as for the old statement of a record that is reworded.
    pub(super) fn bear(&self, statement: &str, known: &str) -> bool {
        let mut words = content(statement);
        if words.is_empty() {
            words = roots(statement);
        }
        let known = roots(known);
        words.retain(|word| !known.contains(word));
        let shared = words.iter().filter(|word| self.turn.contains(*word) || self.previous.contains(*word)).count();
        let quoted = words.intersection(&self.quote).count();
        let enough = if quoted > 0 && quoted * 2 >= self.quote.len() {
            ENOUGH_IF_QUOTED
        } else if self.quote.len() > ANSWER_WORDS && words.is_disjoint(&self.turn) {
            ENOUGH_IF_APART
        } else {
            ENOUGH
        };
        shared as f32 >= enough * words.len() as f32
    }
}

fn root(stem: String) -> String {
    stem.chars().take(ROOT_LETTERS).collect()
}

fn roots(text: &str) -> HashSet<String> {
    stems(text).map(root).collect()
}

fn content(text: &str) -> HashSet<String> {
    terms::of_text(text).into_iter().filter(|term| carries_meaning(term)).map(|term| root(terms::stem(&term))).collect()
}
