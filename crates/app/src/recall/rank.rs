//! Ordering entries for a query, and knowing when none bears on it.

use std::collections::HashMap;

use forge_base::secrets;
use forge_memory::index::{Corpus, Document, Hit};

use super::meaning;
use crate::Memory;
use crate::recall::entries::Searchable;

/// History ranks below the present.
const CLOSED_WEIGHT: f64 = 0.5;

/// A query is about something else if the memory knows no more than this share of its words and concepts.
const KNOWN_SHARE: f64 = 0.25;
/// With fewer entries, most words are unknown whatever the query.
const ENTRIES_TO_JUDGE_BY: usize = 30;

/// With the embedder, words add at most this to the cosine, and half of it at a score of `HALF_SCORE`.
const WORDS_WEIGHT: f64 = 0.4;
const HALF_SCORE: f64 = 1.7;
/// Some entry must be this close to a query, or have more than `KNOWN_SHARE` of it, for there to be an answer.
const CLOSE: f64 = 0.34;
const FAR: f64 = 0.15;

/// A prompt was not asked as a question, so it takes more: this score, and more for each word that could match by chance.
const PROMPT_SCORE: f64 = 1.4;
const PROMPT_SCORE_PER_WORD: f64 = 0.1;
const PROMPT_COVERAGE: f64 = 0.7;
const PROMPT_CLOSE: f64 = 0.45;
/// A technology that few records name.
const PROMPT_KINSHIP: f64 = 0.5;

pub(crate) struct Ranking<'a> {
    entries: &'a [Searchable<'a>],
    /// By the index of the entry.
    hits: Vec<(usize, Hit)>,
    words: usize,
    known: f64,
    /// For each entry; 0 where it has no vector.
    similarities: Option<Vec<f32>>,
}

impl<'a> Ranking<'a> {
    /// By words and, where the embedder is installed, by meaning. At most `most_embedded` entries get a vector first.
    pub(crate) fn with_meaning(
        memory: &Memory,
        entries: &'a [Searchable<'a>],
        query: &str,
        most_embedded: usize,
    ) -> Self {
        let similarities = meaning::similarities(memory, entries, query, most_embedded);
        Self { similarities, ..Self::by_words(memory, entries, query) }
    }

    pub(crate) fn by_words(memory: &Memory, entries: &'a [Searchable<'a>], query: &str) -> Self {
        // Ids need not be unique in a hand-edited file, so a repeat gets a number.
        let mut by_key: HashMap<String, usize> = HashMap::with_capacity(entries.len());
        for (at, entry) in entries.iter().enumerate() {
            let key = [entry.kind, " ", &entry.id].concat();
            by_key.insert(if by_key.contains_key(&key) { format!("{key} {at}") } else { key }, at);
        }
        let index_entries = || {
            let mut keys: Vec<(&usize, &String)> = by_key.iter().map(|(key, at)| (at, key)).collect();
            keys.sort_unstable();
            keys.into_iter().map(|(at, key)| for_index(key, &entries[*at])).collect()
        };
        let (worktree, folder) = memory.project.scope();
        let global = format!("{:?} {:?}", memory.global.constraints, memory.global.preferences);
        let fingerprint = format!("{} {}", memory.snapshot.fingerprint(), blake3::hash(global.as_bytes()));
        let name = format!("{} {worktree}:{folder}", if memory.is_shared { "shared" } else { "memory" });
        let corpus = Corpus { name: &name, fingerprint: &fingerprint, entries: &index_entries };

        let matches = forge_memory::index::search(&memory.project.cache_file(), &corpus, query);
        let hits = matches.hits.into_iter().filter_map(|hit| Some((*by_key.get(&hit.key)?, hit))).collect();
        Self { entries, hits, words: matches.words, known: matches.known, similarities: None }
    }

    fn similarity(&self, at: usize) -> f64 {
        self.similarities.as_ref().map_or(0.0, |similarities| f64::from(similarities[at]))
    }

    /// Each entry that has words in common with the query or is near it, with its hit and score, best first.
    fn scored(&self) -> Vec<(usize, Option<&Hit>, f64)> {
        let mut scored: Vec<_> = self.hits.iter().map(|(at, hit)| (*at, Some(hit), hit.score)).collect();
        if self.similarities.is_some() {
            let mut all: Vec<_> = (0..self.entries.len()).map(|at| (at, None, self.similarity(at))).collect();
            for (at, hit, score) in scored {
                all[at] = (at, hit, all[at].2 + WORDS_WEIGHT * score / (score + HALF_SCORE));
            }
            all.retain(|(_, hit, score)| hit.is_some() || *score >= FAR);
            scored = all;
        }
        scored.iter_mut().filter(|(at, ..)| self.entries[*at].closed).for_each(|(.., score)| *score *= CLOSED_WEIGHT);
        scored.sort_by(|a, b| b.2.total_cmp(&a.2));
        scored
    }

    /// The indexes of the entries that answer a query, best first.
    pub(crate) fn answers(&self) -> Vec<usize> {
        let any_hit = |wanted: fn(&Hit) -> bool| self.hits.iter().any(|(_, hit)| wanted(hit));
        let is_small = self.entries.len() < ENTRIES_TO_JUDGE_BY && !self.hits.is_empty();
        let is_answered = match self.similarities {
            None => self.known > KNOWN_SHARE,
            Some(_) => {
                any_hit(|hit| hit.coverage > KNOWN_SHARE)
                    || (0..self.entries.len()).any(|at| self.similarity(at) >= CLOSE)
            }
        };
        match self.words > 0 && (is_answered || is_small || any_hit(|hit| hit.kinship > 0.0)) {
            true => self.all(),
            false => Vec::new(),
        }
    }

    /// The indexes of all that have anything in common with the query, best first.
    pub(crate) fn all(&self) -> Vec<usize> {
        self.scored().into_iter().map(|(at, ..)| at).collect()
    }

    pub(crate) fn into_hits(self) -> Vec<(usize, Hit)> {
        self.hits
    }

    /// The indexes of the live entries that are worth bringing up unasked, best first.
    pub(crate) fn reminders(&self) -> impl Iterator<Item = usize> {
        let enough = PROMPT_SCORE + PROMPT_SCORE_PER_WORD * self.words as f64;
        let bears = move |(at, hit, _): &(usize, Option<&Hit>, f64)| {
            let is_ruled_out = matches!(self.entries[*at].kind, "rejection" | "abandoned");
            let by_words = |hit: &Hit| {
                let is_kin = hit.kinship >= PROMPT_KINSHIP || is_ruled_out && hit.kinship > 0.0;
                is_kin || hit.score >= enough || hit.coverage >= PROMPT_COVERAGE && hit.score >= PROMPT_SCORE
            };
            !self.entries[*at].closed
                && (hit.is_some_and(by_words) || self.words > 1 && self.similarity(*at) >= PROMPT_CLOSE)
        };
        self.scored().into_iter().filter(bears).map(|(at, ..)| at)
    }
}

fn for_index(key: &str, entry: &Searchable<'_>) -> Document {
    // A hand-edited file can hold a secret, which must not spread to the cache.
    let join = |texts: Vec<&str>| {
        let text = texts.join("\n");
        secrets::redacted(&text)
    };
    Document {
        key: key.to_owned(),
        title: join([entry.title].into_iter().chain(entry.keywords()).collect()),
        body: join(entry.details.iter().chain(&entry.files).copied().collect()),
    }
}
