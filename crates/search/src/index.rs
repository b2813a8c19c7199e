//! An FTS5 index that follows its source, kept in a cache file that can be deleted at any time.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use crate::terms::{self, Word};

/// Raised whenever the tables or the terms change. A cache of another version is rebuilt.
const VERSION: u32 = 1;
const SHORTEST_PREFIX: usize = 4;

/// One searchable thing.
pub struct Entry {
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
    pub entries: &'a dyn Fn() -> Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub key: String,
    /// BM25; higher is better.
    pub score: f64,
}

/// Every entry that holds a word of `query`, best first. If `cache` cannot be used, the index is built in memory.
pub fn search(cache: &Path, corpus: &Corpus<'_>, query: &str) -> Vec<Hit> {
    let words = terms::of_query(query);
    if words.is_empty() {
        return Vec::new();
    }
    let run = |connection: rusqlite::Result<Connection>| Index::new(connection?, corpus)?.search(&words);
    let on_disk = || {
        run(if cache.is_symlink() {
            Err(rusqlite::Error::InvalidPath(cache.to_owned()))
        } else {
            Connection::open(cache)
        })
    };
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
        db.busy_timeout(Duration::from_millis(200))?;
        db.execute_batch(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS corpora (name TEXT PRIMARY KEY, fingerprint TEXT)",
        )?;
        let table = format!("v{VERSION}_{}", &blake3::hash(corpus.name.as_bytes()).to_hex()[..16]);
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
        let (table, entries) = (&self.table, (corpus.entries)());
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        db.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS {table}_keys (id INTEGER PRIMARY KEY, key TEXT NOT NULL, digest INTEGER NOT NULL);
             CREATE VIRTUAL TABLE IF NOT EXISTS {table}
                 USING fts5(title, body, content = '', contentless_delete = 1, tokenize = 'porter ascii')"
        ))?;
        let mut stale: HashMap<i64, i64> = db
            .prepare(&format!("SELECT digest, id FROM {table}_keys"))?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        {
            let mut add_key = db.prepare(&format!("INSERT INTO {table}_keys (key, digest) VALUES (?, ?)"))?;
            let mut add_terms = db.prepare(&format!("INSERT INTO {table} (rowid, title, body) VALUES (?, ?, ?)"))?;
            for entry in &entries {
                let digest = digest(entry);
                if stale.remove(&digest).is_none() {
                    let id = add_key.insert(params![entry.key, digest])?;
                    add_terms.execute(params![
                        id,
                        terms::of_text(&entry.title).join(" "),
                        terms::of_text(&entry.body).join(" ")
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

    fn search(&self, words: &[Word]) -> rusqlite::Result<Vec<Hit>> {
        let table = &self.table;
        let mut any = self.db.prepare(&format!("SELECT 1 FROM {table} WHERE {table} MATCH ?"))?;
        let mut clauses = Vec::new();
        for word in words {
            // A word that the index lacks may be the start of one that it has: `auth`, `authentication`.
            let whole = expression(word, false);
            clauses.push(if any.exists([&whole])? { whole } else { expression(word, true) });
        }
        let sql = format!(
            "SELECT key, -bm25({table}, 2.0, 1.0) AS score FROM {table} JOIN {table}_keys ON id = {table}.rowid
             WHERE {table} MATCH ? ORDER BY score DESC, id DESC"
        );
        let mut statement = self.db.prepare(&sql)?;
        statement.query_map([clauses.join(" OR ")], |row| Ok(Hit { key: row.get(0)?, score: row.get(1)? }))?.collect()
    }
}

/// Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
fn expression(word: &Word, as_prefix: bool) -> String {
    let spelling = |terms: &Vec<String>| {
        let star = if as_prefix && terms.last().is_some_and(|term| term.chars().count() >= SHORTEST_PREFIX) {
            "*"
        } else {
            ""
        };
        format!("(\"{}\"{star})", terms.join("\" AND \""))
    };
    format!("({})", word.spellings.iter().map(spelling).collect::<Vec<_>>().join(" OR "))
}

fn digest(entry: &Entry) -> i64 {
    let mut hasher = blake3::Hasher::new();
    for part in [&entry.key, &entry.title, &entry.body] {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    i64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("32 bytes"))
}
