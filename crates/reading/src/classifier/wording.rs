//! The groups of phrases in `data/wording.txt`, found in a turn.

use std::ops::Range;

use forge_language::{Form, Match};

use crate::classifier::scored::contains;
use crate::classifier::turn::Turn;
use crate::sentence::grammar;

include!(concat!(env!("OUT_DIR"), "/wording.rs"));

/// Groups of the grammar, each with the group here that its phrases belong to as well.
const FROM_GRAMMAR: [(u64, u64); 4] = [
    (grammar::INSTEAD, INSTEAD_OF),
    (grammar::LEAVING | grammar::FROM, FROM),
    (grammar::DISMISSAL, GIVING_UP),
    (grammar::OVER, OVER),
];
/// A statement is cut long before this many tokens, so later ones are not searched.
const MOST_TOKENS: usize = 400;
/// The most characters in a statement or a reason.
pub(crate) const LONGEST: usize = 300;

/// Some tokens of a turn, with the phrases among them.
#[derive(Clone)]
pub(crate) struct Excerpt<'a> {
    pub(crate) turn: &'a Turn<'a>,
    pub(crate) tokens: Range<usize>,
    phrases: Vec<Match<u64>>,
}

impl<'a> Excerpt<'a> {
    pub(crate) fn new(turn: &'a Turn<'a>, tokens: Range<usize>) -> Self {
        let searched = &turn.tokens[tokens.start..tokens.end.min(tokens.start + MOST_TOKENS)];
        let mut phrases = TABLE.all(searched);
        for phrase in grammar::TABLE.all(searched) {
            let shared = FROM_GRAMMAR.iter().filter(|(theirs, _)| phrase.value & theirs != 0);
            phrases.extend(shared.map(|(_, own)| Match { tokens: phrase.tokens.clone(), value: *own }));
        }
        phrases.sort_by_key(|phrase| (phrase.tokens.start, phrase.tokens.end));
        for phrase in &mut phrases {
            phrase.tokens = phrase.tokens.start + tokens.start..phrase.tokens.end + tokens.start;
        }
        Self { turn, tokens, phrases }
    }

    /// The phrases of `groups` that lie within the excerpt, by start, and the longest first.
    pub(crate) fn phrases(&self, groups: u64) -> impl Iterator<Item = Range<usize>> {
        let by_start = self.phrases.chunk_by(|a, b| a.tokens.start == b.tokens.start);
        by_start
            .flat_map(|phrases| phrases.iter().rev())
            .filter(move |phrase| phrase.value & groups != 0 && contains(&self.tokens, &phrase.tokens))
            .map(|phrase| phrase.tokens.clone())
    }

    pub(crate) fn has(&self, groups: u64) -> bool {
        self.phrases(groups).next().is_some()
    }

    /// The end of the longest phrase of `groups` that starts at token `at`.
    pub(crate) fn phrase_at(&self, at: usize, groups: u64) -> Option<usize> {
        self.phrases(groups).find(|phrase| phrase.start == at).map(|phrase| phrase.end)
    }

    /// Whether token `at` is punctuation between words, unlike the hyphen in "self-hosted".
    pub(crate) fn is_pause(&self, at: usize) -> bool {
        let tokens = &self.turn.tokens;
        tokens.get(at).is_some_and(|token| match &*token.text {
            "-" => at == 0 || tokens[at - 1].span.end < token.span.start,
            "." => tokens
                .get(at + 1)
                .is_none_or(|next| token.span.end < next.span.start || next.form != Form::Word || token.span.len() > 1),
            text => matches!(text, "," | ";" | ":" | "—" | "..." | "!" | "?"),
        })
    }

    /// `tokens` without the punctuation at either end.
    pub(crate) fn trim(&self, mut tokens: Range<usize>) -> Range<usize> {
        while !tokens.is_empty() && self.is_pause(tokens.start) {
            tokens.start += 1;
        }
        while !tokens.is_empty() && (self.is_pause(tokens.end - 1) || self.turn.tokens[tokens.end - 1].is("(")) {
            tokens.end -= 1;
        }
        tokens
    }

    /// `tokens` as typed, on one line and without the punctuation around them, unless nothing is left.
    pub(crate) fn text_of(&self, tokens: Range<usize>) -> Option<String> {
        let text = self.turn.text;
        let tokens = &self.turn.tokens[self.trim(tokens)];
        let mut bytes = tokens.first()?.span.start..tokens.last()?.span.end;
        if text[bytes.clone()].contains('*') {
            // Emphasis keeps both its ends.
            bytes = text[..bytes.start].trim_end_matches('*').len()
                ..text.len() - text[bytes.end..].trim_start_matches('*').len();
        }
        let words = text[bytes].split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        Some(shortened(words.collect::<Vec<_>>().join(" "))).filter(|text| !text.is_empty())
    }
}

fn shortened(text: String) -> String {
    if text.chars().nth(LONGEST).is_none() {
        return text;
    }
    let start: String = text.chars().take(LONGEST - 1).collect();
    let whole_words = start.rfind(' ').filter(|space| *space > start.len() / 2).unwrap_or(start.len());
    format!("{}…", &start[..whole_words])
}
