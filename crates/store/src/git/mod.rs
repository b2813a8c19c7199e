//! The Git repository around a project. Finding it reads files only; the rest runs the `git` program.

mod branch;
mod objects;
mod worktrees;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};

pub use objects::{Blobs, Stages};

#[derive(Clone, Debug)]
pub struct Repository {
    top: PathBuf,
    git_directory: PathBuf,
    common_directory: PathBuf,
    worktree: String,
    folder: String,
}

impl Repository {
    pub fn containing(root: &Path) -> Option<Self> {
        let root = root.canonicalize().ok()?;
        let (top, git_directory) = root.ancestors().find_map(|top| Some((top, git_directory(top)?)))?;
        let folder =
            root.strip_prefix(top).ok()?.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let (common_directory, worktree) = match std::fs::read_to_string(git_directory.join("commondir")) {
            Ok(common) => {
                (git_directory.join(common.trim_end()), git_directory.file_name()?.to_string_lossy().into_owned())
            }
            Err(_) => (git_directory.clone(), String::new()),
        };
        let common_directory = common_directory.canonicalize().ok()?;
        Some(Self { top: top.to_owned(), git_directory, common_directory, worktree, folder })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The directory that all worktrees share.
    pub fn common_directory(&self) -> &Path {
        &self.common_directory
    }

    /// Git's name for a linked worktree, which survives a move; empty for the main one.
    pub fn worktree(&self) -> &str {
        &self.worktree
    }

    /// The project's folder within the worktree, with `/` between its parts.
    pub fn folder(&self) -> &str {
        &self.folder
    }

    pub fn index_file(&self) -> PathBuf {
        self.directory().join("index")
    }

    pub(crate) fn directory(&self) -> PathBuf {
        self.top.join(&self.folder).components().collect()
    }

    /// Whether `directory` is the top of a repository that is no submodule of one above it.
    pub(crate) fn ends_at(directory: &Path) -> bool {
        let is_submodule = || {
            let outer = Self::containing(directory.parent()?)?;
            let path = outer.path_of(directory.file_name()?);
            let modules = std::fs::read_to_string(outer.top.join(".gitmodules")).ok()?;
            Some(
                modules
                    .lines()
                    .any(|line| line.splitn(2, '=').map(|part| part.trim().trim_matches('"')).eq(["path", &path])),
            )
        };
        git_directory(directory).is_some() && is_submodule() != Some(true)
    }

    fn path_of(&self, name: &OsStr) -> String {
        format!("{}/{}", self.folder, name.to_string_lossy()).trim_start_matches('/').to_owned()
    }

    /// Whether Git tracks this file, or any in this folder. If it cannot say, it may.
    pub fn tracks(path: &Path) -> bool {
        let (Some(git), Some(name)) = (path.parent().and_then(Self::containing), path.file_name()) else {
            return false;
        };
        let pattern = format!(":(icase,literal){}", git.path_of(name));
        !Self { folder: String::new(), ..git }.run(&["ls-files", "--", &pattern]).is_ok_and(|listed| listed.is_empty())
    }

    pub fn is_merging(&self) -> bool {
        self.git_directory.join("MERGE_HEAD").is_file()
    }

    /// Whether a file of the project is one that Git would take and no commit has yet.
    pub fn is_new(&self, path: &str) -> bool {
        let status = self.run(&[
            "--no-optional-locks",
            "status",
            "--porcelain",
            "--untracked-files=all",
            "--",
            &format!(":(literal){path}"),
        ]);
        status.is_ok_and(|status| status.starts_with(b"??") || status.starts_with(b"A"))
    }

    pub(crate) fn is_sparse(&self) -> bool {
        self.git_directory.join("info/sparse-checkout").is_file()
    }

    /// Whether a sparse checkout leaves out this entry of the project's folder, or a part of it.
    pub(crate) fn leaves_out(&self, name: &str) -> bool {
        let is_skipped = |line: &[u8]| line.starts_with(b"S ");
        self.is_sparse()
            && (self.run(&["ls-files", "-t", "--", name]))
                .is_ok_and(|listed| listed.split(|byte| *byte == b'\n').any(is_skipped))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = forge_base::git::command(&self.directory());
        command.args(args);
        command
    }

    /// Runs Git in the project's root and returns its output.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let output = forge_base::git::output(&mut self.command(args));
        output.map_err(|reason| Error::Git { command: args[0].to_owned(), reason })
    }
}

/// `.git` is the directory itself or, in a linked worktree or a submodule, a file that names it.
fn git_directory(top: &Path) -> Option<PathBuf> {
    let entry = top.join(".git");
    let directory = match entry.is_file() {
        true => top.join(std::fs::read_to_string(&entry).ok()?.strip_prefix("gitdir:")?.trim()),
        false => entry,
    };
    directory.join("HEAD").is_file().then_some(directory)
}
