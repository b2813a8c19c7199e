//! From a query's words to the terms that are looked up. Nothing in a query is syntax.

use std::collections::BTreeSet;

use forge_language::terms::{self, stem};

use crate::Result;
use crate::okf::index::Indexed;
use crate::okf::index::{Index, is_spelt};

/// A query of at most this many words is typed as keywords: each may be cut short, or be a function word that is meant.
const SHORT_QUERY: usize = 3;
const MAX_TERMS: usize = 48;
/// Looking for other spellings is the slow part, and a query with more unknown words than this is about something else.
const MAX_RESPELT: usize = 8;

// What a term weighs, where a plain word weighs 1.
/// A known identifier, and each of its parts.
const COMPOUND: f32 = 0.7;
/// What an unknown word was completed or corrected to.
const RESPELT: f32 = 0.8;
/// A reading that the query allows but does not ask for.
const GUESS: f32 = 0.25;

pub(super) struct Term {
    /// Any of these matches.
    pub(super) stems: Vec<String>,
    pub(super) weight: f32,
    /// Whether it is one of the query's words or their parts, as opposed to a bonus made from them.
    pub(super) is_word: bool,
}

#[derive(Default)]
pub(super) struct Query {
    pub(super) terms: Vec<Term>,
    /// Each word that no page has, and what was searched for instead.
    pub(super) corrections: Vec<(String, String)>,
}

impl Query {
    pub(super) fn parse(text: &str, corrects_typos: bool, bundles: &mut [&mut impl Indexed]) -> Result<Self> {
        let words = terms::of_query(text);
        let wholes: Vec<String> = words.iter().map(|word| word.spellings[0].concat()).collect();
        let mut parser = Parser { query: Self::default(), bundles, corrects_typos, respelt: 0 };
        for (word, whole) in words.iter().zip(&wholes) {
            parser.add_compound(whole, word.spellings.last().map_or(&[], Vec::as_slice))?;
        }
        // `web socket` finds `websocket`, and `list changed` finds `listChanged`.
        for pair in wholes.windows(2).filter(|pair| pair.iter().all(|word| is_spelt(word))) {
            parser.add(vec![stem(&pair.concat())], GUESS, false);
        }
        if text.split_whitespace().nth(SHORT_QUERY).is_none() {
            // `auth` finds `authentication` too, though some page has `auth`.
            for word in wholes.iter().take(SHORT_QUERY).filter(|word| is_spelt(word) && word.len() > 3) {
                let mut stems = stems_of(&parser.gather(|index| index.completions(word))?);
                stems.retain(|other| *other != stem(word));
                parser.add(stems, GUESS, false);
            }
            let all = terms::of_text(&text[..text.floor_char_boundary(200)]);
            for word in all.iter().filter(|word| terms::is_stop_word(word)) {
                parser.add(vec![stem(word)], if words.is_empty() { 1.0 } else { GUESS }, words.is_empty());
            }
        }
        Ok(parser.query)
    }
}

/// A word is unknown only if every bundle lacks it, so that one's term is not another's typo.
struct Parser<'a, 'b, B> {
    query: Query,
    bundles: &'a mut [&'b mut B],
    corrects_typos: bool,
    respelt: usize,
}

impl<B: Indexed> Parser<'_, '_, B> {
    /// A page with the very identifier comes first, and one with its parts is still found.
    fn add_compound(&mut self, whole: &str, parts: &[String]) -> Result<()> {
        let telling: Vec<&String> = parts.iter().filter(|part| !terms::is_stop_word(part) && part.len() > 1).collect();
        if parts.len() == 1 || telling.is_empty() {
            return self.add_word(whole, 1.0);
        }
        let is_known = self.is_known(whole)?;
        if is_known {
            self.add(vec![stem(whole)], COMPOUND, false);
        }
        telling.into_iter().try_for_each(|part| self.add_word(part, if is_known { COMPOUND } else { 1.0 }))
    }

    fn add_word(&mut self, word: &str, weight: f32) -> Result<()> {
        let mut others = Vec::new();
        if is_spelt(word) && self.respelt < MAX_RESPELT && !self.is_known(word)? {
            self.respelt += 1;
            others = self.respell(word)?;
        }
        match others.as_slice() {
            [] => self.add(vec![stem(word)], weight, true),
            others => self.add(stems_of(others), weight * RESPELT, true),
        }
        Ok(())
    }

    /// The completions of an unknown word, and the words that are the fewest typos away.
    fn respell(&mut self, word: &str) -> Result<Vec<String>> {
        let completions = self.gather(|index| index.completions(word))?;
        let mut near = if self.corrects_typos { self.gather(|index| index.near_words(word))? } else { Vec::new() };
        let fewest = near.iter().map(|other| strsim::osa_distance(word, other)).min();
        near.retain(|other| Some(strsim::osa_distance(word, other)) == fewest);
        if completions.is_empty() && !near.is_empty() {
            self.query.corrections.push((word.to_owned(), near[..near.len().min(3)].join(" or ")));
        }
        Ok([completions, near].concat())
    }

    fn add(&mut self, stems: Vec<String>, weight: f32, is_word: bool) {
        let terms = &mut self.query.terms;
        if let Some(term) = terms.iter_mut().find(|term| term.stems == stems) {
            term.weight = term.weight.max(weight);
            term.is_word = term.is_word || is_word;
        } else if terms.len() < MAX_TERMS && !stems.is_empty() {
            terms.push(Term { stems, weight, is_word });
        }
    }

    fn is_known(&mut self, word: &str) -> Result<bool> {
        let stem = stem(word);
        self.bundles.iter_mut().try_fold(false, |known, bundle| Ok(known || bundle.ask(|index| index.has(&stem))?))
    }

    /// The words that any bundle gives, in order.
    fn gather(&mut self, words: impl Fn(&Index) -> rusqlite::Result<Vec<String>>) -> Result<Vec<String>> {
        let mut all = BTreeSet::new();
        for bundle in self.bundles.iter_mut() {
            all.extend(bundle.ask(|index| words(index))?);
        }
        Ok(Vec::from_iter(all))
    }
}

fn stems_of(words: &[String]) -> Vec<String> {
    Vec::from_iter(words.iter().map(|word| stem(word)).collect::<BTreeSet<_>>())
}
