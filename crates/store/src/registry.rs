//! The projects where this user ran `init` or `setup`, as listed in `~/.forge/projects.json`.

use std::path::{Path, PathBuf};

use forge_base::files::{Fault, read_file, replace_private_file};
use forge_base::{private, text, time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Options;
use crate::error::{Error, Result};
use crate::project::{Home, Project};

const FILE: &str = "projects.json";
const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Registry {
    version: u64,
    #[serde(default)]
    projects: Vec<Registered>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Registered {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    #[serde(default)]
    pub added: String,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Registry {
    /// Needs no lock, since the file is only ever replaced whole. Without a home or a file, the list is empty.
    pub fn read(home: &Home) -> Result<Self> {
        let empty = Self { version: VERSION, projects: Vec::new(), unknown: Map::new() };
        let Some(file) = home.forge.as_ref().map(|directory| directory.join(FILE)) else { return Ok(empty) };
        let unreadable = |fault| Error::Unreadable { path: file.display().to_string(), fault };
        let bytes = read_file(&file).map_err(unreadable)?.unwrap_or_default();
        let text = text::decode(&bytes).map_err(unreadable)?.text;
        if text.trim().is_empty() {
            return Ok(empty);
        }
        let malformed = |error: serde_json::Error| unreadable(Fault::Other(error.to_string()));
        let value: Value = serde_json::from_str(&text).map_err(malformed)?;
        match value["version"].as_u64() {
            Some(found) if found > VERSION => {
                Err(unreadable(Fault::Version { found: found.to_string(), known: VERSION }))
            }
            _ => serde_json::from_value(value).map_err(malformed),
        }
    }

    /// The projects that exist now, oldest first. The others stay listed: their disk may only be unplugged.
    pub fn projects(&self) -> impl Iterator<Item = &Registered> {
        self.projects.iter().filter(|entry| entry.root.join(".forge").is_dir())
    }

    /// Whether the project is listed, in any of its repository's checkouts.
    pub fn contains(&self, project: &Project) -> bool {
        let in_checkouts = (project.repository().into_iter())
            .flat_map(|git| git.checkouts().into_iter().map(|top| top.join(git.folder())));
        project.root().canonicalize().into_iter().chain(in_checkouts).any(|root| self.lists(&root))
    }

    fn lists(&self, root: &Path) -> bool {
        self.projects.iter().any(|entry| entry.root == root)
    }

    /// Writes nothing if the project is listed already.
    pub fn add(home: &Home, project: &Project, options: &Options) -> Result<()> {
        let directory = home.forge.as_ref().ok_or_else(|| Error::Unregistered("there is no home directory".into()))?;
        let add = || {
            let root = project.main_root();
            if Self::read(home)?.lists(&root) {
                return Ok(());
            }
            private::create_directory(directory)?;
            let _lock = options.lock(directory.join("projects.lock"))?;
            let mut registry = Self::read(home)?;
            if !registry.lists(&root) {
                let added = time::format((options.clock)());
                registry.projects.push(Registered { root, added, unknown: Map::new() });
            }
            let text = serde_json::to_string_pretty(&registry).map_err(std::io::Error::from)? + "\n";
            let file = directory.join(FILE);
            Ok(replace_private_file(&file.canonicalize().unwrap_or(file), text.as_bytes())?)
        };
        add().map_err(|error| match error {
            Error::Io(cause) => Error::Unregistered(cause.to_string()),
            error => error,
        })
    }
}
