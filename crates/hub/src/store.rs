//! Opening `hub.db`, and running a transaction on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::{files, private, sqlite};
use forge_store::Home;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Error, Result};
use crate::transaction::{Access, Transaction};

const FILE: &str = "hub.db";
/// Each entry brings the store from one version, counted from 0, to the next.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const VERSION: u32 = MIGRATIONS.len() as u32;
const LOCK_WAIT: Duration = Duration::from_secs(20);
/// About as long as another process takes to commit.
const HOOK_LOCK_WAIT: Duration = Duration::from_millis(10);

pub(crate) fn in_home(home: &Home, file: &str) -> Result<PathBuf> {
    let hint = "set FORGE_HOME to a directory that you can write";
    let directory =
        home.forge.as_ref().ok_or_else(|| Error::other("there is no home directory to keep the hub in", hint));
    Ok(directory?.join(file))
}

pub struct Hub {
    pub(crate) db: Connection,
    pub(crate) path: PathBuf,
}

impl Hub {
    pub fn path(home: &Home) -> Result<PathBuf> {
        // The user may have linked it to another disk, and `sqlite` follows no link.
        let path = in_home(home, FILE)?;
        Ok(if path.is_symlink() { path.canonicalize().unwrap_or(path) } else { path })
    }

    /// Opens the store, creating it if need be. A commit is on disk when it returns.
    pub fn open(home: &Home) -> Result<Self> {
        let path = Self::path(home)?;
        let open = || {
            private::create_directory(files::parent(&path)).map_err(|error| Error::Store(error.to_string()))?;
            let db = sqlite::open(&path, LOCK_WAIT)?;
            db.execute_batch("PRAGMA synchronous = FULL")?;
            Self::migrated(db, &path, LOCK_WAIT)
        };
        open().map_err(|error| error.at(&path))
    }

    /// A hook waits neither for a writer nor for the disk. A power cut can only make a message unread again.
    pub(crate) fn open_for_hook(home: &Home) -> Result<Self> {
        let path = Self::path(home)?;
        let db = sqlite::open_existing(&path, HOOK_LOCK_WAIT)?;
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Self::migrated(db, &path, HOOK_LOCK_WAIT)
    }

    fn migrated(db: Connection, path: &Path, wait: Duration) -> Result<Self> {
        match sqlite::version(&db)? {
            VERSION => {}
            found if found > VERSION => return Err(Error::newer(path, found.into(), VERSION.into())),
            _ => sqlite::migrate(&db, &MIGRATIONS, wait)?,
        }
        Ok(Self { db, path: path.to_owned() })
    }

    /// Runs `work` on one state of the store, all or nothing. Tasks that are past their deadline expire first.
    pub fn transact<T>(&self, access: Access, work: impl FnOnce(&Transaction<'_>) -> Result<T>) -> Result<T> {
        let run = || {
            let transaction = self.begin(access)?;
            let value = work(&transaction)?;
            transaction.commit().map(|()| value)
        };
        run().map_err(|error| error.at(&self.path))
    }

    pub(crate) fn begin(&self, access: Access) -> Result<Transaction<'_>> {
        if access == Access::Read {
            let transaction = Transaction::begin(&self.db, TransactionBehavior::Deferred)?;
            if transaction.overdue()?.is_empty() {
                return Ok(transaction);
            }
        }
        let transaction = Transaction::begin(&self.db, TransactionBehavior::Immediate)?;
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
