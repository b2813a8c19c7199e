//! Adding up what each entry has of a query.

use std::collections::{BTreeMap, HashMap};

use forge_language::terms::{Word, stem};

const SHORTEST_PREFIX: usize = 4;
/// What a word counts for outside the title.
const BODY_WEIGHT: f64 = 0.8;
const RELATED_WEIGHT: f64 = 0.5;
const CONCEPT_WEIGHT: f64 = 0.6;
/// Rarity is judged as if there were this many more entries, so that a small corpus has common and rare words too.
const UNSEEN_ENTRIES: f64 = 20.0;

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) entries: usize,
    /// A term that this many entries have counts for none of them.
    pub(crate) common: usize,
    /// By row. Their `coverage` is still a count.
    pub(crate) hits: BTreeMap<i64, Hit>,
    /// The words and concepts so far: all, those that some entry has, and those that too many have.
    pub(crate) terms: usize,
    pub(crate) known: usize,
    pub(crate) skipped: usize,
}

impl Tally {
    fn rarity(&self, holders: usize) -> f64 {
        let size = self.entries as f64 + UNSEEN_ENTRIES;
        (size / holders as f64).ln() / size.ln()
    }

    /// Counts a term, and says whether its holders are worth scoring.
    fn admit(&mut self, holders: usize) -> bool {
        self.terms += 1;
        self.known += usize::from(holders > 0);
        self.skipped += usize::from(holders >= self.common);
        (1..self.common).contains(&holders)
    }

    fn add(&mut self, row: i64, weight: f64, is_own_word: bool) {
        let hit = self.hits.entry(row).or_default();
        hit.score += weight;
        hit.coverage += 1.0;
        hit.has_word |= is_own_word;
        hit.own += if is_own_word { weight } else { 0.0 };
    }

    /// `rows` gives the rows that match an FTS5 expression.
    pub(crate) fn word(
        &mut self,
        word: &Word,
        rows: &mut impl FnMut(&str) -> rusqlite::Result<Vec<i64>>,
    ) -> rusqlite::Result<()> {
        // A word that the index lacks may be the start of one that it has: `auth`, `authentication`.
        let (whole, prefix) = (expression(word, false), expression(word, true));
        let mut spelt = &whole;
        let mut written = rows(&format!("{{title body}} : {whole}"))?;
        if written.is_empty() && prefix != whole {
            (spelt, written) = (&prefix, rows(&format!("{{title body}} : {prefix}"))?);
        }
        let related = if written.len() < self.common { rows(&format!("related : {whole}"))? } else { Vec::new() };
        if !self.admit(if written.is_empty() { related.len() } else { written.len() }) {
            return Ok(());
        }
        let in_title = if written.is_empty() { Vec::new() } else { rows(&format!("title : {spelt}"))? };
        let own = self.rarity(written.len());
        let widened = self.rarity(written.len().max(related.len()));
        let mut weights: HashMap<i64, (f64, bool)> =
            related.into_iter().map(|row| (row, (RELATED_WEIGHT * widened, false))).collect();
        weights.extend(written.into_iter().map(|row| (row, (BODY_WEIGHT * own, true))));
        weights.extend(in_title.into_iter().map(|row| (row, (own, true))));
        weights.into_iter().for_each(|(row, (weight, is_own))| self.add(row, weight, is_own));
        Ok(())
    }

    pub(crate) fn concept(&mut self, holders: &[i64]) {
        if self.admit(holders.len()) {
            let weight = CONCEPT_WEIGHT * self.rarity(holders.len());
            holders.iter().for_each(|row| self.add(*row, weight, false));
        }
    }

    /// Marks the entries that name one of the query's technologies, a part of it or its whole.
    pub(crate) fn kin(&mut self, holders: &[i64]) {
        let rarity = self.rarity(holders.len());
        for row in holders {
            let hit = self.hits.entry(*row).or_default();
            hit.kinship = hit.kinship.max(rarity);
        }
    }
}

/// Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
pub(super) fn expression(word: &Word, as_prefix: bool) -> String {
    let spelling = |terms: &Vec<String>| {
        let star = if as_prefix && terms.last().is_some_and(|term| term.chars().count() >= SHORTEST_PREFIX) {
            "*"
        } else {
            ""
        };
        format!("(\"{}\"{star})", Vec::from_iter(terms.iter().map(|term| stem(term))).join("\" AND \""))
    };
    format!("({})", word.spellings.iter().map(spelling).collect::<Vec<_>>().join(" OR "))
}

#[derive(Clone, Debug, Default)]
pub struct Hit {
    /// That of its entry.
    pub digest: i64,
    pub is_closed: bool,
    pub(crate) row: i64,
    /// A word that no other entry has counts 1, a commoner one less, and a shared concept less again.
    pub score: f64,
    /// The share of the query's words and concepts that it has.
    pub coverage: f64,
    /// How rare the technology is that it shares with the query, from 0 (none) to 1.
    pub kinship: f64,
    /// From 0 to 1, against the other hits: the score, blended with BM25 the more the longer the entries are.
    pub relevance: f64,
    /// The sum of the rarities of the query's own words that it has.
    pub own: f64,
    pub(crate) has_word: bool,
}
