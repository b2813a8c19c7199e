//! What the hook keeps between calls. It is in the project's cache file, so a purge takes it too.

use std::path::Path;
use std::time::SystemTime;

use forge_base::Problem;
use forge_base::files::stamp;
use forge_base::parallel;
use forge_memory::decisions::documents;

use forge_language::hash;
use forge_memory::decisions::FOLDERS;
use forge_memory::index::open_cache;
use forge_store::Store;
use jiff::SignedDuration;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raised whenever the same records would give other values.
const VERSION: u64 = 4;

const TABLE: &str = "PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS guard_state (key TEXT PRIMARY KEY, time INTEGER NOT NULL, value BLOB NOT NULL)";
const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Trouble with it loses what it holds, and fails nothing.
pub(crate) struct Cache<'a> {
    store: &'a Store,
    db: Option<Connection>,
}

impl<'a> Cache<'a> {
    pub(crate) fn open(store: &'a Store) -> Self {
        Self { store, db: open_cache(&store.project().cache_file()).ok() }
    }

    /// What `derive` makes of the records. While none of their files has changed, this opens neither them nor the journal.
    ///
    /// `version` must change whenever `derive` does. `others` are further files of the store on which it depends.
    pub(crate) fn derived<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        version: u64,
        others: &[&str],
        derive: impl FnOnce(&Store) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let project = self.store.project();
        let state = || {
            let now = SystemTime::now();
            let inherited = FOLDERS.iter().flat_map(|folder| project.inherited_folders(folder.name));
            let mut folders = FOLDERS.iter().map(|folder| folder.name.to_owned()).chain(inherited);
            let seed = hash(VERSION ^ version, env!("CARGO_PKG_VERSION"));
            let state = folders.try_fold(seed, |state, folder| {
                Some(hash(state ^ fingerprint(&project.file(&folder), now)?, &folder))
            })?;
            let mut found = others.iter().filter_map(|file| project.file(file).metadata().ok());
            found.try_fold(state, |state, file| Some(state.rotate_left(1) ^ stamp(&file, now)?.cast_unsigned()))
        };
        // Taken before the records are read, so that a change in between makes it stale.
        let (cached, state) = parallel::both(|| (self.get::<(u64, T)>(name), self.documents()), state);
        let (cached, state) = (cached.0, state.map(|state| state ^ cached.1));
        if let Some((_, value)) = cached.filter(|(known, _)| Some(*known) == state) {
            return Ok(value);
        }
        let value = derive(self.store)?;
        if let Some(state) = state {
            self.put(name, &(state, &value));
        }
        Ok(value)
    }

    /// ADRs and rule files count as the last prompt or command saw them.
    fn documents(&self) -> u64 {
        self.db.as_ref().and_then(|db| documents::digest(db, self.store.project())).unwrap_or_default()
    }

    fn key(&self, name: &str) -> String {
        format!("{:?} {name}", self.store.project().scope())
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let read = |row: &Row<'_>| Ok(postcard::from_bytes(row.get_ref(0)?.as_blob()?).ok());
        self.db.as_ref()?.query_row("SELECT value FROM guard_state WHERE key = ?", [self.key(name)], read).ok()?
    }

    pub(crate) fn put(&self, name: &str, value: &impl Serialize) {
        let row = params![self.key(name), self.store.now().as_second(), postcard::to_stdvec(value).unwrap_or_default()];
        self.write("INSERT OR REPLACE INTO guard_state VALUES (?, ?, ?)", row);
    }

    /// Gives a value once. What nobody came back for goes too.
    pub(crate) fn take<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let value = self.get(name)?;
        self.write(
            "DELETE FROM guard_state WHERE key = ? OR time < ?",
            params![self.key(name), (self.store.now() - KEPT).as_second()],
        );
        Some(value)
    }

    /// Changes a value that other hooks may be changing too. `change` may run twice.
    pub(crate) fn update<T, R>(&self, name: &str, change: impl Fn(&mut T) -> R) -> R
    where
        T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let old: T = self.get(name).unwrap_or_default();
        let mut new = old.clone();
        let result = change(&mut new);
        let Some(db) = self.db.as_ref().filter(|_| new != old) else { return result };
        let begun =
            db.execute_batch(TABLE).and_then(|()| Transaction::new_unchecked(db, TransactionBehavior::Immediate));
        let Ok(transaction) = begun else { return result };
        let mut value: T = self.get(name).unwrap_or_default();
        let result = change(&mut value);
        self.put(name, &value);
        let _ = transaction.commit();
        result
    }

    fn write(&self, sql: &str, values: impl Params) {
        let Some(db) = &self.db else { return };
        if db.is_autocommit() {
            let _ = db.execute_batch(TABLE);
        }
        let _ = db.execute(sql, values);
    }
}

/// A digest of the names, sizes and times of all below `folder`. `None` if a file is too young for its time to tell.
fn fingerprint(folder: &Path, now: SystemTime) -> Option<u64> {
    let mut sum: u64 = 0;
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let entry = entry.ok()?;
        let own = match entry.file_type().ok()?.is_dir() {
            true => fingerprint(&entry.path(), now)?,
            false => stamp(&entry.metadata().ok()?, now)?.cast_unsigned(),
        };
        sum = sum.wrapping_add(hash(own, &entry.file_name().to_string_lossy()));
    }
    Some(sum)
}
