//! Values worked out from files, cached by content so that a reader need not open ten thousand of them.

use std::collections::HashMap;
use std::thread::JoinHandle;

use forge_base::files::mix;
use forge_base::sqlite::is_damage;
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::Project;
use crate::snapshot::Snapshot;

/// Fewer files than this are quicker to read than the cache is to open.
const WORTH_STORING: usize = 8;
/// Values of other branches and past versions stay until there are this many more than are in use.
const SPARE: usize = 200;

/// The cached values, on their way from another thread while this one looks at the files.
///
/// At 10,000 records that saves a hook a tenth of its time.
pub struct ReadAhead<T>(JoinHandle<Loaded<T>>);

type Loaded<T> = rusqlite::Result<Vec<(i64, Option<T>)>>;

impl<T: DeserializeOwned + Send + 'static> ReadAhead<T> {
    /// `None` if there is no cache to read.
    pub fn start(project: &Project) -> Option<Self> {
        let project = Some(project.clone()).filter(|project| project.cache_file().is_file())?;
        std::thread::Builder::new().spawn(move || load(&project)).ok().map(Self)
    }
}

impl Snapshot {
    /// `derive` of each `wanted` file, in the order of their paths. It must depend on the path and content alone.
    ///
    /// `version` must change whenever `derive` or `T` does. Any trouble with the cache only costs time.
    ///
    /// `None` if more than `at_most` values are not in the cache.
    pub fn derived<T: Serialize + DeserializeOwned>(
        &self,
        project: &Project,
        version: u64,
        wanted: impl Fn(&str) -> bool,
        derive: impl Fn(&str) -> T,
        ahead: Option<ReadAhead<T>>,
        at_most: usize,
    ) -> Option<Vec<T>> {
        let files: Vec<_> = self.files.iter().filter(|(path, _)| wanted(path)).collect();
        // The content's hash is random already, and this runs for every file in every process.
        let key = |path: &str, hash: &str| mix(version, words(path.as_bytes()).chain(words(hash.as_bytes())));
        // A broken file is served from the journal, so its bytes do not decide its value.
        let keyed = files.iter().enumerate().filter(|(_, (_, file))| !file.is_broken());
        let mut missing: HashMap<i64, usize> = HashMap::with_capacity(files.len());
        missing.extend(keyed.filter_map(|(at, (path, file))| Some((key(path, file.hash.as_ref()?), at))));

        let mut values: Vec<Option<T>> = files.iter().map(|_| None).collect();
        let mut unused = Vec::new();
        let is_cached = files.len() >= WORTH_STORING;
        let loaded = match ahead.and_then(|ahead| ahead.0.join().ok()) {
            Some(loaded) => loaded,
            None if is_cached => load(project),
            None => Ok(Vec::new()),
        };
        let loaded = loaded.map(|rows| {
            for (key, value) in rows {
                match value.and_then(|value| Some((missing.remove(&key)?, value))) {
                    Some((at, value)) => values[at] = Some(value),
                    None => unused.push(key),
                }
            }
        });
        if missing.len() > at_most {
            return None;
        }
        let values: Vec<T> =
            values.into_iter().zip(&files).map(|(value, (path, _))| value.unwrap_or_else(|| derive(path))).collect();

        if is_cached
            && !missing.is_empty()
            && !self.is_past()
            && let Ok(db) = project.open_cache()
        {
            let new = missing.into_iter().filter_map(|(key, at)| Some((key, encode(key, &values[at])?)));
            let stale = if unused.len() > files.len() + SPARE { unused } else { Vec::new() };
            if store(db, new.collect(), &stale).and(loaded).is_err_and(|error| is_damage(&error)) {
                let _ = forge_base::sqlite::remove(&project.cache_file());
            }
        }
        Some(values)
    }
}

fn load<T: DeserializeOwned>(project: &Project) -> Loaded<T> {
    let Ok(db) = project.open_cache() else { return Ok(Vec::new()) };
    if !db.table_exists(None, "derived")? {
        return Ok(Vec::new());
    }
    let read = |row: &rusqlite::Row<'_>| {
        let key = row.get(0)?;
        Ok((key, row.get_ref(1)?.as_blob().ok().and_then(|bytes| decode(key, bytes))))
    };
    db.prepare("SELECT key, value FROM derived")?.query_map([], read)?.collect()
}

/// A checksum follows each value. SQLite keeps none, and a write would copy a damaged value into its file.
fn encode(key: i64, value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(value).ok()?;
    bytes.extend(checksum(key, &bytes));
    Some(bytes)
}

fn decode<T: DeserializeOwned>(key: i64, bytes: &[u8]) -> Option<T> {
    let (value, _) = bytes.split_last_chunk().filter(|(value, sum)| **sum == checksum(key, value))?;
    postcard::from_bytes(value).ok()
}

fn checksum(key: i64, bytes: &[u8]) -> [u8; 8] {
    mix(key.cast_unsigned(), words(bytes)).to_le_bytes()
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let (whole, rest) = bytes.as_chunks();
    let last = (!rest.is_empty()).then(|| rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    whole.iter().map(|word| u64::from_be_bytes(*word)).chain(last)
}

fn store(mut db: Connection, mut new: Vec<(i64, Vec<u8>)>, stale: &[i64]) -> rusqlite::Result<()> {
    new.sort_unstable_by_key(|(key, _)| *key);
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
