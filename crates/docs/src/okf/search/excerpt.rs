//! Where a query's terms stand in a passage: how close together, and which part to show.

use std::collections::HashMap;

use forge_base::budget;

use super::query::Term;
use super::rank::Rarity;
use crate::okf::index::Analyser;

const SNIPPET_BYTES: usize = 240;
/// How much of a snippet comes before its first match.
const LEAD_BYTES: usize = 60;
/// The most words apart that two terms can be and still be close.
const NEAR: usize = 3;

struct Occurrence {
    term: usize,
    /// Counted in words that are not function words.
    position: usize,
    offset: usize,
}

pub(super) struct Locator<'a> {
    analyser: Analyser,
    /// The term that each stem belongs to.
    terms: HashMap<u32, usize>,
    rarities: &'a [Rarity],
    /// The terms that follow each other in the query.
    pairs: Vec<(usize, usize)>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(terms: &[Term], rarities: &'a [Rarity]) -> Self {
        let mut analyser = Analyser::default();
        let stems =
            terms.iter().enumerate().flat_map(|(number, term)| term.stems.iter().map(move |stem| (stem, number)));
        let words = || (0..terms.len()).filter(|number| terms[*number].is_word);
        let pairs = words().zip(words().skip(1)).collect();
        Self { terms: stems.map(|(stem, number)| (analyser.number(stem), number)).collect(), analyser, rarities, pairs }
    }

    fn occurrences(&mut self, text: &str) -> Vec<Occurrence> {
        let mut found = Vec::new();
        let mut position = 0;
        self.analyser.each_token(text, |token, word| {
            position += usize::from(!token.is_stop_word);
            if let Some(term) = self.terms.get(&token.stem).filter(|_| !token.is_stop_word) {
                found.push(Occurrence { term: *term, position, offset: word.as_ptr().addr() - text.as_ptr().addr() });
            }
        });
        found
    }

    /// A bonus for each two neighbours in the query that are near each other in the text too.
    pub(super) fn closeness(&mut self, text: &str) -> f32 {
        if self.pairs.is_empty() {
            return 0.0;
        }
        let found = self.occurrences(text);
        let mut counts = vec![0.0; self.pairs.len()];
        for (at, first) in found.iter().enumerate() {
            for second in found[at + 1..].iter().take_while(|second| second.position - first.position <= NEAR) {
                let is_pair =
                    |pair: &(usize, usize)| [(first.term, second.term), (second.term, first.term)].contains(pair);
                if let Some(pair) = self.pairs.iter().position(is_pair) {
                    counts[pair] += 1.0 / (second.position - first.position).max(1) as f32;
                }
            }
        }
        let bonus = |((a, b), count): (&(usize, usize), f32)| {
            self.rarities[*a].passage.min(self.rarities[*b].passage) * count / (count + 1.0)
        };
        self.pairs.iter().zip(counts).map(bonus).sum::<f32>()
    }

    /// The stretch of text that has the most of the query, as one line.
    pub(super) fn snippet(&mut self, text: &str) -> String {
        let found = self.occurrences(text);
        let mut best = (0.0, 0);
        for (at, first) in found.iter().enumerate() {
            let within =
                found[at..].iter().take_while(|other| other.offset - first.offset < SNIPPET_BYTES - LEAD_BYTES);
            let present = within.fold(0_u64, |terms, other| terms | 1 << other.term);
            let worth = self
                .rarities
                .iter()
                .enumerate()
                .filter(|(term, _)| present >> term & 1 == 1)
                .map(|(_, rarity)| rarity.passage)
                .sum();
            best = if worth > best.0 { (worth, first.offset) } else { best };
        }
        let earliest = text.floor_char_boundary(best.1.saturating_sub(LEAD_BYTES));
        let lead = &text[earliest..best.1];
        let sentence = lead.rfind('\n').max(lead.rfind(". ").map(|at| at + 1)).map(|at| earliest + at);
        match sentence.or((earliest == 0).then_some(0)) {
            Some(start) => budget::line(&text[start..], SNIPPET_BYTES),
            None => {
                format!("…{}", budget::line(&text[earliest + lead.find(' ').unwrap_or(0)..], SNIPPET_BYTES - "…".len()))
            }
        }
    }
}
