//! Finding the project that a directory belongs to, and the places where it keeps things.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::scope::Scope;

const FORGE_DIRECTORY: &str = ".forge";

/// The user's own directories, neither of which is ever a project.
#[derive(Clone, Debug, Default)]
pub struct Home {
    pub user: Option<PathBuf>,
    /// `~/.forge`, unless the user chose another.
    pub forge: Option<PathBuf>,
    /// Where documentation sources are kept: `~/.okfy`, unless the user chose another.
    pub okfy: Option<PathBuf>,
}

impl Home {
    pub fn new(user: Option<PathBuf>, forge: Option<PathBuf>) -> Self {
        let forge = forge.or_else(|| Some(user.as_ref()?.join(FORGE_DIRECTORY)));
        Self { okfy: user.as_ref().map(|user| user.join(".okfy")), user, forge }
    }

    pub fn with_okfy(self, chosen: Option<PathBuf>) -> Self {
        Self { okfy: chosen.or(self.okfy), ..self }
    }

    fn is(&self, directory: &Path) -> bool {
        same_place(self.user.as_deref(), directory)
            || same_place(self.forge.as_deref(), &directory.join(FORGE_DIRECTORY))
    }
}

fn same_place(a: Option<&Path>, b: &Path) -> bool {
    a.is_some_and(|a| a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b)))
}

/// Makes `path` absolute against `base` and folds `.` and `..`, without following links. It must be a directory.
pub fn resolve_directory(base: &Path, path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
    }
    if resolved.is_dir() { Ok(resolved) } else { Err(Error::NoSuchDirectory(resolved)) }
}

#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    repository: Option<Repository>,
    /// The user's `~/.forge`.
    home: Option<PathBuf>,
}

impl Project {
    /// The nearest project at or above `directory`. The search ends below the home directory.
    pub fn discover(directory: &Path, home: &Home) -> Result<Option<Self>> {
        for root in directory.ancestors().take_while(|root| !home.is(root)) {
            let forge = root.join(FORGE_DIRECTORY);
            if forge.is_dir() {
                return Ok(Some(Self::at(root, home)));
            }
            if forge.exists() {
                return Err(Error::InTheWay(forge));
            }
        }
        Ok(None)
    }

    /// As [`Self::discover`], for work that needs a project.
    pub fn require(directory: &Path, home: &Home) -> Result<Self> {
        Self::discover(directory, home)?.ok_or_else(|| match home.is(directory) {
            true => Error::HomeIsNoProject(directory.to_owned()),
            false => Error::NoProject(directory.to_owned()),
        })
    }

