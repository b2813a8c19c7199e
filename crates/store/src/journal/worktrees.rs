//! The linked worktrees that a history has files of.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::params;

use super::query::{CHANGE_COLUMNS, REMOVAL, read_change};
use super::{Journal, Kind, NewOperation, State, paths};
use crate::document::Change;
use crate::error::Result;

impl Journal {
    /// Each name, and whether that worktree has been examined.
    pub(crate) fn worktrees(&self) -> Result<BTreeMap<String, bool>> {
        self.rows("SELECT name, examined FROM worktrees WHERE history = ?", [self.history], |row| row.try_into())
    }

    pub(crate) fn mark_examined(&self, name: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO worktrees VALUES (?, ?, 1)";
        self.unsynced_transaction(|db| db.execute(sql, params![self.history, name]).map(drop))
    }

    /// The changes that Forge itself made to a worktree's own files, oldest first and with their paths as stored.
    pub(crate) fn written_in(&self, name: &str) -> Result<Vec<Change>> {
        let sql = format!(
            "SELECT {CHANGE_COLUMNS} FROM operations CROSS JOIN changes
                 ON changes.history = operations.history AND operation = number
             WHERE operations.history = ? AND worktree = ? AND kind != 'external' AND state != 'dropped'
             AND path GLOB '@*' ORDER BY id"
        );
        self.rows(&sql, params![self.history, name], read_change)
    }

    /// Frees the name of a worktree that is gone, and offers to restore what the `lost` changes take away.
    pub(crate) fn retire(&self, name: &str, lost: &[Change], time: Timestamp) -> Result<()> {
        let newest = self.newest()?.map_or(0, |operation| operation.number);
        let gone = format!("{name}{}{newest}", paths::GONE);
        self.transaction(|db| {
            if !lost.is_empty() {
                let kind = Kind::External;
                let action = REMOVAL;
                let entry = NewOperation { time, kind, action, target: None, writes: &[], changes: lost, memos: &[] };
                let number = self.insert(db, &entry, State::Applied, &vec![true; lost.len()])?;
                self.offer(db, number.cast_signed())?;
            }
            let own = "history = ?1 AND path >= '@' || ?2 || '/' AND path < '@' || ?2 || '0'";
            let renamed = "path = '@' || ?3 || substr(path, length(?2) + 2)";
            for sql in [
                format!("UPDATE changes SET {renamed} WHERE {own}"),
                format!("UPDATE writes SET {renamed} WHERE {own}"),
                "UPDATE operations SET worktree = ?3 WHERE history = ?1 AND worktree = ?2".to_owned(),
            ] {
                db.execute(&sql, params![self.history, name, gone])?;
            }
            db.execute(&format!("DELETE FROM seen WHERE {own}"), params![self.history, name])?;
            db.execute("DELETE FROM worktrees WHERE history = ? AND name = ?", params![self.history, name]).map(drop)
        })
    }
}
