//! An FTS5 index that follows its source, kept in a cache file that can be deleted at any time.

use std::path::Path;

use forge_base::files::mix_bytes;
use forge_language::terms::{self, Word};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Transaction, params};

use super::tally::expression;
use crate::index::buckets::{self, Bucket};
use crate::index::cache::{self, digest};
use crate::index::senses::{self, Senses};
use crate::index::tally::{Hit, Tally};

/// Raised whenever the tables or the terms change. A cache of another version is rebuilt.
const VERSION: u32 = 6;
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
#[derive(Default)]
pub struct Document {
    /// What it can be looked up by. It need not be unique.
    pub name: String,
    /// Counts for more than the body.
    pub title: String,
    pub body: String,
    pub is_closed: bool,
    /// Kept for a reader that has nothing but the index.
    pub content: Vec<u8>,
}

/// A set of entries that is searched as one.
pub struct Corpus<'a> {
    /// Changes whenever the entries might have. They are asked for only then.
    pub state: &'a [u8],
    /// One for each entry, which changes whenever its document does.
    pub digests: &'a dyn Fn() -> Vec<i64>,
    /// By the entry's place among those.
    pub document: &'a dyn Fn(usize) -> Document,
}

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many words the query has.
    pub words: usize,
    /// The share of the query's words and concepts that any entry has.
    pub known: f64,
    /// How many entries there are.
    pub entries: usize,
}

/// One corpus's tables, at one moment.
pub struct Index<'a> {
    db: Transaction<'a>,
    /// Each corpus has tables of its own, so that another's words do not skew its ranking.
    table: String,
    state: Vec<u8>,
    entries: i64,
    usual_length: f64,
}

impl<'a> Index<'a> {
    /// The index as it stands, if there is one. `name` tells it from the others in the same cache.
    pub fn open(cache: &'a Connection, name: &str) -> Option<Self> {
        Self::read(cache, name).ok().filter(|index| !index.state.is_empty())
    }

