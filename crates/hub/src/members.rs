//! The projects that have joined. The list is the user's, since no file of a repository may choose to share its memory,
//! and it is apart from the store, so that any other project's hook pays for one small read.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use forge_base::files::{read_file, replace_private_file};
use forge_base::text;
use forge_store::{Home, Project};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::origin::Origin;
use crate::status::Status;
use crate::store::in_home;
use crate::tasks::Closing;
use crate::transaction::Transaction;
use crate::workspaces::Profile;

const FILE: &str = "hub-members.json";
const TOKEN: &str = "hub-token";
const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    /// The subfolder of the project that is the workspace. Empty for all of it.
    #[serde(default, skip_serializing_if = "is_whole")]
    pub folder: PathBuf,
    /// The repository has it too, which tells that from whatever later lies at its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    pub shares_memory: bool,
}

fn is_whole(folder: &Path) -> bool {
    folder.as_os_str().is_empty()
}

fn token_of(project: &Project) -> Option<String> {
    [project.personal_directory(), project.local_directory()]
        .iter()
        .find_map(|it| std::fs::read_to_string(it.join(TOKEN)).ok())
}

/// `directory` from the project's root.
fn folder_in<'a>(project: &Project, directory: &'a Path) -> &'a Path {
    directory.strip_prefix(project.root()).unwrap_or(Path::new(""))
}

impl Member {
    /// Whether the project that joined is still at its root.
    pub fn exists(&self, home: &Home) -> bool {
        let is_it = |project: Project| self.token.is_none() || self.token == token_of(&project);
        self.root.join(".forge").is_dir() && Project::discover(&self.root, home).ok().flatten().is_some_and(is_it)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Members {
    version: u64,
    projects: Vec<Member>,
}

impl Members {
    /// Without a home or a file, the list is empty.
    pub fn read(home: &Home) -> Result<Self> {
        let empty = Self { version: VERSION, projects: Vec::new() };
        let Ok(path) = in_home(home, FILE) else { return Ok(empty) };
        let Some(bytes) = read_file(&path).map_err(|fault| unusable(&path, fault))? else { return Ok(empty) };
        let list: serde_json::Value = text::decode_lossy(&bytes).parse().map_err(|error| unusable(&path, error))?;
        match list["version"].as_u64() {
            Some(found) if found > VERSION => Err(Error::newer(&path, found, VERSION)),
            _ => serde_json::from_value(list).map_err(|error| unusable(&path, error)),
        }
    }

    pub fn named(&self, name: &str) -> Option<&Member> {
        self.projects.iter().find(|member| member.name == name)
    }

    /// The entry of the nearest folder at or above `directory`, in any worktree of the project.
    pub fn of(&self, project: &Project, directory: &Path) -> Option<&Member> {
        let own = self.of_project(project).filter(|member| folder_in(project, directory).starts_with(&member.folder));
        own.max_by_key(|member| member.folder.iter().count())
    }

    /// A project that has moved stays a member, and its copy does not become one.
    fn of_project(&self, project: &Project) -> impl Iterator<Item = &Member> {
        let known = self
            .projects
            .first()
            .map(|_| (token_of(project), [project.root().canonicalize().ok(), Some(project.main_root())]));
        self.projects.iter().filter(move |member| {
            let Some((token, roots)) = &known else { return false };
            let is_there = roots.iter().flatten().any(|root| *root == member.root);
            if member.token.is_none() {
                is_there
            } else {
                member.token == *token && (is_there || !member.root.exists())
            }
        })
    }

    fn save(&self, home: &Home) -> Result<()> {
        let path = in_home(home, FILE)?;
        let bytes = serde_json::to_vec_pretty(self).map_err(|error| unusable(&path, error))?;
        replace_private_file(&path, &bytes).map_err(|error| unusable(&path, error))
    }
}

fn unusable(path: &Path, reason: impl Display) -> Error {
    let message = format!("cannot use the list of joined projects `{}`: {reason}", path.display());
    Error::other(message, "mend it, or delete it and run `forge hub join` in each project again")
}

/// The list is changed only in a write transaction, which is its lock.
impl Transaction<'_> {
    /// Makes `folder` of `project` the workspace `name`. What is not given stays as it was; a new member shares its memory.
    pub fn join(
        &self,
        home: &Home,
        project: &Project,
        folder: &Path,
        name: &str,
        description: Option<&str>,
        shares_memory: Option<bool>,
    ) -> Result<Member> {
        let mut members = Members::read(home)?;
        let earlier = match (members.of_project(project).find(|own| own.folder == folder), members.named(name)) {
            (Some(own), _) if own.name != name => {
                let message = format!("this project has already joined as `{}`", own.name);
                return Err(Error::other(message, "run `forge hub leave` before you join under another name"));
            }
            (None, Some(other)) if other.exists(home) => {
                let message = format!(
                    "the project in `{}` has already joined as `{name}`",
                    other.root.join(&other.folder).components().as_path().display()
                );
                return Err(Error::other(message, "join under another name, or run `forge hub leave` there"));
            }
            (_, earlier) => earlier,
        };
        let root =
            earlier.filter(|earlier| earlier.exists(home)).map_or_else(|| project.main_root(), |it| it.root.clone());
        let shares_memory = shares_memory.or(earlier.map(|earlier| earlier.shares_memory)).unwrap_or(true);
        let token = token_of(project).unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let file = project.prepare_personal_directory().map_err(|error| Error::Store(error.to_string()))?.join(TOKEN);
        replace_private_file(&file, token.as_bytes()).map_err(|error| Error::Store(error.to_string()))?;
        let member =
            Member { name: name.to_owned(), root, folder: folder.to_owned(), token: Some(token), shares_memory };

        let new = || Profile { description: format!("The project {name}"), ..Profile::default() };
        let mut profile = self.find_workspace(name)?.map_or_else(new, |workspace| workspace.profile);
        profile.description = description.map_or(profile.description, str::to_owned);
        self.register(name, &profile)?;
        members.projects.retain(|other| other.name != name);
        members.projects.push(member.clone());
        members.save(home).map(|()| member)
    }

    /// Hides a workspace, declines what it was asked and cancels what it asked. Returns how many tasks that closed.
    pub fn leave(&self, home: &Home, name: &str, origin: &Origin) -> Result<usize> {
        let mut members = Members::read(home)?;
        if members.named(name).is_some() {
            members.projects.retain(|member| member.name != name);
            members.save(home)?;
            // The store may have been moved away since the project joined.
            if self.find_workspace(name)?.is_none() {
                return Ok(0);
            }
        }
        let workspace = self.workspace(name)?;
        let sql = "SELECT id, workspace = ?1 FROM tasks WHERE status = 'pending' AND (workspace = ?1 OR asker = ?2)";
        let open: Vec<(String, bool)> = self.rows(sql, &[&workspace.id, &name], |row| row.try_into())?;
        for (id, was_asked) in &open {
            let status = if *was_asked { Status::Declined } else { Status::Cancelled };
            self.close(id, &Closing::new(status, "The workspace left the hub.", origin))?;
        }
        self.execute("UPDATE workspaces SET has_left = 1, updated_at = ? WHERE id = ?", &[&self.now, &workspace.id])?;
        Ok(open.len())
    }
}
