//! Each workspace's feed of notes.

use rusqlite::{Row, ToSql};
use serde::Serialize;

use crate::page::Item;
use crate::store::{check_label, check_text, json_column, redacted, text_column, to_json};
use crate::{Origin, Page, Result, Transaction, Workspace};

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
    pub tag: &'a str,
    pub from: &'a str,
    pub origin: &'a Origin,
}

impl NewNote<'_> {
    fn check(&self) -> Result<()> {
        check_text("note", self.content).and(check_label("tag", self.tag)).and(check_label("sender", self.from))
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
    let origin = json_column(row, 4)?;
    let (content, tag, from) = (text_column(row, 0)?, text_column(row, 1)?, text_column(row, 2)?);
    Ok(Note { content, tag, from, timestamp: row.get(3)?, origin })
}

impl Transaction<'_> {
    pub fn post(&self, workspace: &str, note: &NewNote<'_>) -> Result<()> {
        note.check()?;
        let id = self.add_note(self.recipient(workspace)?, note, &self.now)?;
        self.tell_of_note(workspace, id)
    }

    /// Posts to every workspace but those excluded, and returns their names. The sender's own copy counts as read.
    pub fn broadcast(&self, note: &NewNote<'_>, exclude: &[&str]) -> Result<Vec<String>> {
        note.check()?;
        let mut targets = self.all_workspaces()?;
        targets.retain(|workspace| !exclude.contains(&workspace.name.as_str()));
        for workspace in &targets {
            let id = self.add_note(workspace.id, note, &self.now)?;
            if workspace.name != note.origin.project.as_deref().unwrap_or(note.from) {
                self.tell_of_note(&workspace.name, id)?;
            }
        }
        Ok(targets.into_iter().map(|workspace| workspace.name).collect())
    }

    pub(crate) fn add_note(&self, workspace: i64, note: &NewNote<'_>, time: &str) -> Result<i64> {
        let [content, tag, from] = [note.content, note.tag, note.from].map(redacted);
        self.execute(
            "INSERT INTO notes (workspace, content, tag, sender, origin, posted_at) VALUES (?, ?, ?, ?, ?, ?)",
            &[&workspace, &content, &tag, &from, &to_json(note.origin), &time],
        )?;
        let id = self.db.last_insert_rowid();
        let sql =
            "UPDATE workspaces SET note_count = note_count + 1, updated_at = iif(?1, ?2, updated_at) WHERE id = ?3";
        self.execute(sql, &[&(note.origin.via != crate::Via::Import), &time, &workspace]).map(|_| id)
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
            let all = self.count(&format!("SELECT count(*) FROM ({sql})"), &parameters)?;
            limit = all.saturating_sub(limit).saturating_sub(filter.offset);
        }
        self.page(&format!("{sql} ORDER BY id DESC"), &parameters, (filter.offset, limit), read)
    }

    /// The end of a feed, oldest first.
    pub fn recent_notes(&self, workspace: &Workspace) -> Result<Page<Note>> {
        let sql = format!("{SELECT} WHERE workspace = ? AND id > ? ORDER BY id DESC LIMIT {RECENT}");
        let mut items = self.page(&sql, &[&workspace.id, &workspace.cleared_through], (0, RECENT), read)?.items;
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
        self.execute("DELETE FROM unread WHERE recipient = ? AND is_note = 1", &[&name]).map(drop)
    }
}
