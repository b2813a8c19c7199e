//! Ordering entries for a query, and knowing when none bears on it.

use std::collections::HashMap;

use forge_memory::index::{Hit, Matches};

use super::catalogue::{CLOSED_WEIGHT, Catalogue, Shortlist};
use super::{meaning, trigger};
use crate::Memory;
use crate::recall::entries::{self, Searchable};

/// A query is about something else if the memory knows no more than this share of its words and concepts.
const KNOWN_SHARE: f64 = 0.25;
/// With fewer entries, most words are unknown whatever the query.
const ENTRIES_TO_JUDGE_BY: usize = 30;

/// An entry with this much of the query's own words answers it: one word that few entries have.
const RARE_WORDS: f64 = 0.6;

/// Reciprocal rank fusion: a place counts 1 / (this + place).
const FUSION_OFFSET: f64 = 10.0;
/// A place by words counts this many times a place by meaning, for an entry with all of the query's words.
const WORDS_WEIGHT: f64 = 2.0;
/// Some entry must be this close to a query, or have more than `KNOWN_SHARE` of it, for there to be an answer.
const CLOSE: f64 = 0.34;
const FAR: f64 = 0.15;

/// A prompt was not asked as a question, so it takes more: this score, and more for each word that could match by chance.
const PROMPT_SCORE: f64 = 1.4;
const PROMPT_SCORE_PER_WORD: f64 = 0.1;
const PROMPT_COVERAGE: f64 = 0.7;
const PROMPT_CLOSE: f64 = 0.45;
/// Cues and names are looked for in this many of the best entries. One that no more than four of them have is enough.
const PROMPT_CANDIDATES: usize = 60;
const PROMPT_TRIGGER: f64 = 0.25;
/// A technology that few records name.
const PROMPT_KINSHIP: f64 = 0.5;

pub(crate) struct Ranking<'a> {
    pub(crate) entries: Vec<Searchable<'a>>,
    /// By the index of the entry.
    pub(crate) hits: Vec<(usize, Hit)>,
    words: usize,
    known: f64,
    /// How many entries there are, of which `entries` may be only the best.
    size: usize,
    /// For each entry; 0 where it has no vector.
    similarities: Option<Vec<f32>>,
}

impl<'a> Ranking<'a> {
    /// Of all entries, by words and, where the embedder is installed, by meaning. At most `most_embedded` get a vector first.
    pub(crate) fn with_meaning(memory: &'a Memory, query: &str, most_embedded: usize) -> Self {
        let ranking = Self::by_words(memory, query, most_embedded > 0);
        Self { similarities: meaning::similarities(memory, &ranking.entries, query, most_embedded), ..ranking }
    }

    pub(crate) fn by_words(memory: &'a Memory, query: &str, with_bm25: bool) -> Self {
        let Matches { hits, words, known, .. } = Catalogue::Of(memory).matches(query, with_bm25);
        let listed = entries::listed(memory);
        let places: HashMap<i64, usize> = listed.iter().map(|(digest, _)| *digest).zip(0..).collect();
        let hits = hits.into_iter().filter_map(|hit| Some((*places.get(&hit.digest)?, hit))).collect();
        let entries: Vec<_> = listed.iter().map(|(_, listed)| listed.entry(&memory.model)).collect();
        Self { size: entries.len(), entries, hits, words, known, similarities: None }
    }

    pub(super) fn of_shortlist(shortlist: &'a Shortlist) -> Self {
        let Matches { hits, words, known, entries: size } = shortlist.matches.clone();
        Self {
            entries: shortlist.entries(),
            hits: hits.into_iter().enumerate().collect(),
            words,
            known,
            size,
            similarities: None,
        }
    }

