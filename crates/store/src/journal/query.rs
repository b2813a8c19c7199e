//! Reading the journal.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Params, Row, params};
use serde::de::IgnoredAny;

use super::{Journal, Operation, Seen};
use crate::document::{Change, Document, Version};
use crate::error::{Error, Result};
use crate::staging::FileWrite;

pub(super) const CHANGE_COLUMNS: &str = "path, list, record, before, before_index, after, after_index, moved";

/// Stands for "the newest operation" where a number bounds a query.
const NEWEST: i64 = i64::MAX;

impl Journal {
    pub(super) fn rows<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        self.query(|db| db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

    pub(crate) fn seen(&self) -> Result<HashMap<String, Seen>> {
        let rows = self.rows("SELECT path, hash, stamp FROM seen WHERE history = ?", [self.history], |row| {
            Ok((row.get(0)?, Seen { hash: row.get(1)?, stamp: row.get(2)? }))
        });
        // Knowing the count first saves growing the map.
        rows.map(|rows: Vec<_>| rows.into_iter().collect())
    }

    /// Up to `limit` operations before `number`, newest first and without their changes.
    pub(crate) fn operations_before(&self, number: Option<u64>, limit: usize) -> Result<Vec<Operation>> {
        let sql = "SELECT number, time, kind, action, target, state FROM operations
                   WHERE history = ? AND number < ? ORDER BY number DESC LIMIT ?";
        self.rows(sql, [self.history, bound(number), limit.try_into().unwrap_or(NEWEST)], |row| {
            Ok(Operation {
                number: row.get::<_, i64>(0)?.cast_unsigned(),
                time: Timestamp::from_millisecond(row.get(1)?).unwrap_or_default(),
                kind: row.get(2)?,
                action: row.get(3)?,
                target: row.get::<_, Option<i64>>(4)?.map(i64::cast_unsigned),
                state: row.get(5)?,
                changes: Vec::new(),
            })
        })
    }

    pub(crate) fn newest(&self) -> Result<Option<Operation>> {
        Ok(self.operations_before(None, 1)?.pop())
    }

    pub(crate) fn operation(&self, number: u64) -> Result<Operation> {
        let found = self.operations_before(Some(number.saturating_add(1)), 1)?.pop();
        let operation = found.filter(|found| found.number == number).ok_or(Error::UnknownOperation(number))?;
        Ok(Operation { changes: self.changes(number, false)?, ..operation })
    }

    pub(crate) fn changes(&self, number: u64, only_lost: bool) -> Result<Vec<Change>> {
        let sql = format!(
            "SELECT {CHANGE_COLUMNS} FROM changes WHERE history = ? AND operation = ? AND lost >= ? ORDER BY id"
        );
        self.rows(&sql, params![self.history, bound(Some(number)), only_lost], read_change)
    }

    pub(crate) fn writes(&self, number: u64) -> Result<Vec<FileWrite>> {
        let sql = "SELECT path, before, after FROM writes WHERE history = ? AND operation = ?";
        self.rows(sql, [self.history, bound(Some(number))], |row| {
            Ok(FileWrite { path: row.get(0)?, before: row.get(1)?, after: row.get(2)? })
        })
    }

    /// The operations that changed a record whose id starts with `prefix`, newest first.
    pub(crate) fn operations_on(&self, prefix: &str) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT operation FROM changes WHERE history = ?1 AND substr(record, 1, length(?2)) = ?2
                   ORDER BY operation DESC";
        self.rows(sql, params![self.history, prefix], |row| row.get(0).map(i64::cast_unsigned))
    }

    /// Every id, past or present, that starts with `prefix`. The top-level keys of a JSON file are not ids.
    pub(crate) fn ids_from(&self, prefix: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT record FROM changes
                   WHERE history IN (SELECT id FROM histories WHERE folder = (SELECT folder FROM histories WHERE id = ?1))
                   AND substr(record, 1, length(?2)) = ?2
                   AND (list != '' OR instr(path, '/'))";
        self.rows(sql, params![self.history, prefix], |row| row.get(0))
    }

