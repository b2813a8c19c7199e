//! Replacing files so that a crash leaves each one whole, and an interrupted set of them can be completed.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use forge_base::files::{parent, read_file, rename, replace_file, replace_private_file, sync_directory, write_synced};
use forge_base::private;
use serde::{Deserialize, Serialize};

use crate::document::hash;
use crate::layout::Layout;
use crate::project::Project;
use crate::scope::Scope;

/// One file's hash before and after an operation; `None` where it does not exist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileWrite {
    pub(crate) path: String,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

impl FileWrite {
    /// Writes the new content to a temporary file, so that a full disk fails before anything has changed.
    pub(crate) fn stage(&self, project: &Project, bytes: &[u8]) -> io::Result<()> {
        let target = self.target(project);
        let staged = self.staged(project);
        if Scope::of(&self.path) == Scope::Team {
            fs_err::create_dir_all(parent(&target))?;
        } else {
            private::create_directory(parent(&target))?;
            private::create_directory(parent(&staged))?;
        }
        write_synced(&staged, bytes, &target, Scope::of(&self.path) != Scope::Team)
    }

    pub(crate) fn discard(&self, project: &Project) {
        let _ = std::fs::remove_file(self.staged(project));
    }

    pub(crate) fn is_unchanged(&self, project: &Project) -> bool {
        holds(&self.target(project), self.before.as_deref())
    }

    pub(crate) fn replace(&self, project: &Project) -> io::Result<()> {
        let target = self.target(project);
        match self.after {
            Some(_) => rename(&self.staged(project), &target)?,
            // A link stays, and leads to a file with no records.
            None if project.file(&self.path).is_symlink() => replace_file(&target, b"")?,
            None => fs_err::remove_file(&target)?,
        }
        sync_directory(parent(&target))
    }

    /// Completes an interrupted write. Returns `false`, and leaves the file alone, if someone else has changed it.
    pub(crate) fn roll_forward(&self, project: &Project) -> io::Result<bool> {
        if project.safe_file(&self.path).is_err() {
            return Ok(false);
        }
        if holds(&self.target(project), self.after.as_deref()) {
            return Ok(true);
        }
        let ready = self.is_unchanged(project) && holds(&self.staged(project), self.after.as_deref());
        if ready {
            self.replace(project)?;
        }
        Ok(ready)
    }

    /// The file itself, at the end of any links.
    fn target(&self, project: &Project) -> PathBuf {
        real_file(&project.file(&self.path))
    }

    fn staged(&self, project: &Project) -> PathBuf {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        let tag = hash(format!("{} {:?}", self.path, self.after).as_bytes());
        staging_directory(project, &self.path).join(format!(".{name}.{}.tmp", &tag[..16]))
    }
}

/// A rename cannot cross file systems, and a link or the user's own folder may be on another one.
fn staging_directory(project: &Project, path: &str) -> PathBuf {
    let file = project.file(path);
    match Scope::of(path) {
        _ if file.is_symlink() => parent(&real_file(&file)).to_owned(),
        Scope::Team if project.carries(path) => project.own_local_directory(),
        Scope::Team => project.local_directory(),
        // Each project has a folder there, since it sweeps that under its own lock.
        scope => {
            let owner = hash(real_file(&project.local_directory()).as_os_str().as_encoded_bytes());
            project.directory_of(scope).join("staged").join(&owner[..16])
        }
    }
}

pub(crate) fn sync_staged(project: &Project, writes: &[FileWrite]) -> io::Result<()> {
    let staged = writes.iter().filter(|write| write.after.is_some());
    let directories: BTreeSet<PathBuf> = staged.map(|write| staging_directory(project, &write.path)).collect();
    directories.iter().try_for_each(|directory| sync_directory(directory))
}

fn real_file(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

fn holds(file: &Path, expected: Option<&str>) -> bool {
    read_file(file).is_ok_and(|bytes| bytes.as_deref().map(hash).as_deref() == expected)
}

/// Removes what killed writers left behind, forge-mcp's in `.forge/` itself included.
pub(crate) fn sweep(project: &Project, layout: &Layout) {
    let remove = |directory: &Path, prefixes: &[String]| {
        if directory.is_symlink() {
            return;
        }
        for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".tmp") && prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    };
    for scope in Scope::ALL {
        remove(&staging_directory(project, &format!("{}/new", scope.folder())), &[".".to_owned()]);
    }
    let prefixes: Vec<String> = layout.files.iter().map(|file| format!(".{}.", file.name)).collect();
    remove(&project.local_directory(), &[".".to_owned()]);
    remove(&project.forge_directory(), &prefixes);
    for file in layout.files.iter().filter(|file| project.safe_file(file.name).is_ok_and(|file| file.is_symlink())) {
        remove(&staging_directory(project, file.name), &prefixes);
    }
}

/// Stands in for the journal's pending operation when the journal cannot be written.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    version: u32,
    pub(crate) writes: Vec<FileWrite>,
}

impl Manifest {
    const VERSION: u32 = 1;

    fn path(project: &Project) -> PathBuf {
        project.local_directory().join("pending.json")
    }

    pub(crate) fn save(project: &Project, writes: &[FileWrite]) -> io::Result<()> {
        let stored = |write: &FileWrite| FileWrite { path: project.stored_path(&write.path).into(), ..write.clone() };
        let manifest = Self { version: Self::VERSION, writes: writes.iter().map(stored).collect() };
        replace_private_file(&Self::path(project), &serde_json::to_vec(&manifest)?)
    }

    pub(crate) fn load(project: &Project) -> Option<Self> {
        let manifest: Self = serde_json::from_slice(&read_file(&Self::path(project)).ok()??).ok()?;
        (manifest.version == Self::VERSION && !project.has_planted_files()).then_some(manifest)
    }

    pub(crate) fn clear(project: &Project) {
        let _ = std::fs::remove_file(Self::path(project));
    }
}