    /// Brings the index up to date, and reads from it. If `cache` cannot be used, the index is built in memory.
    pub fn of<T>(cache: &Path, name: &str, corpus: &Corpus<'_>, read: impl Fn(&Index<'_>) -> rusqlite::Result<T>) -> T {
        let run = |db: rusqlite::Result<Connection>| {
            let db = db?;
            db.execute_batch(
                "CREATE TABLE IF NOT EXISTS indexes (name TEXT PRIMARY KEY, state BLOB, entries INTEGER, length REAL)",
            )?;
            let mut index = Index::read(&db, name)?;
            if index.state != corpus.state {
                index.update(corpus)?;
            }
            let value = read(&index)?;
            index.db.commit().map(|()| value)
        };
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

    /// Begins a transaction, so that another process's update cannot come between a search and its rows.
    fn read(db: &'a Connection, name: &str) -> rusqlite::Result<Self> {
        let table = format!("v{VERSION}_{:x}", digest(&[name, &senses::version().to_string()]));
        db.execute_batch("PRAGMA cache_size = -500")?;
        let db = db.unchecked_transaction()?;
        let sql = "SELECT state, entries, length FROM indexes WHERE name = ?";
        let (state, entries, usual_length) =
            db.prepare_cached(sql)?.query_row([&table], |row| row.try_into()).optional()?.unwrap_or_default();
        Ok(Self { db, table, state, entries, usual_length })
    }

    /// That of the corpus which it was last brought up to.
    pub fn state(&self) -> &[u8] {
        &self.state
    }

    /// Indexes the entries that are new or changed, and drops those that are gone.
    fn update(&mut self, corpus: &Corpus<'_>) -> rusqlite::Result<()> {
        let Self { db, table, .. } = &*self;
        let digests = (corpus.digests)();
        db.execute_batch(&format!(
            "COMMIT; BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS {table}_keys (id INTEGER PRIMARY KEY, digest INTEGER, length INTEGER, closed INTEGER);
             CREATE INDEX IF NOT EXISTS {table}_digests ON {table}_keys (digest);
             CREATE TABLE IF NOT EXISTS {table}_buckets (id INTEGER PRIMARY KEY, sum INTEGER, entries INTEGER, length INTEGER);
             CREATE TABLE IF NOT EXISTS {table}_rows (id INTEGER PRIMARY KEY, name TEXT, content BLOB, sum INTEGER);
             CREATE INDEX IF NOT EXISTS {table}_names ON {table}_rows (name);
             CREATE VIRTUAL TABLE IF NOT EXISTS {table}
                 USING fts5(title, body, related, senses, content = '', contentless_delete = 1, tokenize = 'ascii')"
        ))?;
        let stored = format!("SELECT id, sum FROM {table}_buckets");
        let changed = buckets::changed(
            &digests,
            db.prepare(&stored)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?,
        );
        let mut new = Vec::new();
        for bucket in &changed {
            new.extend(self.drop_others(bucket)?);
        }
        new.sort_unstable();
        for at in new {
            self.add(digests[at], &(corpus.document)(at))?;
        }
        let sql = format!(
            "INSERT OR REPLACE INTO {table}_buckets SELECT ?, ?, count(*), total(length) FROM {table}_keys WHERE digest BETWEEN ? AND ?"
        );
        for Bucket { first, last, sum, .. } in changed {
            db.prepare_cached(&sql)?.execute([first, sum, first, last])?;
        }
        let sql = format!(
            "INSERT OR REPLACE INTO indexes SELECT ?, ?, ifnull(sum(entries), 0), total(length) / max(total(entries), 1)
             FROM {table}_buckets RETURNING entries, length"
        );
        (self.entries, self.usual_length) = db.query_row(&sql, params![table, corpus.state], |row| row.try_into())?;
        self.state = corpus.state.to_owned();
        Ok(())
    }

    /// Drops the rows of a bucket that are none of its entries. Returns the places of the entries that have no row.
    fn drop_others(&self, bucket: &Bucket) -> rusqlite::Result<Vec<usize>> {
        let Self { db, table, .. } = self;
        let sql = format!("SELECT digest, id FROM {table}_keys WHERE digest BETWEEN ? AND ?");
        let rows: Vec<(i64, i64)> = db
            .prepare_cached(&sql)?
            .query_map([bucket.first, bucket.last], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        let mut missing = bucket.entries.clone();
        for (_, id) in rows.into_iter().filter(|(digest, _)| missing.remove(digest).is_none()) {
            for rest in ["_keys WHERE id", "_rows WHERE id", " WHERE rowid"] {
                db.prepare_cached(&format!("DELETE FROM {table}{rest} = ?"))?.execute([id])?;
            }
        }
        Ok(missing.into_values().collect())
    }

    fn add(&self, digest: i64, Document { name, title, body, is_closed, content }: &Document) -> rusqlite::Result<()> {
        let Self { db, table, .. } = self;
        let senses = Senses::of(&format!("{title}\n{body}"));
        let [title, body, related] = [title, body, &senses.related_words()].map(|text| {
            Vec::from_iter(terms::of_text(text).iter().map(|term| terms::stem(term)).chain(terms::of_versions(text)))
        });
        let length = (title.len() + body.len()) as i64;
        let insert = |rest: &str| db.prepare_cached(&format!("INSERT INTO {table}{rest}"));
        let id = insert("_keys VALUES (NULL, ?, ?, ?)")?.insert(params![digest, length, is_closed])?;
        insert("_rows VALUES (?, ?, ?, ?)")?.execute(params![
            id,
            name,
            content,
            mix_bytes(0, content).cast_signed()
        ])?;
        let terms = params![id, title.join(" "), body.join(" "), related.join(" "), senses.index_terms()];
        insert(" (rowid, title, body, related, senses) VALUES (?, ?, ?, ?, ?)")?.execute(terms).map(drop)
    }

    /// The [`Document::content`] of a hit.
    pub fn content(&self, hit: &Hit) -> rusqlite::Result<Vec<u8>> {
        let sql = format!("SELECT content, sum FROM {}_rows WHERE id = ?", self.table);
        let (content, sum): (Vec<u8>, i64) =
            self.db.prepare_cached(&sql)?.query_row([hit.row], |row| row.try_into())?;
        // SQLite keeps no checksum.
        (mix_bytes(0, &content).cast_signed() == sum).then_some(content).ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    /// Whether an entry has this name or, `as_prefix`, one that starts so.
    pub fn has_name(&self, name: &str, as_prefix: bool) -> rusqlite::Result<bool> {
        let sql = format!("SELECT name FROM {}_rows WHERE name >= ? ORDER BY name LIMIT 1", self.table);
        let next: Option<String> = self.db.prepare_cached(&sql)?.query_row([name], |row| row.get(0)).optional()?;
        Ok(next.is_some_and(|next| next == name || as_prefix && next.starts_with(name)))
    }

    /// Every entry that shares a word or a concept with `query`.
    ///
    /// Only `with_bm25` does the hits' relevance include BM25, which costs a look-up for each.
    pub fn search(&self, query: &str, with_bm25: bool) -> rusqlite::Result<Matches> {
        let Self { table, entries, usual_length, .. } = self;
        let (entries, usual_length, words) = (*entries, *usual_length, &terms::of_query(query));
        if words.is_empty() {
            return Ok(Matches::default());
        }
        let senses = Senses::of(query);
        let mut tally = Tally { entries: entries as usize, ..Tally::default() };
        let mut statement =
            self.db.prepare_cached(&format!("SELECT rowid FROM {table} WHERE {table} MATCH ? LIMIT ?"))?;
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
        Ok(Matches { hits: self.ranked(tally, usual_length)?, words: words.len(), known, entries: entries as usize })
    }

    fn add_bm25(&self, words: &[Word], tally: &mut Tally) -> rusqlite::Result<()> {
        let table = &self.table;
        let sql = format!("SELECT rowid, -bm25({table}, 1, 0.7, 0, 0) FROM {table} WHERE {table} MATCH ?");
        let mut statement = self.db.prepare_cached(&sql)?;
        let single = words.iter().map(|word| Ok(expression(&self.rare_parts(word)?, false)));
        let single = single.collect::<rusqlite::Result<Vec<String>>>()?;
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

    /// BM25 counts every entry that has a term. So of a word's parts, as in `get_user_quota`, only the rare ones are
    /// scored, if it has any.
    fn rare_parts(&self, word: &Word) -> rusqlite::Result<Word> {
        let sql = format!("SELECT 1 FROM {0} WHERE {0} MATCH ? LIMIT 1 OFFSET {COMMON}", self.table);
        let mut spellings = word.spellings.clone();
        for parts in spellings.iter_mut().filter(|parts| parts.len() > 1 && self.entries as usize > COMMON) {
            let mut rare = Vec::new();
            for part in &*parts {
                if !self.db.prepare_cached(&sql)?.exists([format!("\"{}\"", terms::stem(part))])? {
                    rare.push(part.clone());
                }
            }
            if !rare.is_empty() {
                *parts = rare;
            }
        }
        Ok(Word { spellings })
    }

    /// Names the hits, and puts the best first.
    fn ranked(&self, tally: Tally, usual_length: f64) -> rusqlite::Result<Vec<Hit>> {
        let mut entry =
            self.db.prepare_cached(&format!("SELECT digest, length, closed FROM {}_keys WHERE id = ?", self.table))?;
        let mut hits = Vec::with_capacity(tally.hits.len());
        for (id, hit) in tally.hits.into_iter().rev() {
            let Some((digest, length, is_closed)) =
                entry.query_row([id], |row| <(i64, f64, bool)>::try_from(row)).optional()?
            else {
                continue;
            };
            let score = hit.score / (length.max(1.0) / usual_length.max(1.0)).powf(LENGTH_PENALTY);
            let coverage = hit.coverage / (tally.terms - tally.skipped).max(1) as f64;
            hits.push(Hit { digest, is_closed, row: id, score, coverage, ..hit });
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
