//! A repository's checkouts, and what is checked out, from Git's own files.

use std::path::PathBuf;

use forge_base::files::replace_private_file;

use super::Repository;

/// Git does not say where the main checkout is if its directory lies elsewhere, as a submodule's does.
const MAIN_CHECKOUT: &str = "forge/main-checkout";

pub(crate) struct Linked {
    pub(crate) name: String,
    pub(crate) top: PathBuf,
    /// Git is still adding it, or its disk may be unplugged.
    pub(crate) is_locked: bool,
}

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
        let file = self.common_directory.join(MAIN_CHECKOUT);
        let top = self.top.as_os_str().as_encoded_bytes();
        let is_hidden = self.worktree.is_empty() && self.common_directory != self.top.join(".git");
        if is_hidden && !std::fs::read(&file).is_ok_and(|noted| noted == top) {
            replace_private_file(&file, top)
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
        let linked = self.linked_worktrees().into_iter().map(|linked| linked.top.canonicalize().unwrap_or(linked.top));
        self.main_checkout().into_iter().chain(linked).collect()
    }

    pub(crate) fn linked_worktrees(&self) -> Vec<Linked> {
        let entries = std::fs::read_dir(self.common_directory.join("worktrees")).into_iter().flatten().flatten();
        let linked = entries.filter_map(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let directory = entry.path();
            let link = directory.join(std::fs::read_to_string(directory.join("gitdir")).ok()?.trim_end());
            // Git's note is out of date if the worktree was moved by hand.
            let top = if name == self.worktree { &self.top } else { link.parent()? }.to_owned();
            Some(Linked { name, top, is_locked: directory.join("locked").exists() })
        });
        linked.collect()
    }

    /// The commits at the ends of the branches that changed last, the remotes' too.
    pub(crate) fn tips(&self) -> Vec<String> {
        let args = [
            "for-each-ref",
            "--sort=-committerdate",
            "--count=50",
            "--format=%(objectname)",
            "refs/heads",
            "refs/remotes",
        ];
        String::from_utf8_lossy(&self.run(&args).unwrap_or_default()).lines().map(str::to_owned).collect()
    }
}
