//! What the user chose for a project, kept beside the journal, where neither a clone nor `git clean` reaches.

use std::path::Path;

use forge_base::files::{identity, read_file, replace_private_file};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{LOCAL, Project};
use crate::error::Result;

const FILE: &str = "settings.json";
const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    version: u64,
    /// The lines of `.forge/.gitignore`, as last seen.
    pub(crate) ignored: Option<Vec<String>>,
    /// The user ran `init` or `setup` here.
    pub(crate) hooks: bool,
    /// Without Git the file lies in the project, and could come with a download. So it names its own folder.
    folder: Option<u64>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Settings {
    pub(crate) fn read(project: &Project) -> Self {
        let in_project = || Self::stored(&project.local_directory()).filter(|settings| settings.is_at_home(project));
        project
            .repository()
            .and_then(|_| Self::stored(&project.personal_directory()))
            .or_else(in_project)
            .unwrap_or_default()
    }

    fn stored(directory: &Path) -> Option<Self> {
        let file = Some(directory.join(FILE)).filter(|file| !file.is_symlink())?;
        serde_json::from_slice(&read_file(&file).ok()??).ok()
    }

    fn is_at_home(&self, project: &Project) -> bool {
        self.folder.is_some() && self.folder == identity(&project.local_directory())
    }

    /// Writes nothing unless `change` makes a difference.
    pub(crate) fn update(project: &Project, change: impl FnOnce(&mut Self)) -> Result<()> {
        let old = Self::read(project);
        let mut new = old.clone();
        change(&mut new);
        if new == old || old.version > VERSION {
            return Ok(());
        }
        let directory = project.prepare_personal_directory()?;
        let folder = project.repository().is_none().then(|| identity(&directory)).flatten();
        let bytes =
            serde_json::to_vec_pretty(&Self { version: VERSION, folder, ..new }).map_err(std::io::Error::from)?;
        Ok(replace_private_file(&directory.join(FILE), &bytes)?)
    }

    /// Takes the settings along when the project's folder has moved within its repository.
    pub(crate) fn follow(project: &Project, from: &Path) -> Result<()> {
        let Some(old) = Self::stored(from) else { return Ok(()) };
        Self::update(project, |settings| settings.hooks |= old.hooks)?;
        Ok(fs_err::remove_file(from.join(FILE))?)
    }

    pub(crate) fn ignores_anything(&self) -> bool {
        ignores_records(self.ignored.as_deref().unwrap_or_default())
    }
}

pub(crate) fn ignores_records(lines: &[String]) -> bool {
    lines.iter().any(|line| line == "*" || line.ends_with(".json") && !line.contains(LOCAL))
}
