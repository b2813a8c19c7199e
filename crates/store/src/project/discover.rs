//! Finding the project that a directory belongs to.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{FORGE_DIRECTORY, Home, IGNORE_FILE, Ignored, Project, Settings, links};
use crate::error::{Error, Result};
use crate::git::Repository;

/// Beside the journal, for a repository with no main checkout.
const SHARED_FOLDER: &str = "files";

impl Project {
    /// The nearest project at or above `directory`, within its repository and below the home directory.
    pub fn discover(directory: &Path, home: &Home) -> Result<Option<Self>> {
        for root in roots(directory, home) {
            match Self::found_at(root, home) {
                Ok(None) | Err(Error::NotYours(_)) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    /// As [`Self::discover`], for work that needs a project. The error says why a `.forge/` nearby does not count.
    pub fn require(directory: &Path, home: &Home) -> Result<Self> {
        if let Some(project) = Self::discover(directory, home)? {
            return Ok(project);
        }
        for root in roots(directory, home) {
            Self::found_at(root, home)?;
            Repository::containing(root).map_or(Ok(()), |git| check_not_hidden(&git))?;
        }
        Err(if home.is(directory) { Error::HomeIsNoProject } else { Error::NoProject }(directory.to_owned()))
    }

    /// Makes `root` a project, if it is not one already.
    pub fn create(root: &Path, home: &Home) -> Result<Self> {
        if home.is(root) {
            return Err(Error::HomeIsNoProject(root.to_owned()));
        }
        if let Some(project) = Self::found_at(root, home)? {
            return Ok(project);
        }
        let repository = Repository::containing(root);
        repository.as_ref().map_or(Ok(()), check_not_hidden)?;
        let forge = root.join(FORGE_DIRECTORY);
        match fs_err::create_dir(&forge) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
            _ if forge.is_dir() => Self::at(root.to_owned(), repository, home.forge.clone()),
            _ => Err(Error::InTheWay(forge)),
        }
    }

    pub(super) fn found_at(root: &Path, home: &Home) -> Result<Option<Self>> {
        let forge = root.join(FORGE_DIRECTORY);
        let repository = Repository::containing(root);
        if forge.exists() && !forge.is_dir() {
            return Err(Error::InTheWay(forge));
        }
        let is_here = forge.is_dir();
        // A `.forge/` that is missing from a subfolder of the main checkout was deleted on purpose, or has moved.
        if !is_here && repository.as_ref().is_none_or(|git| git.worktree().is_empty() && !git.folder().is_empty()) {
            return Ok(None);
        }
        let project = Self::at(root.to_owned(), repository, home.forge.clone())?;
        Ok((is_here || project.is_hidden || project.lives_elsewhere()).then_some(project))
    }

    /// Whether the main checkout has it, or `git clean` took files of which the journal has the only copy.
    fn lives_elsewhere(&self) -> bool {
        let is_top = self.scope().1.is_empty();
        self.ignored.is_borrowed() || (is_top || self.shared.is_dir()) && Settings::read(self).ignores_anything()
    }

    pub(super) fn at(root: PathBuf, repository: Option<Repository>, home: Option<PathBuf>) -> Result<Self> {
        let own = root.join(FORGE_DIRECTORY);
        check(&own, repository.as_ref().map_or(&root, |git| git.top()))?;
        let mut project =
            Self { root, repository, home, shared: own, ignored: Ignored::default(), is_hidden: false, above: None };
        project.above = project.find_above().map(Box::new);
        let Some(git) = &project.repository else { return Ok(project) };
        let mut has_main = true;
        if !git.worktree().is_empty() {
            let in_main = git.main_checkout().map(|top| (top.join(git.folder()).join(FORGE_DIRECTORY), top));
            let in_main = in_main.filter(|(forge, top)| top.is_dir() && check(forge, top).is_ok());
            has_main = in_main.is_some();
            project.shared =
                in_main.map_or_else(|| project.personal_directory().join(SHARED_FOLDER), |(forge, _)| forge);
        }
        // Asking Git is slow in a large repository, and hooks also fire where Forge was never used.
        project.is_hidden = git.is_sparse()
            && !project.own_directory().join(IGNORE_FILE).exists()
            && project.personal_directory().is_dir()
            && check_not_hidden(git).is_err();
        project.ignored = Ignored::read(&project, has_main);
        Ok(project)
    }

    /// An empty memory must not pass for the project's.
    pub(crate) fn check_not_hidden(&self) -> Result<()> {
        self.repository.as_ref().filter(|_| self.is_hidden).map_or(Ok(()), check_not_hidden)
    }

    /// The project as it is now, after what Git ignores has changed.
    pub(crate) fn refreshed(&self) -> Result<Self> {
        Self::at(self.root.clone(), self.repository.clone(), self.home.clone())
    }
}

/// The directories that could be the root, nearest first.
fn roots<'a>(directory: &'a Path, home: &Home) -> impl Iterator<Item = &'a Path> {
    let above = |root: &&'a Path| root.parent().filter(|_| !Repository::ends_at(root));
    std::iter::successors(Some(directory), above).take_while(|root| !home.is(root))
}

fn check_not_hidden(git: &Repository) -> Result<()> {
    if !git.leaves_out(FORGE_DIRECTORY) {
        return Ok(());
    }
    Err(Error::Sparse([git.folder(), FORGE_DIRECTORY].join("/").trim_start_matches('/').to_owned()))
}

/// Fails unless `forge`, which need not exist, may be used by this user in the checkout `top`.
fn check(forge: &Path, top: &Path) -> Result<()> {
    // The user may keep it elsewhere through a link of their own, but a commit may not choose the place.
    let is_own_link = || forge.is_symlink() && !Repository::tracks(forge);
    if !links::stays_within(forge, top) && !is_own_link() {
        return Err(Error::LeadsOutside(forge.to_owned()));
    }
    if is_anothers(forge) { Err(Error::NotYours(forge.to_owned())) } else { Ok(()) }
}

/// A repository of that user's counts as this one's if Git was told to trust it, as in a container.
#[cfg(unix)]
fn is_anothers(forge: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let owner = |path: &Path| path.symlink_metadata().ok().map(|found| found.uid());
    let is_trusted = |other| {
        let git = forge.parent().and_then(Repository::containing);
        git.is_some_and(|git| owner(git.top()) == Some(other) && git.run(&["rev-parse", "--git-dir"]).is_ok())
    };
    owner(forge).is_some_and(|owner| owner != rustix::process::geteuid().as_raw() && !is_trusted(owner))
}

#[cfg(not(unix))]
fn is_anothers(_: &Path) -> bool {
    false
}
