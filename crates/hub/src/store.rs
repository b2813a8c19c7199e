//! Opening `hub.db`, and the transactions in which everything else runs.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use forge_base::{secrets, time};
use forge_store::Home;
use jiff::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, ToSql};
use serde::de::DeserializeOwned;

use crate::{Error, Result};

const FILE: &str = "hub.db";
/// Each entry brings the store from one version, counted from 0, to the next.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const VERSION: u32 = MIGRATIONS.len() as u32;
const LOCK_WAIT: Duration = Duration::from_secs(20);
/// About as long as another process takes to commit.
const HOOK_LOCK_WAIT: Duration = Duration::from_millis(10);

const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_LABEL_BYTES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

pub struct Hub {
    pub(crate) db: Connection,
    pub(crate) path: PathBuf,
}

impl Hub {
    pub fn path(home: &Home) -> Result<PathBuf> {
        Ok(home.forge.as_ref().ok_or(Error::NoHome)?.join(FILE))
    }

    /// Opens the store, creating it if need be. A commit is on disk when it returns.
    pub fn open(home: &Home) -> Result<Self> {
        let path = Self::path(home)?;
        create_private(&path).map_err(|error| Error::Store(error.to_string()).at(&path))?;
        Self::connect(&path, LOCK_WAIT, "PRAGMA synchronous = FULL").map_err(|error| error.at(&path))
    }

    /// For a hook, which waits neither for a writer nor for the disk. A power cut can only make a message unread again.
    pub(crate) fn open_in_haste(home: &Home) -> Result<Self> {
        let settings = "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0";
        let hub = Self::connect(&Self::path(home)?, HOOK_LOCK_WAIT, settings)?;
        hub.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(hub)
    }

    fn connect(path: &Path, wait: Duration, settings: &str) -> Result<Self> {
        let db =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        db.busy_timeout(wait)?;
        db.set_prepared_statement_cache_capacity(64);
        db.execute_batch(settings)?;
        match version(&db)? {
            VERSION => {}
            found if found > VERSION => return Err(Error::Newer { path: path.to_owned(), found, known: VERSION }),
            _ => migrate(&db, wait)?,
        }
        Ok(Self { db, path: path.to_owned() })
    }

    /// Runs `work` on one state of the store, all or nothing. Tasks that are past their deadline expire first.
    pub fn transact<T>(&self, access: Access, work: impl FnOnce(&Transaction<'_>) -> Result<T>) -> Result<T> {
        let run = || {
            let transaction = self.begin(access)?;
            let value = work(&transaction)?;
            transaction.execute("COMMIT", &[]).map(|_| value)
        };
        run().map_err(|error| error.at(&self.path))
    }

    pub(crate) fn begin(&self, access: Access) -> Result<Transaction<'_>> {
        if access == Access::Read {
            let transaction = Transaction::start(&self.db, "BEGIN")?;
            if transaction.overdue()?.is_empty() {
                return Ok(transaction);
            }
        }
        let transaction = Transaction::start(&self.db, "BEGIN IMMEDIATE")?;
        transaction.expire()?;
        Ok(transaction)
    }

    /// Reads the whole store, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.transact(Access::Read, |store| match store.value::<String>("PRAGMA quick_check(1)", &[])? {
            verdict if verdict == "ok" => Ok(()),
            verdict => Err(Error::Damaged(verdict)),
        })
    }
}

/// Creates the file, if it is missing, for the user alone. SQLite gives its side files the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), forge_base::private::create_directory)?;
    match forge_base::private::options().create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn version(db: &Connection) -> Result<u32> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn migrate(db: &Connection, wait: Duration) -> Result<()> {
    // Several processes can create the store at once, and this pragma does not wait for the others.
    let started = Instant::now();
    while let Err(error) = db.pragma_update(None, "journal_mode", "WAL").map_err(Error::from) {
        if !matches!(error, Error::Busy) || started.elapsed() > wait {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let transaction = Transaction::start(db, "BEGIN IMMEDIATE")?;
    for (sql, reached) in MIGRATIONS.iter().zip(1..).skip(version(db)? as usize) {
        db.execute_batch(sql)?;
        db.pragma_update(None, "user_version", reached)?;
    }
    transaction.execute("COMMIT", &[]).map(drop)
}

pub(crate) type Parameters<'a> = &'a [&'a dyn ToSql];
pub(crate) type FromRow<T> = fn(&Row<'_>) -> rusqlite::Result<T>;

/// One state of the store. It is rolled back unless it was committed.
pub struct Transaction<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) time: Timestamp,
    /// The time as it is stored.
    pub(crate) now: String,
}

impl<'a> Transaction<'a> {
    fn start(db: &'a Connection, begin: &str) -> Result<Self> {
        db.prepare_cached(begin)?.execute([])?;
        let time = Timestamp::now();
        Ok(Self { db, time, now: time::format(time) })
    }

    pub(crate) fn execute(&self, sql: &str, parameters: Parameters<'_>) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(parameters)?)
    }

    pub(crate) fn value<T: rusqlite::types::FromSql>(&self, sql: &str, parameters: Parameters<'_>) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(parameters, |row| row.get(0))?)
    }

    pub(crate) fn count(&self, sql: &str, parameters: Parameters<'_>) -> Result<usize> {
        self.value::<u32>(sql, parameters).map(|count| count as usize)
    }

    pub(crate) fn row<T>(&self, sql: &str, parameters: Parameters<'_>, read: FromRow<T>) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(parameters, read).optional()?)
    }

    pub(crate) fn rows<T>(&self, sql: &str, parameters: Parameters<'_>, read: FromRow<T>) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.db.is_autocommit() {
            let _ = self.db.execute_batch("ROLLBACK");
        }
    }
}

/// A column that holds JSON, where NULL reads as `null`.
pub(crate) fn json_column<T: DeserializeOwned>(row: &Row<'_>, index: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(index)?.as_str().unwrap_or("null"))
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(index, Type::Text, error.into()))
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

pub(crate) fn redacted(text: &str) -> Cow<'_, str> {
    secrets::redact(text).map_or(text.into(), Cow::from)
}

/// A column of text. An earlier Forge, which knew fewer forms, may have stored a secret in it.
pub(crate) fn text_column(row: &Row<'_>, index: usize) -> rusqlite::Result<String> {
    row.get(index).map(|text: String| secrets::redact(&text).unwrap_or(text))
}

pub(crate) fn check_text(what: &'static str, text: &str) -> Result<()> {
    check_length(what, text, MAX_TEXT_BYTES)
}

/// For a name or a tag.
pub(crate) fn check_label(what: &'static str, text: &str) -> Result<()> {
    check_length(what, text, MAX_LABEL_BYTES)
}

fn check_length(what: &'static str, text: &str, limit: usize) -> Result<()> {
    if text.len() > limit { Err(Error::TooLong { what, bytes: text.len(), limit }) } else { Ok(()) }
}
