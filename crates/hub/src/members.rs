//! The projects that have joined. The list is the user's, since no file of a repository may choose to share its memory,
//! and it is apart from the store, so that any other project's hook pays for one small read.

use std::path::PathBuf;

use forge_base::files::{read_file, replace_private_file};
use forge_base::text;
use forge_store::{Home, Project};
use serde::{Deserialize, Serialize};

use crate::{Error, Profile, Result, Transaction};

const FILE: &str = "hub-members.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub shares_memory: bool,
}

impl Member {
    pub fn exists(&self) -> bool {
        self.root.join(".forge").is_dir()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Members {
    version: u32,
    projects: Vec<Member>,
}

impl Members {
    /// Without a home or a file, the list is empty.
    pub fn read(home: &Home) -> Result<Self> {
        let empty = Self { version: VERSION, projects: Vec::new() };
        let Ok(path) = path(home) else { return Ok(empty) };
        let bad = |reason: String| Error::BadMembers { path: path.clone(), reason };
        let Some(bytes) = read_file(&path).map_err(|fault| bad(fault.to_string()))? else { return Ok(empty) };
        let list: serde_json::Value =
            serde_json::from_str(&text::decode_lossy(&bytes)).map_err(|error| bad(error.to_string()))?;
        match list["version"].as_u64().and_then(|found| found.try_into().ok()) {
            Some(found) if found > VERSION => Err(Error::Newer { path, found, known: VERSION }),
            _ => serde_json::from_value(list).map_err(|error| bad(error.to_string())),
        }
    }

    pub fn named(&self, name: &str) -> Option<&Member> {
        self.projects.iter().find(|member| member.name == name)
    }

    /// The project's entry, or else that of its repository's main worktree.
    pub fn of(&self, project: &Project) -> Option<&Member> {
        if self.projects.is_empty() {
            return None;
        }
        let at = |root: PathBuf| self.projects.iter().find(|member| member.root == root);
        project.root().canonicalize().ok().and_then(at).or_else(|| at(project.main_root()))
    }

    fn save(&self, home: &Home) -> Result<()> {
        let path = path(home)?;
        serde_json::to_vec_pretty(self)
            .map_err(std::io::Error::from)
            .and_then(|bytes| replace_private_file(&path, &bytes))
            .map_err(|error| Error::BadMembers { path, reason: error.to_string() })
    }
}

fn path(home: &Home) -> Result<PathBuf> {
    Ok(home.forge.as_ref().ok_or(Error::NoHome)?.join(FILE))
}

/// The list is changed only in a write transaction, which is its lock.
impl Transaction<'_> {
    /// Makes `project` the workspace `name`. What is not given stays as it was; a new member shares its memory.
    pub fn join(
        &self,
        home: &Home,
        project: &Project,
        name: &str,
        description: Option<&str>,
        shares_memory: Option<bool>,
    ) -> Result<Member> {
        let mut members = Members::read(home)?;
        let earlier = match (members.of(project), members.named(name)) {
            (Some(own), _) if own.name != name => return Err(Error::AlreadyJoined(own.name.clone())),
            (None, Some(other)) if other.exists() => {
                return Err(Error::NameTaken { name: name.to_owned(), root: other.root.clone() });
            }
            (_, earlier) => earlier,
        };
        let root = match earlier.filter(|earlier| earlier.exists()) {
            Some(earlier) => earlier.root.clone(),
            None => project.main_root(),
        };
        let shares_memory = shares_memory.or(earlier.map(|earlier| earlier.shares_memory)).unwrap_or(true);
        let member = Member { name: name.to_owned(), root, shares_memory };

        let new = || Profile { description: format!("The project {name}"), ..Profile::default() };
        let mut profile = self.find_workspace(name)?.map_or_else(new, |workspace| workspace.profile);
        profile.description = description.map_or(profile.description, str::to_owned);
        self.register(name, &profile)?;
        members.projects.retain(|other| other.name != name);
        members.projects.push(member.clone());
        members.save(home).map(|()| member)
    }

    /// Ends a project's membership, and returns whether there was one.
    pub fn dismiss(&self, home: &Home, name: &str) -> Result<bool> {
        let mut members = Members::read(home)?;
        if members.named(name).is_none() {
            return Ok(false);
        }
        members.projects.retain(|member| member.name != name);
        members.save(home).map(|()| true)
    }
}
