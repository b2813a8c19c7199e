//! Adding to the journal.

use forge_base::{json, secrets};
use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::{Journal, Kind, State, paths};
use crate::document::{Change, Version};
use crate::error::Result;
use crate::journal::NewMemo;
use crate::snapshot::Seen;
use crate::staging::FileWrite;

/// An operation on its way into the journal.
pub(crate) struct NewOperation<'a> {
    pub(crate) time: Timestamp,
    pub(crate) kind: Kind,
    pub(crate) action: &'a str,
    pub(crate) target: Option<u64>,
    pub(crate) writes: &'a [FileWrite],
    pub(crate) changes: &'a [Change],
    pub(crate) memos: &'a [NewMemo],
}

impl Journal {
    /// Commits an operation as pending. From here on it will be completed, by this process or the next.
    pub(crate) fn begin(&self, entry: &NewOperation<'_>) -> Result<u64> {
        self.transaction(|db| self.insert(db, entry, State::Pending, &[]))
    }

    /// Settles a pending operation.
    pub(crate) fn finish(&self, number: u64, state: State) -> Result<()> {
        let writes = self.writes(number)?;
        let number = number.cast_signed();
        // Losing this commit to a power cut costs nothing: recovery would reach the same result.
        self.unsynced_transaction(|db| {
            db.execute(
                "UPDATE operations SET state = ? WHERE history = ? AND number = ?",
                params![state, self.history, number],
            )?;
            match state {
                State::Applied => {
                    // Another worktree's offer stands until a write there.
                    let sql =
                        "DELETE FROM offers WHERE history = ?1 AND shown AND (SELECT worktree IS NULL OR worktree = ?2
                                   OR instr(worktree, ?3) FROM operations WHERE history = ?1 AND number = operation)";
                    db.execute(sql, params![self.history, self.project.scope().0, paths::GONE.to_string()])?;
                }
                State::Interrupted => self.offer(db, number)?,
                State::Pending | State::Dropped => return Ok(()),
            }
            writes.iter().try_for_each(|write| {
                // After an interruption no hash is known, so the next scan compares the records.
                let hash = if state == State::Applied { write.after.clone() } else { Some(String::new()) };
                self.set_seen(db, &write.path, hash.map(|hash| Seen { hash, stamp: None }).as_ref())
            })
        })
    }

    /// Records what a scan found: the outside changes, if any, and the files' present hashes.
    pub(crate) fn take_in(
        &self,
        entry: &NewOperation<'_>,
        lost: &[bool],
        seen: &[(String, Option<Seen>)],
    ) -> Result<()> {
        // After a power cut the next scan finds the same.
        self.unsynced_transaction(|db| {
            if entry.changes.is_empty() {
                self.insert_memos(db, entry.memos, entry.time, None)?;
            } else {
                let number = self.insert(db, entry, State::Applied, lost)?;
                if lost.contains(&true) {
                    self.offer(db, number.cast_signed())?;
                }
            }
            seen.iter().try_for_each(|(path, seen)| self.set_seen(db, &self.project.stored_path(path), seen.as_ref()))
        })
    }

    pub(crate) fn mark_offer_shown(&self, number: u64) -> Result<()> {
        let sql = "UPDATE offers SET shown = 1 WHERE history = ? AND operation = ? AND NOT shown";
        self.query(|db| db.execute(sql, [self.history, number.cast_signed()]).map(drop))
    }

    pub(crate) fn withdraw_offer(&self, number: u64) -> Result<()> {
        let sql = "DELETE FROM offers WHERE history = ? AND operation = ?";
        self.query(|db| db.execute(sql, [self.history, number.cast_signed()]).map(drop))
    }

    pub(super) fn offer(&self, db: &Connection, number: i64) -> rusqlite::Result<()> {
        db.execute("INSERT OR IGNORE INTO offers (history, operation) VALUES (?, ?)", [self.history, number]).map(drop)
    }

    pub(super) fn insert(
        &self,
        db: &Connection,
        entry: &NewOperation<'_>,
        state: State,
        lost: &[bool],
    ) -> rusqlite::Result<u64> {
        let sql = "SELECT ifnull(max(number), 0) + 1 FROM operations WHERE history = ?";
        let number: i64 = db.query_row(sql, [self.history], |row| row.get(0))?;
        let time = entry.time.as_millisecond();
        let target = entry.target.map(u64::cast_signed);
        let worktree = entry.changes.iter().find_map(|change| self.project.worktree_of(&change.path));
        db.execute(
            "INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![self.history, number, time, entry.kind, entry.action, target, state, worktree],
        )?;
        let mut insert = db.prepare("INSERT INTO writes VALUES (?, ?, ?, ?, ?)")?;
        for write in entry.writes {
            insert.execute(params![
                self.history,
                number,
                self.project.stored_path(&write.path),
                write.before,
                write.after
            ])?;
        }
        let mut insert = db.prepare("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let columns = |version: Option<Version>| version.map(|v| (json::minify(&v.body), v.index as i64)).unzip();
        for (at, change) in entry.changes.iter().enumerate() {
            // The version being replaced may be someone's hand edit, with a secret in it.
            let mut change = change.clone();
            change.rewrite(&secrets::redact_field);
            let Change { path, list, id, before, after, moved } = change;
            let ((before, before_index), (after, after_index)) = (columns(before), columns(after));
            let lost = lost.get(at) == Some(&true);
            insert.execute(params![
                self.history,
                number,
                self.project.stored_path(&path),
                list,
                id,
                before,
                before_index,
                after,
                after_index,
                moved,
                lost
            ])?;
        }
        self.insert_memos(db, entry.memos, entry.time, Some(number))?;
        Ok(number.cast_unsigned())
    }

    /// `path` is as stored.
    fn set_seen(&self, db: &Connection, path: &str, seen: Option<&Seen>) -> rusqlite::Result<()> {
        match seen {
            Some(Seen { hash, stamp }) => db
                .prepare_cached("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)")?
                .execute(params![self.history, path, hash, stamp]),
            None => db.execute("DELETE FROM seen WHERE history = ? AND path = ?", params![self.history, path]),
        }
        .map(drop)
    }
}
