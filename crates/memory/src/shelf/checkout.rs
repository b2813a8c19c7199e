//! Where in Git a handoff is written or read.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use forge_store::{Repository, Store};

/// Made before the lock is taken, since it may have to run Git.
#[derive(Debug)]
pub struct Checkout {
    repository: Repository,
    /// The branch's name, then those that it had before.
    names: Vec<String>,
    /// Git tracks `memory.json`, so each worktree has its own, and a checkout may swap it.
    pub(crate) is_tracked: bool,
    branches: OnceCell<BTreeSet<String>>,
}

impl Checkout {
    /// `None` without Git.
    pub fn of(store: &Store) -> Option<Self> {
        let repository = store.project().repository()?.clone();
        let is_tracked = store.project().carries(crate::shelf::MEMORY);
        let mut checkout =
            Self { names: vec![repository.head_name()], repository, is_tracked, branches: OnceCell::new() };
        let mut former = checkout.repository.former_names(checkout.branch());
        // A name that is in use again is another branch's.
        former.retain(|name| !checkout.has_branch(name));
        checkout.names.extend(former);
        Some(checkout)
    }

    /// The branch, or words for a detached HEAD.
    pub fn branch(&self) -> &str {
        &self.names[0]
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.branches.get_or_init(|| self.repository.branches()).contains(name)
    }

    pub(crate) fn worktree(&self) -> &str {
        self.repository.worktree()
    }

    /// Whether work done on `branch` in `worktree` may still be wanted. A branch is often deleted with its worktree.
    pub(crate) fn is_open(&self, branch: &str, worktree: &str) -> bool {
        self.has_branch(branch)
            || !worktree.is_empty() && (Repository::is_detached(branch) || !self.repository.has_worktree(worktree))
    }
}