    /// Hands `read` a ranking of at least the `limit` best entries. It is of all only where meaning counts too.
    pub(super) fn of_best<T>(memory: &Memory, query: &str, limit: usize, read: impl FnOnce(&Ranking<'_>) -> T) -> T {
        let by_words = !meaning::is_installed(memory.models.as_deref());
        match by_words.then(|| Catalogue::Of(memory).shortlist(query, false, limit)).flatten() {
            Some(shortlist) => read(&Ranking::of_shortlist(&shortlist)),
            None => read(&Ranking::with_meaning(memory, query, 0)),
        }
    }

    fn similarity(&self, at: usize) -> f64 {
        self.similarities.as_ref().map_or(0.0, |similarities| f64::from(similarities[at]))
    }

    /// Each entry that has words in common with the query or is near it, with its hit and score, best first.
    fn scored(&self) -> Vec<(usize, Option<&Hit>, f64)> {
        let best_first = |a: &(usize, Option<&Hit>, f64), b: &(usize, Option<&Hit>, f64)| b.2.total_cmp(&a.2);
        let mut scored: Vec<_> = self.hits.iter().map(|(at, hit)| (*at, Some(hit), hit.relevance)).collect();
        if self.similarities.is_some() {
            let by_place = |place: usize| 1.0 / (FUSION_OFFSET + place as f64);
            let mut fused: Vec<_> = (0..self.entries.len()).map(|at| (at, None, self.similarity(at))).collect();
            let mut by_meaning = fused.clone();
            by_meaning.sort_by(best_first);
            by_meaning.iter().enumerate().for_each(|(place, (at, ..))| fused[*at].2 = by_place(place));
            scored.sort_by(best_first);
            for (place, (at, hit, _)) in scored.into_iter().enumerate() {
                let coverage = hit.map_or(0.0, |hit| hit.coverage);
                fused[at] = (at, hit, fused[at].2 + WORDS_WEIGHT * coverage * by_place(place));
            }
            fused.retain(|(at, hit, _)| hit.is_some() || self.similarity(*at) >= FAR);
            scored = fused;
        }
        scored.iter_mut().filter(|(at, ..)| self.entries[*at].closed).for_each(|(.., score)| *score *= CLOSED_WEIGHT);
        scored.sort_by(best_first);
        scored
    }

    /// The indexes of the entries that answer a query, best first.
    pub(crate) fn answers(&self) -> Vec<usize> {
        let any_hit = |wanted: fn(&Hit) -> bool| self.hits.iter().any(|(_, hit)| wanted(hit));
        let is_small = self.size < ENTRIES_TO_JUDGE_BY && !self.hits.is_empty();
        let is_answered = match self.similarities {
            None => self.known > KNOWN_SHARE,
            Some(_) => {
                any_hit(|hit| hit.coverage > KNOWN_SHARE)
                    || (0..self.entries.len()).any(|at| self.similarity(at) >= CLOSE)
            }
        };
        match self.words > 0 && (is_answered || is_small || any_hit(|hit| hit.kinship > 0.0 || hit.own >= RARE_WORDS)) {
            true => self.all(),
            false => Vec::new(),
        }
    }

    /// The indexes of all that have anything in common with the query, best first.
    pub(crate) fn all(&self) -> Vec<usize> {
        self.scored().into_iter().map(|(at, ..)| at).collect()
    }

    /// The indexes of the live entries that are worth bringing up unasked, best first.
    pub(crate) fn reminders(&self, prompt: &str) -> Vec<usize> {
        let enough = PROMPT_SCORE + PROMPT_SCORE_PER_WORD * self.words as f64;
        let mut scored = self.scored();
        scored.retain(|(at, ..)| !self.entries[*at].closed);
        let best = scored.iter().take(PROMPT_CANDIDATES).map(|(at, ..)| &self.entries[*at]);
        let triggers = trigger::weights(best, prompt);
        let trigger = |rank: usize| triggers.get(rank).copied().unwrap_or_default();
        let only_asks = trigger::only_asks(prompt);
        let bears = |(rank, (at, hit, _)): &(usize, (usize, Option<&Hit>, f64))| {
            if only_asks && (self.entries[*at].kind == "constraint" || self.entries[*at].document.is_some()) {
                return hit.is_some_and(|hit| hit.coverage >= PROMPT_COVERAGE && hit.score >= PROMPT_SCORE);
            }
            let is_ruled_out = matches!(self.entries[*at].kind, "rejection" | "abandoned");
            let by_words = |hit: &Hit| {
                let is_kin = hit.kinship >= PROMPT_KINSHIP || is_ruled_out && hit.kinship > 0.0;
                is_kin || hit.score >= enough || hit.coverage >= PROMPT_COVERAGE && hit.score >= PROMPT_SCORE
            };
            trigger(*rank) >= PROMPT_TRIGGER
                || hit.is_some_and(by_words)
                || self.words > 1 && self.similarity(*at) >= PROMPT_CLOSE
        };
        let mut bearing: Vec<_> = scored.into_iter().enumerate().filter(bears).collect();
        let weight = |(rank, (_, hit, _)): &(usize, (usize, Option<&Hit>, f64))| {
            trigger(*rank) + hit.map_or(0.0, |hit| hit.score)
        };
        bearing.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        bearing.into_iter().map(|(_, (at, ..))| at).collect()
    }
}
