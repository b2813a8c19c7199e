//! Registering and listing workspaces.

use forge_base::{Problem, secrets};
use indexmap::IndexMap;
use rusqlite::Row;
use serde::Serialize;

use crate::columns::{MAX_LABEL_BYTES, MAX_TEXT_BYTES, check_length, json_column, to_json};
use crate::error::{Error, Result};
use crate::page::{Item, Page};
use crate::transaction::Transaction;

const SELECT: &str = "SELECT id, name, description, tech_stack, metadata, registered_at, updated_at, note_count, \
                      cleared_through FROM workspaces WHERE NOT has_left";

/// What a workspace says of itself.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    pub description: String,
    pub tech_stack: Vec<String>,
    pub metadata: IndexMap<String, String>,
}

impl Profile {
    fn redacted(&self) -> Self {
        let value =
            |key: &str, value: &str| secrets::redact_field(Some(key), value).unwrap_or_else(|| value.to_owned());
        Self {
            description: secrets::redacted(&self.description),
            tech_stack: self.tech_stack.iter().map(|item| secrets::redacted(item)).collect(),
            metadata: self.metadata.iter().map(|(key, text)| (secrets::redacted(key), value(key, text))).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Workspace {
    #[serde(skip)]
    pub(crate) id: i64,
    pub name: String,
    #[serde(flatten)]
    pub profile: Profile,
    pub registered_at: String,
    pub updated_at: String,
    pub note_count: u32,
    #[serde(skip)]
    pub(crate) cleared_through: i64,
}

impl Item for Workspace {
    fn bytes(&self) -> usize {
        self.name.len()
            + self.profile.description.len()
            + self.profile.tech_stack.iter().map(String::len).sum::<usize>()
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<Workspace> {
    let profile =
        Profile { description: row.get(2)?, tech_stack: json_column(row, 3)?, metadata: json_column(row, 4)? };
    Ok(Workspace {
        id: row.get(0)?,
        name: row.get(1)?,
        profile: profile.redacted(),
        registered_at: row.get(5)?,
        updated_at: row.get(6)?,
        note_count: row.get(7)?,
        cleared_through: row.get(8)?,
    })
}

impl Transaction<'_> {
    pub fn find_workspace(&self, name: &str) -> Result<Option<Workspace>> {
        self.row(&format!("{SELECT} AND name = ?"), &[&name], read)
    }

    pub fn workspace(&self, name: &str) -> Result<Workspace> {
        self.find_workspace(name)?.ok_or_else(|| Error::NoWorkspace(name.to_owned()))
    }

    /// In the order of their first registration.
    pub fn workspaces(&self, offset: usize) -> Result<Page<Workspace>> {
        self.page(&format!("{SELECT} ORDER BY id"), &[], offset, usize::MAX, read)
    }

    pub fn all_workspaces(&self) -> Result<Vec<Workspace>> {
        self.rows(&format!("{SELECT} ORDER BY id"), &[], read)
    }

    /// The id of a workspace that something is sent to.
    pub(crate) fn recipient(&self, name: &str) -> Result<i64> {
        self.row("SELECT id FROM workspaces WHERE name = ? AND NOT has_left", &[&name], |row| row.get(0))?
            .ok_or_else(|| Error::NoRecipient(name.to_owned()))
    }

    /// Adds a workspace, or replaces its profile. One that had left comes back with its notes and tasks.
    pub fn register(&self, name: &str, profile: &Profile) -> Result<()> {
        if self.find_workspace(name)?.is_none() {
            check_length("name", name, MAX_LABEL_BYTES)?;
            if name.trim().is_empty() {
                return Err(Error::Other(Problem::new("a workspace's name must not be blank")));
            }
            // A name is an address, and would reach no one once redacted.
            if secrets::redact(name).is_some() {
                let hint = "nothing was stored; choose another name";
                return Err(Error::other("a workspace's name must not hold a secret", hint));
            }
        }
        check_length("registration", &to_json(profile), MAX_TEXT_BYTES)?;
        self.put_workspace(name, profile, &self.now, &self.now)
    }

    pub(crate) fn put_workspace(&self, name: &str, profile: &Profile, registered: &str, updated: &str) -> Result<()> {
        let Profile { description, tech_stack, metadata } = profile.redacted();
        self.execute(
            "INSERT INTO workspaces (name, description, tech_stack, metadata, registered_at, updated_at) \
             VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (name) DO UPDATE \
             SET description = ?2, tech_stack = ?3, metadata = ?4, updated_at = ?6, has_left = 0",
            &[&name, &description, &to_json(&tech_stack), &to_json(&metadata), &registered, &updated],
        )
    }

    pub(crate) fn touch(&self, workspace: i64) -> Result<()> {
        self.execute("UPDATE workspaces SET updated_at = ? WHERE id = ?", &[&self.now, &workspace])
    }
}