    /// The operations that changed a file in a record folder, newest first.
    pub(crate) fn operations_on_record_files(&self, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT operation FROM changes WHERE history = ? AND instr(path, '/')
                   ORDER BY operation DESC LIMIT ?";
        self.rows(sql, [self.history, limit.try_into().unwrap_or(NEWEST)], |row| row.get(0).map(i64::cast_unsigned))
    }

    pub(crate) fn newest_at(&self, time: Timestamp) -> Result<Option<u64>> {
        let sql = "SELECT max(number) FROM operations WHERE history = ? AND time <= ?";
        let number: Option<i64> =
            self.query(|db| db.query_row(sql, [self.history, time.as_millisecond()], |row| row.get(0)))?;
        Ok(number.map(i64::cast_unsigned))
    }

    pub(crate) fn offers(&self) -> Result<Vec<u64>> {
        let sql = "SELECT operation FROM offers WHERE history = ? ORDER BY operation DESC";
        self.rows(sql, [self.history], |row| row.get(0).map(i64::cast_unsigned))
    }

    /// Every version that the records of a file have had replaced.
    pub(crate) fn replaced_versions(&self, path: &str) -> Result<Vec<Change>> {
        let sql = format!("SELECT {CHANGE_COLUMNS} FROM changes WHERE history = ? AND path = ? AND before NOT NULL");
        self.rows(&sql, params![self.history, path], read_change)
    }

    /// One file as it was after operation `number`, or after the newest.
    pub(crate) fn replay(&self, path: &str, number: Option<u64>) -> Result<Document> {
        let sql = format!(
            "SELECT {CHANGE_COLUMNS}, operation FROM changes
             CROSS JOIN operations ON operations.history = changes.history AND number = operation
             WHERE changes.history = ? AND path = ? AND +operation <= ? AND state != 'dropped' ORDER BY id"
        );
        self.query(|db| {
            let mut statement = db.prepare_cached(&sql)?;
            let mut rows = statement.query(params![self.history, path, bound(number)])?;
            let (mut document, mut batch, mut current) = (Document::default(), Vec::new(), 0_i64);
            while let Some(row) = rows.next()? {
                if std::mem::replace(&mut current, row.get(8)?) != current {
                    document.apply(&std::mem::take(&mut batch));
                }
                batch.push(read_change(row)?);
            }
            document.apply(&batch);
            Ok(document)
        })
    }

    /// Every file as it was after operation `number`.
    pub(crate) fn replay_all(&self, number: u64) -> Result<BTreeMap<String, Document>> {
        let paths: Vec<String> =
            self.rows("SELECT DISTINCT path FROM changes WHERE history = ?", [self.history], |row| row.get(0))?;
        paths.into_iter().map(|path| self.replay(&path, Some(number)).map(|document| (path, document))).collect()
    }
}

fn bound(number: Option<u64>) -> i64 {
    number.and_then(|number| number.try_into().ok()).unwrap_or(NEWEST)
}

pub(super) fn read_change(row: &Row<'_>) -> rusqlite::Result<Change> {
    let version = |column: usize| -> rusqlite::Result<Option<Version>> {
        let (body, index): (Option<String>, Option<u32>) = (row.get(column)?, row.get(column + 1)?);
        // An undo would copy a damaged body into its file.
        if let Some(Err(error)) = body.as_deref().map(serde_json::from_str::<IgnoredAny>) {
            return Err(rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()));
        }
        Ok(body.zip(index).map(|(body, index)| Version { index: index as usize, body: body.into() }))
    };
    Ok(Change {
        path: row.get(0)?,
        list: row.get(1)?,
        id: row.get(2)?,
        before: version(3)?,
        after: version(5)?,
        moved: row.get(7)?,
    })
}
