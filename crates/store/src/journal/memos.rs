//! The table of memos.

use forge_base::{json, secrets};
use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::Journal;
use crate::error::Result;
use crate::journal::{Memo, NewMemo, Selection};

const DAY: i64 = 24 * 3600 * 1000;
const DAYS_KEPT: i64 = 5;

/// Whether the memo's operation was undone, by an undo that still stands.
const UNDONE: &str = "EXISTS (SELECT 1 FROM operations u INDEXED BY undos
    WHERE u.history = m.history AND u.kind = 'undo' AND u.target = m.operation AND u.state != 'dropped'
    AND NOT EXISTS (SELECT 1 FROM operations r INDEXED BY undos
        WHERE r.history = u.history AND r.kind = 'undo' AND r.target = u.number AND r.state != 'dropped'))";

impl Journal {
    /// Adds memos that come with no change to a file.
    pub(crate) fn add_memos(&self, memos: &[NewMemo], time: Timestamp, synced: bool) -> Result<()> {
        let insert = |db: &Connection| self.insert_memos(db, memos, time, None);
        self.unless_damaged(if synced { self.transaction(insert) } else { self.unsynced_transaction(insert) })
    }

    pub(super) fn insert_memos(
        &self,
        db: &Connection,
        memos: &[NewMemo],
        time: Timestamp,
        operation: Option<i64>,
    ) -> rusqlite::Result<()> {
        if memos.is_empty() {
            return Ok(());
        }
        let now = time.as_millisecond();
        let days = days_of_use(db, now)?;
        // A clock that is behind must not make a memo that has expired already.
        let start = now.max(days[days.len() / 2]);
        for memo in memos {
            let body = json::rewrite_strings(&memo.body, &secrets::redact_field);
            let expires = memo.lifetime.map(|lifetime| start.saturating_add(lifetime.as_millis() as i64));
            db.prepare_cached("INSERT INTO memos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
                self.history,
                operation,
                memo.time.map_or(now, Timestamp::as_millisecond),
                memo.kind,
                memo.key,
                memo.parent,
                expires,
                &**body.as_ref().unwrap_or(&memo.body)
            ])?;
            if let (Some(parent), None) = (&memo.parent, expires) {
                db.prepare_cached("UPDATE memos SET expires = NULL WHERE key = ?")?.execute([parent])?;
            }
        }
        // Nor must one that is ahead delete any. Those that wait for the other days to agree are hidden meanwhile.
        db.prepare_cached("DELETE FROM memos WHERE expires < ?")?.execute([days[0]]).map(drop)
    }

    /// Newest first, without those that have expired or came with an operation that was given up.
    pub(crate) fn memos(&self, selection: &Selection<'_>, now: Timestamp) -> Result<Vec<Memo>> {
        let (index, key) =
            if selection.key.is_some() { ("memos_by_key", "key = ?3") } else { ("memos_by_kind", "?3 IS NULL") };
        let sql = format!(
            "SELECT key, parent, m.time, operation, {UNDONE}, body FROM memos m INDEXED BY {index}
             LEFT JOIN operations o ON o.history = m.history AND number = operation
             WHERE m.history = ?1 AND m.kind = ?2 AND {key} AND ifnull(expires >= ?4, 1) AND state IS NOT 'dropped'
             ORDER BY id DESC LIMIT ?5"
        );
        let limit = i64::try_from(selection.limit).unwrap_or(i64::MAX);
        self.rows(&sql, params![self.history, selection.kind, selection.key, now.as_millisecond(), limit], |row| {
            Ok(Memo {
                key: row.get(0)?,
                parent: row.get(1)?,
                time: Timestamp::from_millisecond(row.get(2)?).unwrap_or_default(),
                operation: row.get::<_, Option<i64>>(3)?.map(i64::cast_unsigned),
                undone: row.get(4)?,
                body: row.get(5)?,
            })
        })
    }

    pub(crate) fn memo_keys_from(&self, prefix: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT key FROM memos WHERE history = ?1 AND substr(key, 1, length(?2)) = ?2";
        self.rows(sql, params![self.history, prefix], |row| row.get(0))
    }
}

/// Notes today, and returns the start of each of the last days on which a memo was written, in rising order.
fn days_of_use(db: &Connection, now: i64) -> rusqlite::Result<Vec<i64>> {
    if db.prepare_cached("INSERT OR IGNORE INTO days (day) VALUES (?)")?.execute([now - now.rem_euclid(DAY)])? > 0 {
        db.execute("DELETE FROM days WHERE id <= last_insert_rowid() - ?", [DAYS_KEPT])?;
    }
    db.prepare_cached("SELECT day FROM days ORDER BY day")?.query_map([], |row| row.get(0))?.collect()
}

/// Deletes the memos that name a record, and the ones that its own came from. Returns how many.
pub(super) fn erase_record(db: &Connection, id: &str) -> rusqlite::Result<usize> {
    let sources = "SELECT parent FROM memos WHERE key = ?1";
    db.execute(
        &format!("DELETE FROM memos WHERE key = ?1 OR key IN ({sources}) OR instr(body, '\"' || ?1 || '\"')"),
        [id],
    )
}

/// Rewrites the texts in every memo. Returns how many changed.
pub(super) fn rewrite(db: &Connection, rewrite: json::Rewrite<'_>) -> rusqlite::Result<usize> {
    let mut changed: Vec<(i64, json::Raw)> = Vec::new();
    let mut statement = db.prepare("SELECT id, body FROM memos")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if let Some(body) = json::rewrite_strings(&row.get::<_, String>(1)?, rewrite) {
            changed.push((row.get(0)?, body));
        }
    }
    for (id, body) in &changed {
        db.execute("UPDATE memos SET body = ? WHERE id = ?", params![&**body, id])?;
    }
    Ok(changed.len())
}
