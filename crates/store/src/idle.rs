//! Keeping a database open between two uses, since opening one costs more than most queries.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_base::files::identity;
use rusqlite::Connection;

use crate::Store;
use crate::error::Result;
use crate::journal::{self, Journal};

/// A file, told from another that may take its place.
#[derive(PartialEq, Eq)]
pub(crate) struct FileId(PathBuf, u64);

impl FileId {
    /// `None` if there is no such file, and on Windows, where a purge could not delete an open one.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        identity(path).filter(|_| cfg!(unix)).map(|number| Self(path.to_owned(), number))
    }
}

pub(crate) struct Idle<T>(Mutex<Option<(FileId, T)>>);

impl<T> Default for Idle<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Idle<T> {
    fn slot(&self) -> MutexGuard<'_, Option<(FileId, T)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What is open on another file is closed.
    pub(crate) fn take(&self, file: Option<&FileId>) -> Option<T> {
        self.slot().take().filter(|(opened, _)| Some(opened) == file).map(|(_, database)| database)
    }

    pub(crate) fn put(&self, file: Option<FileId>, database: T) {
        *self.slot() = file.map(|file| (file, database));
    }
}

#[derive(Default)]
pub(crate) struct Databases {
    journal: Idle<Journal>,
    cache: Idle<Connection>,
}

impl Store {
    /// The same store, for work that comes back to its journal and its cache within moments.
    pub fn keeping_open(&self) -> Self {
        Self { open: Some(Arc::default()), ..self.clone() }
    }

    /// As [`Journal::open`], but under the lock it takes the one that was left open.
    pub(crate) fn open_journal(&self, is_locked: bool) -> Result<Option<Journal>> {
        let open = self.open.as_ref().filter(|_| is_locked);
        match open.and_then(|open| open.journal.take(self.journal_file().as_ref())) {
            Some(journal) => Ok(Some(journal)),
            None => Journal::open(&self.project, is_locked, self.options.lock_wait),
        }
    }

    /// Closes the journal or leaves it open for the next use. The lock must still be held.
    pub(crate) fn leave_journal(&self, journal: Option<Journal>) {
        if let Some((open, journal)) = self.open.as_ref().zip(journal.filter(Journal::may_outlive_lock)) {
            open.journal.put(self.journal_file(), journal);
        }
    }

    fn journal_file(&self) -> Option<FileId> {
        FileId::of(&self.project.private_directory().join(journal::FILE))
    }

    /// Reads from the cache, if there is one. A server keeps it open until its file is deleted or replaced.
    pub fn read_cache<T>(&self, read: impl FnOnce(&Connection) -> Option<T>) -> Option<T> {
        let resident = self.options.resident.as_ref().map(|resident| &resident.cache);
        let Some(idle) = resident.or(self.open.as_ref().map(|open| &open.cache)) else {
            return read(&self.project.existing_cache()?);
        };
        let file = FileId::of(&self.project.cache_file());
        let cache = idle.take(file.as_ref()).or_else(|| self.project.existing_cache())?;
        let value = read(&cache)?;
        idle.put(file, cache);
        Some(value)
    }

    /// As [`crate::Project::open_cache`], but takes the connection that a read has left open.
    pub fn open_cache(&self) -> rusqlite::Result<Connection> {
        let idle = self.open.as_ref().and_then(|open| open.cache.take(FileId::of(&self.project.cache_file()).as_ref()));
        idle.map_or_else(|| self.project.open_cache(), Ok)
    }
}
