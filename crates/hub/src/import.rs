//! Taking in workspace-hub's `store.json`.

use std::collections::HashMap;
use std::path::Path;

use forge_base::files::read_file;
use forge_base::json::repair_surrogates;
use forge_base::{secrets, text, time};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::store::{redacted, to_json};
use crate::{Error, NewNote, NewTask, Origin, Profile, Result, Status, Transaction, Via};

const ORIGIN: Origin = Origin { via: Via::Import, project: None };

#[derive(Deserialize)]
#[serde(expecting = "an object with `workspaces`")]
pub struct OldStore {
    workspaces: IndexMap<String, OldWorkspace>,
}

#[derive(Deserialize)]
#[serde(expecting = "a workspace")]
struct OldWorkspace {
    description: String,
    tech_stack: Option<Vec<String>>,
    metadata: Option<IndexMap<String, String>>,
    notes: Vec<OldNote>,
    tasks: Option<Vec<OldTask>>,
    registered_at: Time,
    updated_at: Time,
}

#[derive(Deserialize)]
#[serde(expecting = "a note")]
struct OldNote {
    content: String,
    tag: String,
    from: String,
    timestamp: Time,
}

#[derive(Deserialize)]
#[serde(expecting = "a task")]
struct OldTask {
    id: String,
    question: String,
    from: String,
    status: Status,
    response: Option<String>,
    created_at: Time,
    completed_at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Time(String);

impl TryFrom<String> for Time {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        time::parse(&text).map(time::format).map(Self).ok_or("expected a time such as 2031-05-01T09:00:00.000Z")
    }
}

/// What an import added or brought up to date.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Imported {
    pub workspaces: usize,
    pub notes: usize,
    pub tasks: usize,
}

impl OldStore {
    pub fn read(path: &Path) -> Result<Self> {
        let bad = |reason: String| Error::BadImport { path: path.to_owned(), reason };
        let bytes = read_file(path).map_err(|fault| bad(fault.to_string()))?;
        let bytes = bytes.ok_or_else(|| bad("there is no such file".to_owned()))?;
        let decoded = text::decode(&bytes).map_err(|fault| bad(fault.to_string()))?;
        serde_json::from_str(&repair_surrogates(&decoded.text)).map_err(|error| {
            // The message can quote a value of any length.
            let (message, place) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
            bad(forge_base::budget::line(&redacted(message.trim_end_matches(&place)), 200) + &place)
        })
    }
}

/// For a name or an id. A few digits of its hash keep two of them apart, and tell too little to find the secret.
fn without_secret(name: &str) -> String {
    match secrets::redact(name) {
        Some(redacted) => format!("{redacted}-{}", &blake3::hash(name.as_bytes()).to_hex()[..4]),
        None => name.to_owned(),
    }
}

impl Transaction<'_> {
    /// Adds what the hub does not have yet. Notes count as read, and pending tasks as unread.
    pub fn import(&self, old: &OldStore) -> Result<Imported> {
        let mut imported = Imported::default();
        for (name, workspace) in &old.workspaces {
            let name = &without_secret(name);
            let sql = "SELECT updated_at FROM workspaces WHERE name = ?";
            if self.row(sql, &[name], |row| row.get::<_, String>(0))?.is_none_or(|ours| ours < workspace.updated_at.0) {
                let profile = Profile {
                    description: workspace.description.clone(),
                    tech_stack: workspace.tech_stack.clone().unwrap_or_default(),
                    metadata: workspace.metadata.clone().unwrap_or_default(),
                };
                self.put_workspace(name, &profile, &workspace.registered_at.0, &workspace.updated_at.0)?;
                imported.workspaces += 1;
            }
            let id: i64 = self.value("SELECT id FROM workspaces WHERE name = ?", &[name])?;
            imported.notes += self.import_notes(id, &workspace.notes)?;
            for task in workspace.tasks.iter().flatten() {
                imported.tasks += usize::from(self.import_task(id, name, task)?);
            }
        }
        Ok(imported)
    }

    fn import_notes(&self, workspace: i64, notes: &[OldNote]) -> Result<usize> {
        // A note has no id, and equal notes are told apart by their place among each other.
        let (mut equals, mut added) = (HashMap::<String, u32>::new(), 0);
        for OldNote { content, tag, from, timestamp } in notes {
            let fields = to_json(&(workspace, content, tag, from, &timestamp.0));
            let place = *equals.entry(fields.clone()).and_modify(|place| *place += 1).or_default();
            let hash = blake3::hash(format!("{fields}{place}").as_bytes());
            if self.execute("INSERT OR IGNORE INTO imported VALUES (?)", &[hash.as_bytes()])? > 0 {
                self.add_note(workspace, &NewNote { content, tag, from, origin: &ORIGIN }, &timestamp.0)?;
                added += 1;
            }
        }
        Ok(added)
    }

    /// Returns whether the task is new, or has ended in the file while it was pending here.
    fn import_task(&self, workspace: i64, target: &str, old: &OldTask) -> Result<bool> {
        let id = without_secret(&old.id);
        match self.find_task(&id)? {
            Some(ours) if ours.status != Status::Pending || old.status == Status::Pending => return Ok(false),
            Some(ours) => drop(self.mark_task_read(&ours)?),
            None => {
                let task = NewTask { question: &old.question, from: &old.from, origin: &ORIGIN, deadline: None };
                self.add_task(workspace, &id, &task, &old.created_at.0)?;
            }
        }
        if old.status == Status::Pending {
            return self.tell_of_task(target, self.db.last_insert_rowid()).map(|()| true);
        }
        let (response, completed) =
            (old.response.as_deref().map(redacted), old.completed_at.as_ref().map(|time| &time.0));
        let sql = "UPDATE tasks SET status = ?, response = ?, completed_at = ?, closed_by = ? WHERE id = ?";
        self.execute(sql, &[&old.status.name(), &response, &completed, &to_json(&ORIGIN), &id]).map(|_| true)
    }
}