    /// Makes `root` a project, if it is not one already.
    pub fn create(root: &Path, home: &Home) -> Result<Self> {
        if home.is(root) {
            return Err(Error::HomeIsNoProject(root.to_owned()));
        }
        let forge = root.join(FORGE_DIRECTORY);
        match fs_err::create_dir(&forge) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
            _ if forge.is_dir() => Ok(Self::at(root, home)),
            _ => Err(Error::InTheWay(forge)),
        }
    }

    fn at(root: &Path, home: &Home) -> Self {
        Self { root: root.to_owned(), repository: Repository::containing(root), home: home.forge.clone() }
    }

    /// The same project in each other checkout that has its folder.
    pub fn in_other_worktrees(&self) -> Vec<Self> {
        let Some(git) = &self.repository else { return Vec::new() };
        let others = git.checkouts().into_iter().filter(|top| top != git.top()).filter_map(|top| {
            let other = Repository::containing(&top.join(git.folder()))?;
            let root = other.top().join(other.folder()).components().collect();
            (other.common_directory() == git.common_directory() && other.top() == top).then(|| Self {
                root,
                repository: Some(other),
                home: self.home.clone(),
            })
        });
        others.collect()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }

    pub fn forge_directory(&self) -> PathBuf {
        self.root.join(FORGE_DIRECTORY)
    }

    /// Where a path of the store lies.
    pub fn file(&self, path: &str) -> PathBuf {
        match Scope::of(path) {
            Scope::Team => self.forge_directory().join(path),
            scope => {
                let folder = self.directory_of(scope).join(Scope::Team.folder());
                path.split_once('/').map_or_else(|| folder.clone(), |(_, rest)| folder.join(rest))
            }
        }
    }

    /// The directory that holds a scope's `model` folder.
    pub(crate) fn directory_of(&self, scope: Scope) -> PathBuf {
        match (scope, &self.home) {
            (Scope::Team, _) => self.forge_directory(),
            (Scope::Me, _) => self.personal_directory(),
            (Scope::Everywhere, Some(home)) => home.clone(),
            (Scope::Everywhere, None) => self.personal_directory().join(scope.as_str()),
        }
    }

    /// Whether records of the scope `everywhere` can reach the user's other projects.
    pub fn has_home(&self) -> bool {
        self.home.is_some()
    }

    /// A file inside `.forge/` as messages and Git name it, relative to the project's root.
    pub fn display(path: &str) -> String {
        format!("{FORGE_DIRECTORY}/{path}")
    }

    /// Any path of the store, for a message. Only one outside the project's root is absolute.
    pub fn location(&self, path: &str) -> String {
        if Scope::of(path) == Scope::Team {
            return Self::display(path);
        }
        let file = self.file(path);
        file.strip_prefix(&self.root).unwrap_or(&file).display().to_string()
    }

    /// Holds the lock and temporary files, and hides itself from Git.
    pub fn local_directory(&self) -> PathBuf {
        self.file("local")
    }

    /// That directory, created and hidden if need be, for a caller that writes there without the lock.
    pub fn prepare_local_directory(&self) -> Result<PathBuf> {
        let local = self.local_directory();
        crate::lock::prepare(&local).map(|()| local)
    }

    /// Holds the journal and the cache.
    pub fn private_directory(&self) -> PathBuf {
        self.repository.as_ref().map_or_else(|| self.local_directory(), |git| git.common_directory().join("forge"))
    }

    /// Holds what is this user's in this project, and the same in every worktree.
    pub fn personal_directory(&self) -> PathBuf {
        self.personal_directory_of(self.scope().1)
    }

    /// That directory, for the project in another folder of the repository.
    pub(crate) fn personal_directory_of(&self, folder: &str) -> PathBuf {
        match folder {
            "" => self.private_directory(),
            _ => self.private_directory().join("projects").join(folder.replace('%', "%25").replace('/', "%2F")),
        }
    }

    /// That directory, created if need be.
    pub fn prepare_personal_directory(&self) -> Result<PathBuf> {
        if self.repository.is_none() {
            self.prepare_local_directory()?;
        }
        let directory = self.personal_directory();
        crate::journal::create_private_directory(&directory)?;
        Ok(directory)
    }

    /// Indexes, which can be deleted at any time. Worktrees share the file; see [`Self::scope`].
    pub fn cache_file(&self) -> PathBuf {
        self.private_directory().join("cache.db")
    }

    /// Holds the code index of each worktree, which can be deleted at any time.
    pub fn code_directory(&self) -> PathBuf {
        self.private_directory().join("code")
    }

    /// That directory, created if need be.
    pub fn prepare_code_directory(&self) -> Result<()> {
        if self.repository.is_none() {
            self.prepare_local_directory()?;
        }
        let directory = self.code_directory();
        crate::journal::create_private_directory(&directory)?;
        if directory.is_symlink() { Err(Error::InTheWay(directory)) } else { Ok(()) }
    }

    /// The worktree and the folder within it, which tell this project from others that share its journal.
    pub fn scope(&self) -> (&str, &str) {
        self.repository.as_ref().map_or(("", ""), |git| (git.worktree(), git.folder()))
    }
}
