//! The Git repository around a project. Finding it reads files only; the rest runs the `git` program.

mod branch;
mod driver;
mod objects;
mod worktrees;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(args).current_dir(self.top.join(&self.folder)).stdin(Stdio::null());
        command
    }

    /// Runs Git in the project's root and returns its output.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let failed = |reason: String| Error::Git { command: args[0].to_owned(), reason };
        let output = self.command(args).output().map_err(|error| failed(error.to_string()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(failed(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("no reason given").to_owned()))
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
