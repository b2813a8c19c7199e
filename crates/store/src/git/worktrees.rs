//! A repository's checkouts, and what is checked out, from Git's own files.

use std::path::PathBuf;

use super::Repository;
use crate::staging::replace_file;

/// Git does not say where the main checkout is if its directory lies elsewhere, as a submodule's does.
const MAIN_CHECKOUT: &str = "forge/main-checkout";

impl Repository {
    /// The top of the checkout that the others were added to. A bare repository has none.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        if self.worktree.is_empty() {
            return Some(self.top.clone());
        }
        if self.is_bare() {
            return None;
        }
        if self.common_directory.ends_with(".git") {
            return self.common_directory.parent().map(PathBuf::from);
        }
        let noted = std::fs::read_to_string(self.common_directory.join(MAIN_CHECKOUT)).ok()?;
        let main = Self::containing(noted.as_ref())?;
        (main.common_directory == self.common_directory && main.worktree.is_empty()).then_some(main.top)
    }

    /// Leaves word of this checkout for the linked ones, if it is the main one and they could not find it.
    pub(crate) fn note_main_checkout(&self) -> std::io::Result<()> {
        let (file, top) = (self.common_directory.join(MAIN_CHECKOUT), self.top.as_os_str().as_encoded_bytes());
        let is_hidden = self.worktree.is_empty() && self.common_directory != self.top.join(".git");
        if is_hidden && !std::fs::read(&file).is_ok_and(|noted| noted == top) {
            replace_file(&file, top)
        } else {
            Ok(())
        }
    }

    fn is_bare(&self) -> bool {
        let config = std::fs::read_to_string(self.common_directory.join("config")).unwrap_or_default();
        config.lines().any(|line| line.split('=').map(str::trim).eq(["bare", "true"]))
    }

    /// The top of every checkout that Git knows, this one included. A linked one may have been deleted by hand.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.common_directory.join("worktrees")).into_iter().flatten().flatten();
        let others = entries.filter(|entry| entry.file_name() != *self.worktree).filter_map(|entry| {
            let link = entry.path().join(std::fs::read_to_string(entry.path().join("gitdir")).ok()?.trim_end());
            let top = link.parent()?;
            Some(top.canonicalize().unwrap_or_else(|_| top.to_owned()))
        });
        let own = (!self.worktree.is_empty()).then(|| self.top.clone());
        self.main_checkout().into_iter().chain(own).chain(others).collect()
    }
}
