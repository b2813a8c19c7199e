//! How one history tells its worktrees' files apart: what Git carries in a linked one is stored as `@NAME/PATH`.

use std::borrow::Cow;

use crate::project::Project;

/// Follows the name of a worktree that is gone, since a new one may get the same. No name of Git's has it.
pub(crate) const GONE: char = ':';

/// The linked worktree of a stored path, if any, and the path in the store.
pub(crate) fn split(stored: &str) -> (Option<&str>, &str) {
    let linked = stored.strip_prefix('@').and_then(|rest| rest.split_once('/'));
    linked.map_or((None, stored), |(worktree, path)| (Some(worktree), path))
}

pub(crate) fn in_worktree(worktree: &str, path: &str) -> String {
    format!("@{worktree}/{path}")
}

impl Project {
    /// The name under which the journal has a path of this checkout. One that is stored already stays.
    pub(crate) fn stored_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match self.scope().0 {
            worktree if worktree.is_empty() || path.starts_with('@') || !self.carries(path) => path.into(),
            worktree => in_worktree(worktree, path).into(),
        }
    }

    /// The path in the store, if the stored one is among this checkout's files.
    pub(crate) fn own_path<'a>(&self, stored: &'a str) -> Option<&'a str> {
        let (worktree, path) = split(stored);
        let expected = Some(self.scope().0).filter(|own| !own.is_empty() && self.carries(path));
        (worktree == expected).then_some(path)
    }

    /// The worktree that alone has the file at a path of this checkout, or at a stored one.
    pub(super) fn worktree_of<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        split(path).0.or_else(|| self.carries(path).then(|| self.scope().0))
    }
}
