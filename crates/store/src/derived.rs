//! Values worked out from files, cached by content so that a reader need not open ten thousand of them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::Project;
use crate::snapshot::{Snapshot, mix};

/// New values are cheaper to work out again than to store, until there are this many.
const WORTH_STORING: usize = 8;
/// Values of other branches and past versions stay until there are this many more than are in use.
const SPARE: usize = 200;

impl Snapshot {
    /// `derive` of each `wanted` file, in the order of their paths. It must depend on the path and content alone.
    ///
    /// `version` must change whenever `derive` or `T` does. Any trouble with the cache only costs time.
    pub fn derived<T: Serialize + DeserializeOwned>(
        &self,
        project: &Project,
        version: u64,
        wanted: impl Fn(&str) -> bool,
        derive: impl Fn(&str) -> T,
    ) -> Vec<T> {
        let files: Vec<_> = self.files.iter().filter(|(path, _)| wanted(path)).collect();
        // The content's hash is random already, and this runs for every file in every process.
        let key = |path: &str, hash: &str| {
            let words = [path, hash].into_iter().flat_map(|text| text.as_bytes().chunks(8));
            mix(version, words.map(|chunk| chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte))))
        };
        // A broken file is served from the journal, so its bytes do not decide its value.
        let keyed = files.iter().enumerate().filter(|(_, (_, file))| !file.is_broken());
        let mut missing: HashMap<i64, usize> = HashMap::with_capacity(files.len());
        missing.extend(keyed.filter_map(|(at, (path, file))| Some((key(path, file.hash.as_ref()?), at))));

        let mut values: Vec<Option<T>> = files.iter().map(|_| None).collect();
        let mut unused = Vec::new();
        let cache = (files.len() >= WORTH_STORING).then(|| open(&project.cache_file())).flatten();
        let loaded = cache.as_ref().map(|db| {
            let mut statement = db.prepare("SELECT key, value FROM derived")?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                let key: i64 = row.get(0)?;
                match missing.remove(&key) {
                    Some(at) => {
                        values[at] = row.get_ref(1)?.as_blob().ok().and_then(|bytes| postcard::from_bytes(bytes).ok())
                    }
                    None => unused.push(key),
                }
            }
            Ok::<_, rusqlite::Error>(())
        });
        let values: Vec<T> =
            values.into_iter().zip(&files).map(|(value, (path, _))| value.unwrap_or_else(|| derive(path))).collect();

        if let Some(db) = cache.filter(|_| missing.len() >= WORTH_STORING && !self.is_past()) {
            let new = missing.into_iter().filter_map(|(key, at)| Some((key, postcard::to_stdvec(&values[at]).ok()?)));
            let stale = if unused.len() > files.len() + SPARE { unused } else { Vec::new() };
            if store(db, new.collect(), &stale).and(loaded.unwrap_or(Ok(()))).is_err_and(|error| is_damage(&error)) {
                let _ = crate::journal::remove_database(&project.cache_file());
            }
        }
        values
    }
}

fn open(path: &Path) -> Option<Connection> {
    let db = Connection::open(Some(path).filter(|path| !path.is_symlink())?).ok()?;
    db.busy_timeout(Duration::from_millis(50)).ok()?;
    Some(db)
}

fn store(mut db: Connection, mut new: Vec<(i64, Vec<u8>)>, stale: &[i64]) -> rusqlite::Result<()> {
    new.sort_unstable_by_key(|(key, _)| *key);
    db.execute_batch("PRAGMA synchronous = OFF")?;
    let db = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    db.execute_batch("CREATE TABLE IF NOT EXISTS derived (key INTEGER PRIMARY KEY, value BLOB NOT NULL)")?;
    for key in stale {
        db.prepare_cached("DELETE FROM derived WHERE key = ?")?.execute([key])?;
    }
    for (key, value) in new {
        db.prepare_cached("INSERT OR REPLACE INTO derived VALUES (?, ?)")?.execute(params![key, value])?;
    }
    db.commit()
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::NotADatabase))
}
