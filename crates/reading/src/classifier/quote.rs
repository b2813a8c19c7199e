//! Finds an agent's quote among the user's words.

use std::ops::Range;

use crate::classifier::finding::{Passage, Tone};
use crate::classifier::model::Model;
use crate::classifier::prose::{self, Prose};
use crate::classifier::{passages, pasted};

/// How many places with the same words are compared.
const MOST_PLACES: usize = 8;
/// How many places are tried at all, since a log can repeat the words.
const MOST_TRIED: usize = 4096;
const MOST_PIECES: usize = 64;
/// A quote that takes in pasted text must hold this many bytes of the user's own, or be half their own.
const FEWEST_OWN: usize = 20;

pub(crate) fn find(model: Model<'_>, text: &str, quote: &str) -> Option<Passage> {
    let prose = prose::find(text);
    let scanned = &text[..prose.lines.last()?.span.end];
    // An agent may keep the numbers of a list or leave them out, and may pass over sentences with or without "…".
    let places = [true, false].into_iter().find_map(|keeps_markers| {
        let source = Folded::new(if prose.is_cut { scanned } else { text }, keeps_markers);
        let splits = [vec![quote], pieces(quote)];
        splits.iter().map(|pieces| source.places(&prose, pieces, keeps_markers)).find(|places| !places.is_empty())
    })?;
    let found = places.iter().filter_map(|place| passages::at(model, text, &prose, place));
    // Words that stand twice are plain only if they are plain wherever they are the user's.
    found.min_by_key(|passage| (passage.tone == Tone::Reported, passage.tone == Tone::Plain))
}

/// The lines and sentences of a quote, and what stands between its elisions.
fn pieces(quote: &str) -> Vec<&str> {
    let lines = quote.lines().map(|line| pasted::without_marker(line.trim()));
    let parts = lines.flat_map(|line| line.split(['…', '。'])).flat_map(|part| part.split("..."));
    parts.flat_map(|part| part.split(". ")).collect()
}

/// The characters that count when texts are compared: letters and digits, in lower case.
struct Folded<'a> {
    text: &'a str,
    letters: String,
    /// For each byte of `letters`, where its character starts in `text`.
    sources: Vec<usize>,
}

impl<'a> Folded<'a> {
    fn new(text: &'a str, keeps_markers: bool) -> Self {
        let mut letters = String::new();
        let mut sources = Vec::new();
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            end += line.len();
            let body = if keeps_markers { line } else { pasted::without_marker(line.trim_start()) };
            let mut last = ' ';
            for (at, c) in body.char_indices() {
                // `C++` is not `C#`, nor 1.5 the same as 15.
                let is_significant = matches!(c, '+' | '#') && matches!(last, 'c' | 'C' | 'f' | 'F')
                    || c == '.' && last.is_ascii_digit() && body[at + 1..].starts_with(|c: char| c.is_ascii_digit());
                if c.is_ascii_alphanumeric() || is_significant {
                    letters.push(c.to_ascii_lowercase());
                } else if c.is_alphanumeric() {
                    letters.extend(c.to_lowercase().map(|c| if c == 'ς' { 'σ' } else { c }));
                }
                sources.resize(letters.len(), end - body.len() + at);
                last = c;
            }
        }
        Self { text, letters, sources }
    }

    /// Each place where all of `pieces` stand in order, as the bytes of each piece that the user wrote.
    fn places(&self, prose: &Prose, pieces: &[&str], keeps_markers: bool) -> Vec<Vec<Range<usize>>> {
        let folded = pieces.iter().map(|piece| Folded::new(piece, keeps_markers).letters);
        let wanted: Vec<_> = folded.filter(|letters| !letters.is_empty()).collect();
        let Some((first, others)) = wanted.split_first().filter(|_| wanted.len() <= MOST_PIECES) else {
            return Vec::new();
        };
        let completed = |first: Range<usize>| {
            let mut from = first.end;
            let mut place = vec![self.bytes(&first)];
            for piece in others {
                let next = self.matches(prose, piece, from).next()?;
                from = next.end;
                place.push(self.bytes(&next));
            }
            Some(place)
        };
        self.matches(prose, first, 0).take(MOST_PLACES).map_while(completed).collect()
    }

    /// Where `wanted` stands in `letters` from `from` on, as whole words that the user wrote.
    fn matches(&self, prose: &Prose, wanted: &str, from: usize) -> impl Iterator<Item = Range<usize>> {
        let found = self.letters[from..].match_indices(wanted).take(MOST_TRIED);
        found.map(move |(at, _)| from + at..from + at + wanted.len()).filter(|letters| {
            let bytes = self.bytes(letters);
            let own: usize = prose.within(bytes.clone()).lines.iter().map(|line| line.span.len()).sum();
            self.is_word_edge(bytes.start)
                && self.is_word_edge(bytes.end)
                && own >= FEWEST_OWN.min(bytes.len().div_ceil(2))
        })
    }

    fn bytes(&self, letters: &Range<usize>) -> Range<usize> {
        self.sources[letters.start]..self.text.ceil_char_boundary(self.sources[letters.end - 1] + 1)
    }

    /// In a script without case, such as Japanese or Thai, a word can end anywhere.
    fn is_word_edge(&self, at: usize) -> bool {
        let is_inner = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit();
        let (before, after) = self.text.split_at(at);
        let is_negated = before.ends_with('n') && (after.starts_with("'t") || after.starts_with("’t"));
        !(is_negated || before.ends_with(is_inner) && after.starts_with(is_inner))
    }
}
