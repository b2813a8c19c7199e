//! An FTS5 index that follows its source, kept in a cache file that can be deleted at any time.

use std::collections::HashMap;
use std::path::Path;

use forge_language::terms::{self, Word};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::tally::expression;
use crate::index::cache::{self, digest};
use crate::index::senses::{self, Senses};
use crate::index::tally::{Hit, Tally};

/// Raised whenever the tables or the terms change. A cache of another version is rebuilt.
const VERSION: u32 = 4;
/// A term is passed over only if at least this many entries have it.
const COMMON: usize = 200;
/// The power of an entry's length by which its score is divided.
const LENGTH_PENALTY: f64 = 0.15;
/// BM25 is half of the relevance where entries have this many terms. In shorter ones, counts say little.
const BM25_LENGTH: f64 = 20.0;
/// What two of a query's words count for again where they stand together.
const PAIR_WEIGHT: f64 = 0.3;
/// An entry with none of the query's own words must reach this share of the best score.
const WIDENED_FLOOR: f64 = 0.35;

/// One searchable thing.
pub struct Document {
    /// Unique within its corpus.
    pub key: String,
    /// Counts for more than the body.
    pub title: String,
    pub body: String,
}

/// A set of entries that is searched as one.
pub struct Corpus<'a> {
    /// Tells it from the others in the same cache.
    pub name: &'a str,
    /// Changes whenever the entries might have. They are asked for only then.
    pub fingerprint: &'a str,
    pub entries: &'a dyn Fn() -> Vec<Document>,
}

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many words the query has.
    pub words: usize,
    /// The share of the query's words and concepts that any entry has.
    pub known: f64,
}

/// Every entry that shares a word or a concept with `query`. If `cache` cannot be used, the index is built in memory.
///
/// Only `with_bm25` does the hits' relevance include BM25, which costs a look-up for each.
pub fn search(cache: &Path, corpus: &Corpus<'_>, query: &str, with_bm25: bool) -> Matches {
    let words = terms::of_query(query);
    if words.is_empty() {
        return Matches::default();
    }
    let senses = Senses::of(query);
    let run =
        |connection: rusqlite::Result<Connection>| Index::new(connection?, corpus)?.search(&words, &senses, with_bm25);
    let on_disk = || run(cache::open(cache));
    on_disk()
        .or_else(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::DiskFull) => {
                Err(error)
            }
            _ => std::fs::remove_file(cache).map_or(Err(error), |()| on_disk()),
        })
        .or_else(|_| run(Connection::open_in_memory()))
        .expect("an index in memory has nothing to fail on")
}

struct Index {
    db: Connection,
    /// Each corpus has tables of its own, so that another's words do not skew its ranking.
    table: String,
}

impl Index {
    fn new(db: Connection, corpus: &Corpus<'_>) -> rusqlite::Result<Self> {
        db.execute_batch(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS corpora (name TEXT PRIMARY KEY, fingerprint TEXT)",
        )?;
        let table = format!("v{VERSION}_{:x}", digest(&[corpus.name, &senses::version().to_string()]));
        let known: Option<String> =
            db.query_row("SELECT fingerprint FROM corpora WHERE name = ?", [&table], |row| row.get(0)).optional()?;
        let mut index = Self { db, table };
        if known.as_deref() != Some(corpus.fingerprint) {
            index.update(corpus)?;
        }
        Ok(index)
    }

