//! Taking in workspace-hub's `store.json`.

use std::collections::HashMap;
use std::path::Path;

use forge_base::files::read_file;
use forge_base::json::repair_surrogates;
use forge_base::secrets::{self, redacted};
use forge_base::{budget, text, time};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::columns::to_json;
use crate::error::{Error, Result};
use crate::notes::NewNote;
use crate::origin::{Origin, Via};
use crate::status::Status;
use crate::tasks::NewTask;
use crate::transaction::Transaction;
use crate::workspaces::Profile;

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
        let bad = |reason: String| {
            let hint = "nothing was changed; give workspace-hub's `store.json`, whole";
            Error::other(format!("cannot import `{}`: {reason}", path.display()), hint)
        };
        let bytes = read_file(path).map_err(|fault| bad(fault.to_string()))?;
        let bytes = bytes.ok_or_else(|| bad("there is no such file".to_owned()))?;
        let decoded = text::decode(&bytes).map_err(|fault| bad(fault.to_string()))?;
        serde_json::from_str(&repair_surrogates(&decoded.text)).map_err(|error| {
            // The message can quote a value of any length.
            let position = format!(" at line {} column {}", error.line(), error.column());
            bad(budget::line(&redacted(error.to_string().trim_end_matches(&position)), 200) + &position)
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
        let mut equals = HashMap::<String, u32>::new();
        let mut added = 0;
        for OldNote { content, tag, from, timestamp } in notes {
            let fields = to_json(&(workspace, content, tag, from, &timestamp.0));
            let place = *equals.entry(fields.clone()).and_modify(|place| *place += 1).or_default();
            let hash = blake3::hash(format!("{fields}{place}").as_bytes());
            self.execute("INSERT OR IGNORE INTO imported VALUES (?)", &[hash.as_bytes()])?;
            if self.db.changes() > 0 {
                self.add_note(workspace, &NewNote { content, tag: Some(tag), from, origin: &ORIGIN }, &timestamp.0)?;
                added += 1;
            }
        }
        Ok(added)
    }

    /// Returns whether the task is new, or has ended in the file while it was pending here.
    fn import_task(&self, workspace: i64, target: &str, old: &OldTask) -> Result<bool> {
        let id = without_secret(&old.id);
        let is_pending = old.status == Status::Pending;
        match self.find_task(&id)? {
            Some(ours) if ours.status != Status::Pending || is_pending => return Ok(false),
            Some(_) => {}
            None => {
                let [target, question, from] = [target, &old.question, &old.from].map(str::to_owned);
                let task = NewTask { target, question, from, origin: ORIGIN, deadline: None };
                self.add_task(workspace, &id, &task, &old.created_at.0)?;
            }
        }
        if !is_pending {
            self.mark_task_read(&self.task(&id)?)?;
            let response = old.response.as_deref().map(redacted);
            let completed = old.completed_at.as_ref().map(|time| &time.0);
            let sql = "UPDATE tasks SET status = ?, response = ?, completed_at = ?, closed_by = ? WHERE id = ?";
            self.execute(sql, &[&old.status.to_string(), &response, &completed, &to_json(&ORIGIN), &id])?;
        }
        Ok(true)
    }
}
