//! What the hook keeps between calls. It is in the project's cache file, so a purge takes it too.

use std::cell::Cell;

use forge_base::Problem;
use forge_language::hash;
use forge_memory::decisions::documents::{self, Documents};
use forge_store::{Fingerprint, Store};
use jiff::SignedDuration;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::presence::Presence;

/// Raised whenever the same records would give other values.
const VERSION: u64 = 5;

const TABLE: &str = "
    CREATE TABLE IF NOT EXISTS guard_state (key TEXT PRIMARY KEY, time INTEGER NOT NULL, value BLOB NOT NULL)";
const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Trouble with it loses what it holds, and fails nothing.
pub(crate) struct Cache<'a> {
    store: &'a Store,
    db: Option<Connection>,
    files: Cell<Option<Fingerprint>>,
}

impl<'a> Cache<'a> {
    pub(crate) fn open(store: &'a Store) -> Self {
        Self { store, db: store.open_cache().ok(), files: Cell::new(None) }
    }

    /// Goes on with the same connection.
    pub(crate) fn into_presence(self) -> Option<Presence<'a>> {
        Some(Presence::new(self.store, self.db?))
    }

    /// Makes it see an edit in place, which takes a look at every file.
    pub(crate) fn look(&self) -> Result<Fingerprint, Problem> {
        Documents::current_digest(self.store, self.db.as_ref());
        self.look_at_store()
    }

    fn look_at_store(&self) -> Result<Fingerprint, Problem> {
        let files = self.store.look()?;
        self.files.set(Some(files));
        Ok(files)
    }

    /// What `derive` makes of the files. While a glance shows no change, this opens neither them nor the journal.
    ///
    /// `state` picks what it depends on, and must also change whenever `derive` does.
    pub(crate) fn derived<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        state: impl FnOnce(Fingerprint) -> u64,
        derive: impl FnOnce(&Store) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        // Taken before the records are read, so that a change in between makes it stale.
        let files = self.files.get().or_else(|| self.store.glance()).map_or_else(|| self.look_at_store(), Ok)?;
        let state = hash(VERSION ^ state(files) ^ self.documents().rotate_left(1), env!("CARGO_PKG_VERSION"));
        if let Some((_, value)) = self.get::<(u64, T)>(name).filter(|(known, _)| *known == state) {
            return Ok(value);
        }
        let value = derive(self.store)?;
        self.put(name, &(state, &value));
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
