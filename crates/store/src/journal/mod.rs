//! The append-only record of every change, in SQLite.

mod append;
mod erase;
mod memo;
mod memos;
mod open;
pub(crate) mod paths;
mod query;
mod worktrees;

use std::cell::OnceCell;
use std::path::PathBuf;

use forge_base::Problem;
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, ffi};

use crate::document::Change;
use crate::error::{Error, Result};
use crate::project::Project;

pub(crate) use append::NewOperation;
pub use erase::compact;
pub(crate) use erase::{Erasure, Verdict};
pub(crate) use memo::Selection;
pub use memo::{Memo, MemoBody, NewMemo};
pub(crate) use open::FILE;

/// One checkout's view of its project's history, in a journal that the repository's other projects share.
pub(crate) struct Journal {
    connection: Connection,
    path: PathBuf,
    history: i64,
    project: Project,
    pub(crate) writable: bool,
    /// Set once damage is met, after which nothing more is written.
    pub(crate) damage: OnceCell<Problem>,
}

impl Journal {
    /// For work that a call can do without: if it meets damage, that becomes a warning and the result is empty.
    pub(crate) fn unless_damaged<T: Default>(&self, result: Result<T>) -> Result<T> {
        match result {
            Err(error) if error.is_broken_journal() => {
                self.damage.get_or_init(|| error.into());
                Ok(T::default())
            }
            result => result,
        }
    }

    pub(crate) fn takes_writes(&self) -> bool {
        self.writable && self.damage.get().is_none()
    }

    fn query<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        run(&self.connection).map_err(|source| Error::Journal { path: self.path.clone(), source })
    }

    pub(crate) fn check_pages(&self) -> Result<()> {
        self.query(|db| match db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? {
            report if report == "ok" => Ok(()),
            report => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(report))),
        })
    }

    /// Runs under `BEGIN IMMEDIATE`: a deferred transaction can fail on its first write without waiting.
    fn transaction<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.query(|connection| {
            let transaction =
                rusqlite::Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
            let value = run(&transaction)?;
            transaction.commit().map(|()| value)
        })
    }

    /// A transaction that outlives a killed process, and outlives a power cut once a later one does.
    fn unsynced_transaction<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.query(|db| db.execute_batch("PRAGMA synchronous = NORMAL"))?;
        let value = self.transaction(run);
        self.query(|db| db.execute_batch("PRAGMA synchronous = FULL"))?;
        value
    }
}

#[derive(Clone, Debug)]
pub struct Operation {
    /// Counts from 1 within this project.
    pub number: u64,
    pub time: Timestamp,
    pub kind: Kind,
    /// What was asked for, such as `checkpoint`. Never a user's text.
    pub action: String,
    /// The operation that an undo or a restore names.
    pub target: Option<u64>,
    pub state: State,
    /// The other worktree whose files it changed, by Git's name for it. The main checkout's is empty.
    pub elsewhere: Option<String>,
    pub changes: Vec<Change>,
}

impl Operation {
    /// That worktree, for a message.
    pub fn place(&self) -> Option<String> {
        self.elsewhere.as_deref().map(|name| match name.split_once(paths::GONE) {
            Some((name, _)) => format!("the removed worktree `{name}`"),
            None if name.is_empty() => "the main checkout".to_owned(),
            None => format!("the worktree `{name}`"),
        })
    }
}

macro_rules! stored_as_text {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl ToSql for $name {
            fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
                self.as_str().to_sql(assign)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                match value.as_str()? {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(FromSqlError::InvalidType),
                }
            }
        }
    };
}

stored_as_text! {
    Kind {
        Write = "write",
        /// A hand edit, a checkout, a pull, or a write that could not reach the journal.
        External = "external",
        /// A write that set files back to their defaults.
        Reset = "reset",
        Undo = "undo",
        Restore = "restore",
        Purge = "purge",
    }
}

stored_as_text! {
    State {
        Pending = "pending",
        Applied = "applied",
        /// Stopped by a crash, and a file changed before the write could be completed.
        Interrupted = "interrupted",
        /// Given up before any file changed. Replay skips it.
        Dropped = "dropped",
    }
}
