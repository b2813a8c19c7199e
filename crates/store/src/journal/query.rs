//! Reading the journal.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Params, Row, params};
use serde::de::IgnoredAny;

use super::{Journal, Operation, paths};
use crate::document::{Change, Document, Version};
use crate::error::{Error, Result};
use crate::snapshot::Seen;
use crate::staging::FileWrite;

/// The action of an operation that takes away what a removed worktree held.
pub(super) const REMOVAL: &str = "worktree removed";
pub(super) const CHANGE_COLUMNS: &str = "path, list, record, before, before_index, after, after_index, moved";

const IN_RECORD_FOLDER: &str = "path GLOB iif(path GLOB '@*', '*/*/*', '*/*')";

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

    /// Of this checkout's files.
    pub(crate) fn seen(&self) -> Result<HashMap<String, Seen>> {
        let sql = "SELECT path, hash, stamp FROM seen WHERE history = ? AND path >= ? AND path < ?";
        let mut found = Vec::new();
        let own = self.project.scope().0;
        // Two ranges leave out the other worktrees' rows: `@` sorts before the letters, and `0` follows `/`.
        for (from, to) in [("A".to_owned(), "~".to_owned()), (format!("@{own}/"), format!("@{own}0"))] {
            let rows: Vec<_> = self.rows(sql, params![self.history, from, to], |row| {
                let Some(path) = self.project.own_path(row.get_ref(0)?.as_str()?) else { return Ok(None) };
                Ok(Some((path.to_owned(), Seen { hash: row.get(1)?, stamp: row.get(2)? })))
            })?;
            found.extend(rows.into_iter().flatten());
        }
        // Knowing the count first saves growing the map.
        Ok(found.into_iter().collect())
    }

    pub(crate) fn seen_of(&self, path: &str) -> Result<Option<Seen>> {
        let sql = "SELECT hash, stamp FROM seen WHERE history = ? AND path = ?";
        let read = |row: &Row<'_>| Ok(Seen { hash: row.get(0)?, stamp: row.get(1)? });
        Ok(self.rows::<_, Vec<_>>(sql, params![self.history, self.project.stored_path(path)], read)?.pop())
    }

    /// Up to `limit` operations before `number`, newest first and without their changes.
    pub(crate) fn operations_before(&self, number: Option<u64>, limit: usize) -> Result<Vec<Operation>> {
        self.operations_where("1", number, limit)
    }

    /// The same, less the checkouts, pulls and hand edits that other worktrees met.
    pub(crate) fn notable_operations_before(&self, number: Option<u64>, limit: usize) -> Result<Vec<Operation>> {
        self.operations_where("kind != 'external' OR worktree IS NULL OR worktree = ?4 OR action = ?5", number, limit)
    }

    /// The last operation on the files that Git carries in this checkout.
    pub(crate) fn newest_here(&self) -> Result<Option<Operation>> {
        Ok(self.operations_where("worktree = ?4", None, 1)?.pop())
    }

    /// For each operation that is undone, the undo, which is not undone itself.
    pub(crate) fn undone(&self) -> Result<HashMap<u64, u64>> {
        let sql = "SELECT number, target FROM operations INDEXED BY undos
                   WHERE history = ? AND kind = 'undo' AND state != 'dropped' ORDER BY number DESC";
        let undos: Vec<(i64, i64)> = self.rows(sql, [self.history], |row| row.try_into())?;
        let mut undone = HashMap::new();
        for (number, target) in undos {
            if !undone.contains_key(&number.cast_unsigned()) {
                undone.entry(target.cast_unsigned()).or_insert(number.cast_unsigned());
            }
        }
        Ok(undone)
    }

    pub(crate) fn pending(&self) -> Result<Vec<u64>> {
        let sql = "SELECT number FROM operations INDEXED BY pending WHERE history = ? AND state = 'pending'";
        self.rows(sql, [self.history], |row| row.get(0).map(i64::cast_unsigned))
    }

    /// In the condition, `?4` is this worktree and `?5` the action of a worktree's removal.
    fn operations_where(&self, condition: &str, number: Option<u64>, limit: usize) -> Result<Vec<Operation>> {
        let sql = format!(
            "SELECT number, time, kind, action, target, state, nullif(worktree, ?4), ?5 FROM operations
             WHERE history = ?1 AND number < ?2 AND ({condition}) ORDER BY number DESC LIMIT ?3"
        );
        let limit = limit.try_into().unwrap_or(NEWEST);
        self.rows(&sql, params![self.history, bound(number), limit, self.project.scope().0, REMOVAL], |row| {
            Ok(Operation {
                number: row.get::<_, i64>(0)?.cast_unsigned(),
                time: Timestamp::from_millisecond(row.get(1)?).unwrap_or_default(),
                kind: row.get(2)?,
                action: row.get(3)?,
                target: row.get::<_, Option<i64>>(4)?.map(i64::cast_unsigned),
                state: row.get(5)?,
                elsewhere: row.get(6)?,
                changes: Vec::new(),
            })
        })
    }

    pub(crate) fn newest(&self) -> Result<Option<Operation>> {
        Ok(self.operations_before(None, 1)?.pop())
    }

    /// Without its changes.
    pub(crate) fn heading(&self, number: u64) -> Result<Operation> {
        let found = self.operations_before(Some(number.saturating_add(1)), 1)?.pop();
        found.filter(|found| found.number == number).ok_or(Error::UnknownOperation(number))
    }

    pub(crate) fn operation(&self, number: u64) -> Result<Operation> {
        Ok(Operation { changes: self.changes(number, false)?, ..self.heading(number)? })
    }

    /// With their paths in the store, whichever worktree they were made in.
    pub(crate) fn changes(&self, number: u64, only_lost: bool) -> Result<Vec<Change>> {
        let changes = self.stored_changes(number, only_lost)?.into_iter();
        Ok(changes.map(|change| Change { path: paths::split(&change.path).1.to_owned(), ..change }).collect())
    }

    pub(crate) fn stored_changes(&self, number: u64, only_lost: bool) -> Result<Vec<Change>> {
        let sql = format!(
            "SELECT {CHANGE_COLUMNS} FROM changes WHERE history = ? AND operation = ? AND lost >= ? ORDER BY id"
        );
        self.rows(&sql, params![self.history, bound(Some(number)), only_lost], read_change)
    }

    /// With their paths as stored.
    pub(crate) fn writes(&self, number: u64) -> Result<Vec<FileWrite>> {
        let sql = "SELECT path, before, after FROM writes WHERE history = ? AND operation = ?";
        self.rows(sql, [self.history, bound(Some(number))], |row| {
            Ok(FileWrite { path: row.get(0)?, before: row.get(1)?, after: row.get(2)? })
        })
    }

    /// The operations that changed a record whose id starts with `prefix`, newest first.
    ///
    /// It also arrives in each other worktree that checks it out, which is left out.
    pub(crate) fn operations_on(&self, prefix: &str) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT operation FROM changes
                   CROSS JOIN operations ON operations.history = changes.history AND number = operation
                   WHERE changes.history = ?1 AND substr(record, 1, length(?2)) = ?2
                   AND (kind != 'external' OR ifnull(worktree, ?3) = ?3) ORDER BY operation DESC";
        self.rows(sql, params![self.history, prefix, self.project.scope().0], |row| row.get(0).map(i64::cast_unsigned))
    }

    /// Every id, past or present, that starts with `prefix`. The top-level keys of a JSON file are not ids.
    pub(crate) fn ids_from(&self, prefix: &str) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT record FROM changes WHERE history = ?1 AND substr(record, 1, length(?2)) = ?2
             AND (list != '' OR {IN_RECORD_FOLDER})"
        );
        self.rows(&sql, params![self.history, prefix], |row| row.get(0))
    }

    /// The operations that changed a file in a record folder, newest first.
    pub(crate) fn operations_on_record_files(&self, limit: usize) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT DISTINCT operation FROM changes
             CROSS JOIN operations ON operations.history = changes.history AND number = operation
             WHERE changes.history = ?1 AND {IN_RECORD_FOLDER} AND ifnull(worktree, ?2) = ?2 ORDER BY operation DESC LIMIT ?3"
        );
        let limit = limit.try_into().unwrap_or(NEWEST);
        self.rows(&sql, params![self.history, self.project.scope().0, limit], |row| row.get(0).map(i64::cast_unsigned))
    }

    pub(crate) fn newest_at(&self, time: Timestamp) -> Result<Option<u64>> {
        // A history that was appended has older times than the operations before it.
        let sql = "SELECT max(number) FROM operations WHERE history = ? AND time <= ? AND ifnull(worktree, ?3) = ?3";
        let parameters = params![self.history, time.as_millisecond(), self.project.scope().0];
        let number: Option<i64> = self.query(|db| db.query_row(sql, parameters, |row| row.get(0)))?;
        Ok(number.map(i64::cast_unsigned))
    }

    pub(crate) fn offers(&self) -> Result<Vec<u64>> {
        let sql = "SELECT operation FROM offers WHERE history = ? ORDER BY operation DESC";
        self.rows(sql, [self.history], |row| row.get(0).map(i64::cast_unsigned))
    }

    /// Every version that the records of a file have had replaced.
    pub(crate) fn replaced_versions(&self, path: &str) -> Result<Vec<Change>> {
        let sql = format!("SELECT {CHANGE_COLUMNS} FROM changes WHERE history = ? AND path = ? AND before NOT NULL");
        self.rows(&sql, params![self.history, self.project.stored_path(path)], read_change)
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
            let mut rows = statement.query(params![self.history, self.project.stored_path(path), bound(number)])?;
            let mut document = Document::default();
            let mut batch = Vec::new();
            let mut current = 0_i64;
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
        let own = paths.iter().filter_map(|stored| self.project.own_path(stored));
        own.map(|path| Ok((path.to_owned(), self.replay(path, Some(number))?))).collect()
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
