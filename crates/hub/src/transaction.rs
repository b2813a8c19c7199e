//! One state of the store. The other modules add their queries to it.

use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Row, ToSql, TransactionBehavior};

use crate::error::Result;

pub(crate) type Parameters<'a> = &'a [&'a dyn ToSql];
pub(crate) type FromRow<T> = fn(&Row<'_>) -> rusqlite::Result<T>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// It is rolled back unless it was committed.
pub struct Transaction<'a> {
    pub(crate) db: rusqlite::Transaction<'a>,
    pub(crate) time: Timestamp,
    /// The time as it is stored.
    pub(crate) now: String,
}

impl<'a> Transaction<'a> {
    pub(crate) fn begin(db: &'a Connection, behavior: TransactionBehavior) -> Result<Self> {
        let db = rusqlite::Transaction::new_unchecked(db, behavior)?;
        let time = Timestamp::now();
        Ok(Self { db, time, now: forge_base::time::format(time) })
    }

    pub(crate) fn commit(self) -> Result<()> {
        Ok(self.db.commit()?)
    }

    pub(crate) fn execute(&self, sql: &str, parameters: Parameters<'_>) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }

    pub(crate) fn value<T: FromSql>(&self, sql: &str, parameters: Parameters<'_>) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(parameters, |row| row.get(0))?)
    }

    /// How many rows `sql` gives.
    pub(crate) fn count(&self, sql: &str, parameters: Parameters<'_>) -> Result<usize> {
        self.value::<u32>(&format!("SELECT count(*) FROM ({sql})"), parameters).map(|count| count as usize)
    }

    pub(crate) fn row<T>(&self, sql: &str, parameters: Parameters<'_>, read: FromRow<T>) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(parameters, read).optional()?)
    }

    pub(crate) fn rows<T>(&self, sql: &str, parameters: Parameters<'_>, read: FromRow<T>) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }
}
