//! The one exception to "append-only": taking out what the user asks to purge.

use rusqlite::params;

use super::Journal;
use super::query::{CHANGE_COLUMNS, read_change};
use crate::document::Change;
use crate::error::{Error, Result};

/// What becomes of one journaled change.
pub(crate) enum Verdict {
    Keep,
    Rewrite(Change),
    Delete,
}

impl Journal {
    /// Passes every change through `judge`, and leaves no trace of the old rows in the file or its log.
    ///
    /// `judge` is also told whether the change is this project's, in any worktree. Returns how many rows changed.
    pub(crate) fn erase(&self, mut judge: impl FnMut(Change, bool) -> Verdict) -> Result<usize> {
        self.query(|db| db.execute_batch("PRAGMA secure_delete = ON"))?;
        let erased = self.transaction(|db| {
            let sql = format!(
                "SELECT {CHANGE_COLUMNS}, changes.id, history, folder = (SELECT folder FROM histories WHERE id = ?)
                 FROM changes JOIN histories ON histories.id = history"
            );
            let mut verdicts = Vec::new();
            let mut statement = db.prepare(&sql)?;
            let mut rows = statement.query([self.history])?;
            while let Some(row) = rows.next()? {
                let place: (i64, i64, String) = (row.get(8)?, row.get(9)?, row.get(0)?);
                match judge(read_change(row)?, row.get(10)?) {
                    Verdict::Keep => {}
                    verdict => verdicts.push((place, verdict)),
                }
            }
            for ((id, history, path), verdict) in &verdicts {
                match verdict {
                    Verdict::Rewrite(change) => db.execute(
                        "UPDATE changes SET record = ?, before = ?, after = ? WHERE id = ?",
                        params![change.id, change.before(), change.after(), id],
                    )?,
                    _ => db.execute("DELETE FROM changes WHERE id = ?", [id])?,
                };
                // Another worktree's file may still hold the record, and must be compared afresh.
                db.execute(
                    "UPDATE seen SET hash = '', stamp = NULL WHERE history = ? AND path = ?",
                    params![history, path],
                )?;
            }
            Ok(verdicts.len())
        })?;
        self.query(|db| db.execute_batch("VACUUM"))?;
        let busy: bool = self.query(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)))?;
        if busy { Err(Error::PurgeIncomplete) } else { Ok(erased) }
    }
}
