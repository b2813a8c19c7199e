//! Taking purged words out of notes, questions, answers and descriptions.

use forge_base::json;
use forge_store::{Purge, compact};

use crate::error::{Error, Result};
use crate::store::Hub;
use crate::transaction::{Access, Transaction};

/// Each table with the rows that concern the workspace `?1`, its columns of text, and its columns of JSON.
const TABLES: [(&str, &str, &[&str], &[&str]); 3] = [
    ("workspaces", "name = ?1", &["description"], &["tech_stack", "metadata"]),
    ("notes", CONCERNS, &["tag", "content"], &[]),
    ("tasks", CONCERNS, &["question", "response"], &[]),
];
const CONCERNS: &str = "origin ->> 'project' = ?1 OR workspace IN (SELECT id FROM workspaces WHERE name = ?1)";

impl Hub {
    /// Purges the store, or only what concerns one `workspace`, if and when `project` has purged its own files.
    ///
    /// An error means that neither has changed. What the hub's part came to after that is the second value.
    pub fn purge<T, E: From<Error>>(
        &self,
        target: Purge<'_>,
        workspace: Option<&str>,
        project: impl FnOnce() -> Result<T, E>,
    ) -> Result<(T, Result<usize>), E> {
        let compact = || compact(&self.db).map_err(|error| Error::from(error).at(&self.path));
        // On trial: a full disk or a reader that stays must show while nothing has changed.
        self.db.execute_batch("PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF").map_err(Error::from)?;
        compact()?;
        let transaction = self.begin(Access::Write)?;
        let count = transaction.scrub(target, workspace)?;
        let value = project()?;
        let committed = transaction.commit().map_err(|error| error.at(&self.path));
        Ok((value, committed.and_then(|()| if count > 0 { compact() } else { Ok(()) }).map(|()| count)))
    }
}

impl Transaction<'_> {
    fn scrub(&self, target: Purge<'_>, workspace: Option<&str>) -> Result<usize> {
        let mut count = 0;
        for (table, concerns, texts, json_texts) in TABLES {
            for column in texts.iter().chain(json_texts) {
                let sql = format!(
                    "SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL AND (?1 IS NULL OR {concerns})"
                );
                for (id, old) in self.rows::<(i64, String)>(&sql, &[&workspace], |row| row.try_into())? {
                    let new = match json_texts.contains(column) {
                        true => json::rewrite_strings(&old, &|_, text| target.scrub(text)).map(|new| new.to_string()),
                        false => target.scrub(&old),
                    };
                    if let Some(new) = new {
                        self.execute(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), &[&new, &id])?;
                        count += 1;
                    }
                }
            }
        }
        Ok(count)
    }
}
