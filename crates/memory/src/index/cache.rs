//! The cache file, which can be deleted at any time, and the vectors in it.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, params};

/// Vectors of texts that are gone stay until there are this many more than are in use.
const SPARE: usize = 500;

/// Waits only briefly for another process, since a cache is never worth a delay.
pub fn open(cache: &Path) -> rusqlite::Result<Connection> {
    forge_base::sqlite::open_cache(cache, Duration::from_millis(200))
}

/// Embeddings by the digest of their model and text. Any trouble with the cache only makes them missing.
pub struct Vectors(pub HashMap<i64, Vec<u8>>);

impl Vectors {
    pub fn key(model: &str, text: &str) -> i64 {
        digest(&[model, text])
    }

    pub fn load(cache: &Path) -> Self {
        let load = || -> rusqlite::Result<_> {
            open(cache)?.prepare("SELECT key, value FROM vectors")?.query_map([], |row| row.try_into())?.collect()
        };
        Self(load().unwrap_or_default())
    }

    /// Stores `new`. `in_use` holds every key that is still wanted.
    pub fn add(&mut self, cache: &Path, new: Vec<(i64, Vec<u8>)>, in_use: &[i64]) {
        let store = || {
            let mut db = open(cache)?;
            let db = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            db.execute_batch("CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, value BLOB NOT NULL)")?;
            if self.0.len() > 2 * in_use.len() + SPARE {
                let in_use: std::collections::HashSet<&i64> = in_use.iter().collect();
                for key in self.0.keys().filter(|key| !in_use.contains(key)) {
                    db.prepare_cached("DELETE FROM vectors WHERE key = ?")?.execute([key])?;
                }
            }
            for (key, value) in &new {
                db.prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?)")?.execute(params![key, value])?;
            }
            db.commit()
        };
        let _: rusqlite::Result<()> = store();
        self.0.extend(new);
    }
}

pub(crate) fn digest(parts: &[&str]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    i64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("32 bytes"))
}
