//! The one exception to "append-only": taking out what the user asks to purge.

use rusqlite::params;

use super::query::{CHANGE_COLUMNS, read_change};
use super::{Journal, memos};
use crate::document::Change;
use crate::error::{Error, Result};
use crate::json::Rewrite;

/// What becomes of one journaled change.
pub(crate) enum Verdict {
    Keep,
    Rewrite(Change),
    Delete,
}

/// What becomes of the memos.
pub(crate) enum MemoVerdict<'a> {
    DeleteRecord(&'a str),
    Rewrite(Rewrite<'a>),
}

impl Journal {
    /// Passes every change through `judge`, and leaves no trace of the old rows in the file or its log.
    ///
    /// `judge` is also told whether the change is this project's, in any worktree. The changes of the purge's `own`
    /// operation go too, since the rewritten past leads to the same files. Returns how many other rows changed.
    pub(crate) fn erase(
        &self,
        own: Option<u64>,
        memos: MemoVerdict<'_>,
        mut judge: impl FnMut(Change, bool) -> Verdict,
    ) -> Result<usize> {
        self.query(|db| db.execute_batch("PRAGMA secure_delete = ON"))?;
        let erased = self.transaction(|db| {
            for table in ["changes", "writes"] {
                let sql = format!("DELETE FROM {table} WHERE history = ? AND operation = ?");
                db.execute(&sql, params![self.history, own.map(u64::cast_signed)])?;
            }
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
                let new_path = match verdict {
                    Verdict::Rewrite(change) => {
                        let sql = "UPDATE changes SET path = ?, record = ?, before = ?, after = ? WHERE id = ?";
                        db.execute(sql, params![change.path, change.id, change.before(), change.after(), id])?;
                        Some(&change.path)
                    }
                    _ => {
                        db.execute("DELETE FROM changes WHERE id = ?", [id])?;
                        // The name of a record's own file holds its words.
                        Some(path).filter(|path| !path.contains('/'))
                    }
                };
                if new_path != Some(path) {
                    for table in ["seen", "writes"] {
                        db.execute(
                            &format!("DELETE FROM {table} WHERE history = ? AND path = ?"),
                            params![history, path],
                        )?;
                    }
                }
                // Another worktree's file may still hold the record, and must be compared afresh.
                if let Some(path) = new_path {
                    db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, '', NULL)", params![history, path])?;
                }
            }
            Ok(verdicts.len()
                + match memos {
                    MemoVerdict::DeleteRecord(id) => memos::erase_record(db, id)?,
                    MemoVerdict::Rewrite(rewrite) => memos::rewrite(db, rewrite)?,
                })
        })?;
        self.query(|db| db.execute_batch("VACUUM"))?;
        let busy: bool = self.query(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)))?;
        if busy { Err(Error::PurgeIncomplete) } else { Ok(erased) }
    }
}
