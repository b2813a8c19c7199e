//! The paths by which a client may have known a project.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use forge_store::Repository;

pub(crate) struct Roots {
    root: PathBuf,
    repository: Option<Repository>,
    /// The root as given, with its links resolved, and in each worktree.
    pub(crate) paths: BTreeSet<PathBuf>,
    /// Every line of a transcript names its directory.
    judged: RefCell<HashMap<String, bool>>,
}

impl Roots {
    pub(crate) fn of(given: &Path) -> Self {
        let root = given.canonicalize().unwrap_or(given.to_owned());
        let repository = Repository::containing(given);
        let in_worktrees = repository.iter().flat_map(|git| {
            // Collecting the parts drops the slash that joining an empty folder leaves.
            git.checkouts().into_iter().map(|top| top.join(git.folder()).components().collect())
        });
        let paths = [given.to_owned(), root.clone()].into_iter().chain(in_worktrees).collect();
        Self { root, repository, paths, judged: RefCell::default() }
    }

    pub(crate) fn hold(&self, directory: &str) -> bool {
        let path = Path::new(directory);
        let judge = || self.paths.iter().any(|root| path.starts_with(root)) && !self.is_another_project(path);
        *self.judged.borrow_mut().entry(directory.to_owned()).or_insert_with(judge)
    }

    /// For a directory below a root, which may be gone by now.
    fn is_another_project(&self, directory: &Path) -> bool {
        let Some(inner) = directory.ancestors().find(|path| path.is_dir()).and_then(Repository::containing) else {
            return false;
        };
        match &self.repository {
            None => inner.top().starts_with(&self.root),
            // A worktree below the project's folder also has the repository's other folders.
            Some(own) if own.common_directory() == inner.common_directory() => {
                !directory.canonicalize().map_or(true, |real| real.starts_with(inner.top().join(own.folder())))
            }
            // A submodule is part of the project, unless it has a memory of its own.
            Some(own) => {
                !inner.common_directory().starts_with(own.common_directory()) || inner.top().join(".forge").is_dir()
            }
        }
    }
}
