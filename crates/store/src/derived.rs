//! Values worked out from files, cached by content so that a reader need not open ten thousand of them.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use forge_base::files::{mix, mix_bytes};
use forge_base::parallel;
use forge_base::sqlite::is_damage;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Store;
use crate::project::Project;
use crate::snapshot::{File, Snapshot};

/// Fewer files than this are quicker to read than the cache is to open.
const WORTH_STORING: usize = 8;
/// Values of other branches and past versions stay until there are this many more than are in use.
const SPARE: usize = 200;
/// A smaller cache is read sooner than a thread is started.
const BYTES_WORTH_A_THREAD: u64 = 128 << 10;
/// The values take about as much memory as the cache has bytes, unless vectors fill it.
const MOST_RESERVED: u64 = 8 << 20;

/// The cached values, on their way from another thread while this one looks at the files.
///
/// At 10,000 records that saves a command a tenth of its time.
pub struct ReadAhead<T>(JoinHandle<Loaded<T>>);

type Loaded<T> = rusqlite::Result<Vec<(i64, Option<Option<Arc<T>>>)>>;

impl<T: DeserializeOwned + Send + Sync + 'static> ReadAhead<T> {
    /// `None` if there is no cache to read, or no need to.
    pub fn start(store: &Store) -> Option<Self> {
        if store.options.resident.as_ref().is_some_and(|resident| resident.is_warm()) {
            return None;
        }
        let bytes =
            Some(store.project.cache_file().metadata().ok()?.len()).filter(|bytes| *bytes >= BYTES_WORTH_A_THREAD)?;
        let project = store.project.clone();
        let read = move || {
            parallel::reserve_heap(bytes.min(MOST_RESERVED) as usize);
            load(&project)
        };
        std::thread::Builder::new().spawn(read).ok().map(Self)
    }
}

impl Snapshot {
    /// What `derive` gives for the record files, in the order of their paths. It must depend on the path and content
    /// alone, and a process has one such function, as its values stay with the files.
    ///
    /// `version` must change whenever `derive` or `T` does. Any trouble with the cache only costs time.
    ///
    /// Cached values are loaded in the order of their `name`, so a pass in that order reads memory from end to end.
    ///
    /// `None` if more than `at_most` values are not in the cache.
    pub fn derived<T: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &self,
        project: &Project,
        version: u64,
        derive: impl Fn(&str) -> Option<T>,
        name: fn(&T) -> &str,
        ahead: Option<ReadAhead<T>>,
        at_most: usize,
    ) -> Option<Vec<Arc<T>>> {
        let records = || self.files.iter().filter(|(_, file)| file.is_record());
        let files: Vec<_> = records().filter(|(_, file)| file.derived.get().is_none()).collect();
        let keep =
            |file: &File, value: Option<Arc<T>>| _ = file.derived.set(value.map(|it| it as Arc<dyn Any + Send + Sync>));
        // A broken file is served from the journal, so its bytes do not decide its value.
        let keyed = files.iter().filter(|(_, file)| !file.is_broken());
        let mut missing: HashMap<i64, &File> =
            keyed.map(|(_, file)| (mix(version, [file.digest].into_iter()), &***file)).collect();

        let (mut unused, is_cold) = (Vec::new(), records().all(|(_, file)| file.derived.get().is_none()));
        let is_cached = missing.len() >= WORTH_STORING;
        let loaded = match ahead.and_then(|ahead| ahead.0.join().ok()) {
            Some(loaded) => loaded,
            None if is_cached => load(project),
            None => Ok(Vec::new()),
        };
        let loaded = loaded.map(|rows| {
            for (key, value) in rows {
                match value.and_then(|value| Some((missing.remove(&key)?, value))) {
                    Some((file, value)) => keep(file, value),
                    None => unused.push(key),
                }
            }
        });
        if missing.len() > at_most {
            return None;
        }
        let value = |file: &File| file.derived.get()?.clone()?.downcast::<T>().ok();
        for (path, file) in files.iter().filter(|(_, file)| file.derived.get().is_none()) {
            keep(file, derive(path).map(Arc::new));
        }

        if is_cached
            && !missing.is_empty()
            && !self.is_past()
            && let Ok(db) = project.open_cache()
        {
            let new = missing.into_iter().filter_map(|(key, file)| {
                let value = value(file);
                Some((value.as_deref().map_or("", name).to_owned(), key, encode(key, &value.as_deref())?))
            });
            let stale = if unused.len() > files.len() + SPARE && is_cold { unused } else { Vec::new() };
            if store(db, new.collect(), &stale).and(loaded).is_err_and(|error| is_damage(&error)) {
                let _ = forge_base::sqlite::remove(&project.cache_file());
            }
        }
        Some(records().filter_map(|(_, file)| value(file)).collect())
    }
}

fn load<T: DeserializeOwned>(project: &Project) -> Loaded<T> {
    let Ok(db) = project.open_cache() else { return Ok(Vec::new()) };
    if !db.table_exists(None, "parsed")? {
        return Ok(Vec::new());
    }
    // Each page is read once.
    db.execute_batch("PRAGMA cache_size = 16")?;
    let read = |row: &rusqlite::Row<'_>| {
        let key = row.get(0)?;
        let value: Option<Option<T>> = row.get_ref(1)?.as_blob().ok().and_then(|bytes| decode(key, bytes));
        Ok((key, value.map(|value| value.map(Arc::new))))
    };
    db.prepare("SELECT key, value FROM parsed")?.query_map([], read)?.collect()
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
    mix_bytes(key.cast_unsigned(), bytes).to_le_bytes()
}

fn store(mut db: Connection, mut new: Vec<(String, i64, Vec<u8>)>, stale: &[i64]) -> rusqlite::Result<()> {
    new.sort_unstable();
    let db = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    db.execute_batch(
        "CREATE TABLE IF NOT EXISTS parsed (name TEXT, key INTEGER, value BLOB, PRIMARY KEY (name, key)) WITHOUT ROWID",
    )?;
    if !stale.is_empty() {
        db.execute("DELETE FROM parsed WHERE key IN (SELECT value FROM json_each(?))", [json!(stale).to_string()])?;
    }
    for row in new {
        db.prepare_cached("INSERT OR REPLACE INTO parsed VALUES (?, ?, ?)")?.execute(row)?;
    }
    db.commit()
}
