//! The groups of phrases in `words/wording.txt`, found in a turn.

use std::ops::Range;

use forge_language::{Form, Match};

use crate::turn::Turn;

include!(concat!(env!("OUT_DIR"), "/wording.rs"));

/// Some tokens of a turn, with the phrases among them.
#[derive(Clone)]
pub(super) struct Excerpt<'a> {
    pub(super) turn: &'a Turn<'a>,
    pub(super) tokens: Range<usize>,
    phrases: Vec<Match<u64>>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(turn: &'a Turn<'a>, tokens: Range<usize>) -> Self {
        let mut phrases = TABLE.all(&turn.tokens[tokens.clone()]);
        for phrase in &mut phrases {
            phrase.tokens = phrase.tokens.start + tokens.start..phrase.tokens.end + tokens.start;
        }
        Self { turn, tokens, phrases }
    }

    /// The phrases of `groups` that lie within the excerpt, by start, and the longest first.
    pub(super) fn phrases(&self, groups: u64) -> impl Iterator<Item = Range<usize>> {
        let by_start = self.phrases.chunk_by(|a, b| a.tokens.start == b.tokens.start);
        by_start
            .flat_map(|phrases| phrases.iter().rev())
            .filter(move |phrase| phrase.value & groups != 0 && crate::scored::contains(&self.tokens, &phrase.tokens))
            .map(|phrase| phrase.tokens.clone())
    }

    pub(super) fn has(&self, groups: u64) -> bool {
        self.phrases(groups).next().is_some()
    }

    /// The end of the longest phrase of `groups` that starts at token `at`.
    pub(super) fn phrase_at(&self, at: usize, groups: u64) -> Option<usize> {
        self.phrases(groups).find(|phrase| phrase.start == at).map(|phrase| phrase.end)
    }

    /// Whether token `at` is punctuation between words, unlike the hyphen in "self-hosted".
    pub(super) fn is_pause(&self, at: usize) -> bool {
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
    pub(super) fn trim(&self, mut tokens: Range<usize>) -> Range<usize> {
        while !tokens.is_empty() && self.is_pause(tokens.start) {
            tokens.start += 1;
        }
        while !tokens.is_empty() && (self.is_pause(tokens.end - 1) || self.turn.tokens[tokens.end - 1].is("(")) {
            tokens.end -= 1;
        }
        tokens
    }

    /// `tokens` as typed, on one line.
    pub(super) fn render(&self, tokens: impl IntoIterator<Item = usize>) -> String {
        let (text, mut line) = (self.turn.text, String::new());
        for at in tokens {
            let span = &self.turn.tokens[at].span;
            let follows_space = text[..span.start].trim_end_matches('*').ends_with(char::is_whitespace);
            if follows_space && !line.is_empty() {
                line.push(' ');
            }
            line.extend(text[span.clone()].chars().map(|c| if c.is_control() { ' ' } else { c }));
        }
        line
    }

    /// `tokens` as typed and without the punctuation around them, unless nothing is left.
    pub(super) fn text_of(&self, tokens: Range<usize>) -> Option<String> {
        Some(super::statement::shortened(self.render(self.trim(tokens)))).filter(|text| !text.is_empty())
    }
}
