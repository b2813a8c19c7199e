//! Values worked out from files, cached by content so that a reader need not open ten thousand of them.

use std::collections::HashMap;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::Project;
use crate::snapshot::{Snapshot, mix};

/// Fewer files than this are quicker to read than the cache is to open.
const WORTH_STORING: usize = 8;
/// Values of other branches and past versions stay until there are this many more than are in use.
const SPARE: usize = 200;

/// The cached values, on their way from another thread while this one looks at the files.
pub struct ReadAhead<T>(JoinHandle<Loaded<T>>);

type Loaded<T> = rusqlite::Result<Vec<(i64, Option<T>)>>;

impl<T: DeserializeOwned + Send + 'static> ReadAhead<T> {
    /// `None` if there is no cache to read.
    pub fn start(project: &Project) -> Option<Self> {
        let path = Some(project.cache_file()).filter(|path| path.is_file())?;
        std::thread::Builder::new().spawn(move || load(&path)).ok().map(Self)
    }
}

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
        ahead: Option<ReadAhead<T>>,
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
        let is_cached = files.len() >= WORTH_STORING;
        let loaded = match ahead.and_then(|ahead| ahead.0.join().ok()) {
            Some(loaded) => loaded,
            None if is_cached => load(&project.cache_file()),
            None => Ok(Vec::new()),
        };
        let loaded = loaded.map(|rows| {
            for (key, value) in rows {
                match missing.remove(&key) {
                    Some(at) => values[at] = value,
                    None => unused.push(key),
                }
            }
        });
        let values: Vec<T> =
            values.into_iter().zip(&files).map(|(value, (path, _))| value.unwrap_or_else(|| derive(path))).collect();

        if is_cached
            && !missing.is_empty()
            && !self.is_past()
            && let Some(db) = open(&project.cache_file())
        {
            let new = missing.into_iter().filter_map(|(key, at)| Some((key, postcard::to_stdvec(&values[at]).ok()?)));
            let stale = if unused.len() > files.len() + SPARE { unused } else { Vec::new() };
            if store(db, new.collect(), &stale).and(loaded).is_err_and(|error| is_damage(&error)) {
                let _ = crate::journal::remove_database(&project.cache_file());
            }
        }
        values
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Loaded<T> {
    let Some(db) = open(path) else { return Ok(Vec::new()) };
    let decode = |row: &rusqlite::Row<'_>| {
        Ok((row.get(0)?, row.get_ref(1)?.as_blob().ok().and_then(|bytes| postcard::from_bytes(bytes).ok())))
    };
    db.prepare("SELECT key, value FROM derived")?.query_map([], decode)?.collect()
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