    /// Indexes the entries that are new or changed, and drops those that are gone.
    fn update(&mut self, corpus: &Corpus<'_>) -> rusqlite::Result<()> {
        let table = &self.table;
        let entries = (corpus.entries)();
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        db.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS {table}_keys
                 (id INTEGER PRIMARY KEY, key TEXT NOT NULL, digest INTEGER NOT NULL, length INTEGER NOT NULL);
             CREATE VIRTUAL TABLE IF NOT EXISTS {table}
                 USING fts5(title, body, related, senses, content = '', contentless_delete = 1, tokenize = 'ascii')"
        ))?;
        let mut stale: HashMap<i64, i64> = db
            .prepare(&format!("SELECT digest, id FROM {table}_keys"))?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        {
            let mut add_key =
                db.prepare(&format!("INSERT INTO {table}_keys (key, digest, length) VALUES (?, ?, ?)"))?;
            let mut add_terms = db.prepare(&format!(
                "INSERT INTO {table} (rowid, title, body, related, senses) VALUES (?, ?, ?, ?, ?)"
            ))?;
            for Document { key, title, body } in &entries {
                let digest = digest(&[key, title, body]);
                if stale.remove(&digest).is_none() {
                    let senses = Senses::of(&format!("{title}\n{body}"));
                    let [title, body, related] = [title, body, &senses.related_words()].map(|text| {
                        Vec::from_iter(
                            terms::of_text(text).iter().map(|term| terms::stem(term)).chain(terms::of_versions(text)),
                        )
                    });
                    let id = add_key.insert(params![key, digest, (title.len() + body.len()) as i64])?;
                    add_terms.execute(params![
                        id,
                        title.join(" "),
                        body.join(" "),
                        related.join(" "),
                        senses.index_terms()
                    ])?;
                }
            }
        }
        for id in stale.into_values() {
            db.prepare_cached(&format!("DELETE FROM {table}_keys WHERE id = ?"))?.execute([id])?;
            db.prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?.execute([id])?;
        }
        db.execute("INSERT OR REPLACE INTO corpora VALUES (?, ?)", [table, corpus.fingerprint])?;
        db.commit()
    }

    fn search(&self, words: &[Word], senses: &Senses, with_bm25: bool) -> rusqlite::Result<Matches> {
        // One read transaction spares each query a lock of its own.
        let table = &self.table;
        let _reading = self.db.unchecked_transaction()?;
        let sizes = format!("SELECT count(*), ifnull(avg(length), 1) FROM {table}_keys");
        let (entries, usual_length): (i64, f64) = self.db.query_row(&sizes, [], |row| row.try_into())?;
        let mut tally = Tally { entries: entries as usize, ..Tally::default() };
        let mut statement = self.db.prepare(&format!("SELECT rowid FROM {table} WHERE {table} MATCH ? LIMIT ?"))?;
        let mut rows = |expression: &str, limit: usize| -> rusqlite::Result<Vec<i64>> {
            statement.query_map(params![expression, limit as i64], |row| row.get(0))?.collect()
        };

        // What most entries have tells nothing, unless the query has nothing else.
        for common in [COMMON.max(tally.entries / 2), tally.entries + 1] {
            tally = Tally { entries: tally.entries, common, ..Tally::default() };
            let mut rows = |expression: &str| rows(expression, common);
            for word in words {
                tally.word(word, &mut rows)?;
            }
            for concept in senses.concept_terms() {
                tally.concept(&rows(&concept)?);
            }
            if !tally.hits.is_empty() || tally.known == 0 {
                break;
            }
        }
        for kin in senses.kin_terms() {
            tally.kin(&rows(&kin.join(" OR "), tally.entries)?);
        }
        if with_bm25 {
            self.add_bm25(words, &mut tally)?;
        }
        let known = tally.known as f64 / tally.terms as f64;
        Ok(Matches { hits: self.ranked(tally, usual_length)?, words: words.len(), known })
    }

    fn add_bm25(&self, words: &[Word], tally: &mut Tally) -> rusqlite::Result<()> {
        let table = &self.table;
        let sql = format!("SELECT rowid, -bm25({table}, 1, 0.7, 0, 0) FROM {table} WHERE {table} MATCH ?");
        let mut statement = self.db.prepare(&sql)?;
        let single = Vec::from_iter(words.iter().map(|word| expression(word, false)));
        let terms = Vec::from_iter(words.iter().filter_map(|word| word.spellings.last()).flatten());
        let phrase = |pair: &[&String]| format!("\"{} {}\"", terms::stem(pair[0]), terms::stem(pair[1]));
        for (any, weight) in [(single, 1.0), (terms.windows(2).map(phrase).collect(), PAIR_WEIGHT)] {
            if any.is_empty() {
                continue;
            }
            let any = format!("{{title body}} : ({})", any.join(" OR "));
            for row in statement.query_map([any], |row| <(i64, f64)>::try_from(row))? {
                let (row, score) = row?;
                tally.hits.entry(row).and_modify(|hit| hit.relevance += weight * score);
            }
        }
        Ok(())
    }

    /// Names the hits, and puts the best first.
    fn ranked(&self, tally: Tally, usual_length: f64) -> rusqlite::Result<Vec<Hit>> {
        let mut entry = self.db.prepare(&format!("SELECT key, length FROM {}_keys WHERE id = ?", self.table))?;
        let mut hits = Vec::with_capacity(tally.hits.len());
        for (id, hit) in tally.hits.into_iter().rev() {
            let Some((key, length)) = entry.query_row([id], |row| <(String, f64)>::try_from(row)).optional()? else {
                continue;
            };
            let score = hit.score / (length.max(1.0) / usual_length.max(1.0)).powf(LENGTH_PENALTY);
            hits.push(Hit { key, score, coverage: hit.coverage / (tally.terms - tally.skipped).max(1) as f64, ..hit });
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let floor = hits.first().map_or(0.0, |best| best.score * WIDENED_FLOOR);
        hits.retain(|hit| hit.has_word || hit.kinship > 0.0 || hit.score >= floor);
        let best = |of: fn(&Hit) -> f64| hits.iter().map(of).fold(f64::MIN_POSITIVE, f64::max);
        let (best_bm25, best_score) = (best(|hit| hit.relevance), best(|hit| hit.score));
        let share = usual_length / (usual_length + BM25_LENGTH);
        for hit in &mut hits {
            hit.relevance = share * hit.relevance / best_bm25 + (1.0 - share) * hit.score / best_score;
        }
        Ok(hits)
    }
}
