//! The one exception to "append-only": taking out what the user asks to purge.

use forge_base::json::Rewrite;
use jiff::Timestamp;
use rusqlite::{Connection, ffi, params};

use super::query::{CHANGE_COLUMNS, read_change};
use super::{Journal, Kind, NewOperation, State, memos, paths};
use crate::document::Change;
use crate::error::Result;
use crate::scope::Scope;

/// What becomes of one journaled change.
pub(crate) enum Verdict {
    Keep,
    Rewrite(Change),
    Delete,
}

pub(crate) struct Erasure<'a> {
    /// The records whose memos go.
    pub(crate) ids: &'a [String],
    /// For the texts of the memos that stay.
    pub(crate) rewrite: Rewrite<'a>,
    /// When to say that the purge happened. It has no changes of its own: the rewritten past leads to the new files.
    pub(crate) logged_at: Option<Timestamp>,
}

/// Writes a database afresh and empties its log, so that neither holds a trace of rows that were changed or deleted.
pub fn compact(db: &Connection) -> rusqlite::Result<()> {
    let empty_log = || match db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        true => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None)),
        false => Ok(()),
    };
    empty_log()?;
    let rebuilt = db.execute_batch("VACUUM");
    // After a failure too, or a half-written log would keep the disk full.
    rebuilt.and(empty_log())
}

impl Journal {
    pub(crate) fn compact(&self) -> Result<()> {
        self.query(compact)
    }

    /// Every version of a record of a JSON file, in any of the project's worktrees.
    pub(crate) fn versions_of(&self, id: &str) -> Result<Vec<String>> {
        let sql =
            "SELECT DISTINCT after FROM changes WHERE history = ? AND record = ? AND list != '' AND after NOT NULL";
        self.rows(sql, params![self.history, id], |row| row.get(0))
    }

    /// Passes every change through `judge`, in one transaction, and returns how many rows changed.
    ///
    /// `judge` is also told whether the change is this project's, in any worktree.
    pub(crate) fn erase(&self, erasure: &Erasure<'_>, mut judge: impl FnMut(Change, bool) -> Verdict) -> Result<usize> {
        self.query(|db| db.execute_batch("PRAGMA secure_delete = ON"))?;
        self.transaction(|db| {
            let sql = format!("SELECT {CHANGE_COLUMNS}, id, history, history = ? FROM changes");
            let mut verdicts = Vec::new();
            let mut statement = db.prepare(&sql)?;
            let mut rows = statement.query([self.history])?;
            while let Some(row) = rows.next()? {
                let place: (i64, i64, String) = (row.get(8)?, row.get(9)?, row.get(0)?);
                let (worktree, path) = paths::split(&place.2);
                let stored = |path: String| worktree.map(|name| paths::in_worktree(name, &path)).unwrap_or(path);
                match judge(Change { path: path.to_owned(), ..read_change(row)? }, row.get(10)?) {
                    Verdict::Keep => {}
                    Verdict::Rewrite(change) => {
                        let change = Change { path: stored(change.path), ..change };
                        verdicts.push((place, Verdict::Rewrite(change)));
                    }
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
                        Some(path).filter(|path| !paths::split(path).1.contains('/'))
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
                // The file is about to change, and must be compared afresh.
                if let Some(path) = new_path {
                    db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, '', NULL)", params![history, path])?;
                }
            }
            // These are seen without being journaled, and a file's name has its record's words.
            db.execute("DELETE FROM seen WHERE path GLOB ? || '/*'", [Scope::Everywhere.folder()])?;
            if let Some(time) = erasure.logged_at {
                let kind = Kind::Purge;
                let action = "purge";
                let entry = NewOperation { time, kind, action, target: None, writes: &[], changes: &[], memos: &[] };
                self.insert(db, &entry, State::Applied, &[])?;
            }
            let deleted: usize = erasure.ids.iter().map(|id| memos::erase_record(db, id)).sum::<Result<_, _>>()?;
            Ok(verdicts.len() + deleted + memos::rewrite(db, erasure.rewrite)?)
        })
    }
}
