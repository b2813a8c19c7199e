//! Each workspace's feed of notes.

use forge_base::secrets::redacted;
use rusqlite::{Row, ToSql};
use serde::Serialize;

use crate::columns::{MAX_LABEL_BYTES, MAX_TEXT_BYTES, check_length, json_column, text_column, to_json};
use crate::error::Result;
use crate::origin::{Origin, Via};
use crate::page::{Item, Page};
use crate::transaction::Transaction;
use crate::workspaces::Workspace;

const SELECT: &str = "SELECT content, tag, sender, posted_at, origin FROM notes";
/// How many notes are shown with their workspace.
const RECENT: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub content: String,
    pub tag: String,
    pub from: String,
    pub timestamp: String,
    pub origin: Origin,
}

impl Item for Note {
    fn bytes(&self) -> usize {
        self.content.len() + self.tag.len() + self.from.len()
    }
}

pub struct NewNote<'a> {
    pub content: &'a str,
    /// By default `general`, or `broadcast` for a note to all.
    pub tag: Option<&'a str>,
    pub from: &'a str,
    pub origin: &'a Origin,
}

impl NewNote<'_> {
    fn check(&self) -> Result<()> {
        check_length("note", self.content, MAX_TEXT_BYTES)?;
        check_length("tag", self.tag.unwrap_or_default(), MAX_LABEL_BYTES)?;
        check_length("sender", self.from, MAX_LABEL_BYTES)
    }
}

#[derive(Default)]
pub struct NoteFilter<'a> {
    pub tag: Option<&'a str>,
    pub from: Option<&'a str>,
    /// A negative one leaves out that many of the oldest.
    pub limit: i64,
    pub offset: usize,
    pub with_cleared: bool,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Note> {
    Ok(Note {
        content: text_column(row, 0)?,
        tag: text_column(row, 1)?,
        from: text_column(row, 2)?,
        timestamp: row.get(3)?,
        origin: json_column(row, 4)?,
    })
}

impl Transaction<'_> {
    pub fn post(&self, workspace: &str, note: &NewNote<'_>) -> Result<()> {
        note.check()?;
        let id = self.add_note(self.recipient(workspace)?, note, &self.now)?;
        self.mark_note_unread(workspace, id)
    }

    /// Posts to every workspace but those excluded, and returns their names. The sender's own copy counts as read.
    pub fn broadcast(&self, note: &NewNote<'_>, exclude: &[&str]) -> Result<Vec<String>> {
        note.check()?;
        let note = &NewNote { tag: note.tag.or(Some("broadcast")), ..*note };
        let mut targets = self.all_workspaces()?;
        targets.retain(|workspace| !exclude.contains(&workspace.name.as_str()));
        for workspace in &targets {
            let id = self.add_note(workspace.id, note, &self.now)?;
            if workspace.name != note.origin.sender(note.from) {
                self.mark_note_unread(&workspace.name, id)?;
            }
        }
        Ok(targets.into_iter().map(|workspace| workspace.name).collect())
    }

    pub(crate) fn add_note(&self, workspace: i64, note: &NewNote<'_>, time: &str) -> Result<i64> {
        let [content, tag, from] = [note.content, note.tag.unwrap_or("general"), note.from].map(redacted);
        self.execute(
            "INSERT INTO notes (workspace, content, tag, sender, origin, posted_at) VALUES (?, ?, ?, ?, ?, ?)",
            &[&workspace, &content, &tag, &from, &to_json(note.origin), &time],
        )?;
        let id = self.db.last_insert_rowid();
        let sql =
            "UPDATE workspaces SET note_count = note_count + 1, updated_at = iif(?1, ?2, updated_at) WHERE id = ?3";
        self.execute(sql, &[&(note.origin.via != Via::Import), &time, &workspace]).map(|()| id)
    }

    fn mark_note_unread(&self, recipient: &str, id: i64) -> Result<()> {
        self.execute("INSERT INTO unread (recipient, is_note, item) VALUES (?, 1, ?)", &[&recipient, &id])
    }

    pub(crate) fn note(&self, id: i64) -> Result<Option<Note>> {
        self.row(&format!("{SELECT} WHERE id = ?"), &[&id], read)
    }

    /// Newest first.
    pub fn notes(&self, workspace: &Workspace, filter: &NoteFilter<'_>) -> Result<Page<Note>> {
        let after = if filter.with_cleared { 0 } else { workspace.cleared_through };
        let mut sql = format!("{SELECT} WHERE workspace = ? AND id > ?");
        let (tag, from) = (filter.tag.map(redacted), filter.from.map(redacted));
        let mut parameters: Vec<&dyn ToSql> = vec![&workspace.id, &after];
        for (condition, value) in [(" AND tag = ?", &tag), (" AND sender = ?", &from)] {
            if value.as_ref().is_some_and(|value| !value.is_empty()) {
                sql += condition;
                parameters.push(value);
            }
        }
        let mut limit = usize::try_from(filter.limit.unsigned_abs()).unwrap_or(usize::MAX);
        if filter.limit < 0 {
            limit = self.count(&sql, &parameters)?.saturating_sub(limit).saturating_sub(filter.offset);
        }
        self.page(&format!("{sql} ORDER BY id DESC"), &parameters, filter.offset, limit, read)
    }

    /// The end of a feed, oldest first.
    pub fn recent_notes(&self, workspace: &Workspace) -> Result<Page<Note>> {
        let sql = format!("{SELECT} WHERE workspace = ? AND id > ? ORDER BY id DESC LIMIT {RECENT}");
        let mut items = self.page(&sql, &[&workspace.id, &workspace.cleared_through], 0, RECENT, read)?.items;
        items.reverse();
        Ok(Page { left_out: (workspace.note_count as usize).saturating_sub(items.len()), items })
    }

    /// Empties a feed. Its notes stay in the store, as history.
    pub fn clear_notes(&self, name: &str) -> Result<()> {
        self.execute(
            "UPDATE workspaces SET cleared_through = (SELECT coalesce(max(id), 0) FROM notes), note_count = 0, \
             updated_at = ? WHERE id = ?",
            &[&self.now, &self.workspace(name)?.id],
        )?;
        self.execute("DELETE FROM unread WHERE recipient = ? AND is_note = 1", &[&name])
    }
}
