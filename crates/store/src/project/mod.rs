//! A project, and the places where it keeps things.
//!
//! A project is a folder of a repository, whichever worktree it is seen from. What Git carries lies in that worktree's
//! `.forge/`. What Git ignores lies in one shared directory, the main checkout's `.forge/`.

mod above;
mod discover;
mod ignored;
mod links;
mod settings;

use std::path::{Component, Path, PathBuf};

use forge_base::private;

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::scope::Scope;

pub(crate) use ignored::{IGNORE_FILE, IGNORES_ITSELF, Ignored, ignore_lines};
pub(crate) use settings::{Settings, ignores_records};

const FORGE_DIRECTORY: &str = ".forge";
const LOCAL: &str = "local";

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
    /// Holds what Git does not carry, and the lock.
    shared: PathBuf,
    pub(crate) ignored: Ignored,
    /// Git has a `.forge/` here, which a sparse checkout leaves out.
    is_hidden: bool,
    above: Option<Box<Self>>,
}

impl Project {
    /// The same project in each other checkout that has its folder.
    pub fn in_other_worktrees(&self) -> Vec<Self> {
        let Some(git) = &self.repository else { return Vec::new() };
        git.checkouts().iter().filter(|top| *top != git.top()).filter_map(|top| self.in_checkout(top)).collect()
    }

    pub(crate) fn in_worktree(&self, name: &str) -> Option<Self> {
        let linked = self.repository.as_ref()?.linked_worktrees().into_iter().find(|linked| linked.name == name)?;
        self.in_checkout(&linked.top)
    }

    fn in_checkout(&self, top: &Path) -> Option<Self> {
        let git = self.repository.as_ref()?;
        let other = Repository::containing(&top.join(git.folder()))?;
        let is_same = other.common_directory() == git.common_directory() && other.folder() == git.folder();
        is_same.then(|| Self::at(other.directory(), Some(other), self.home.clone()).ok())?
    }

    /// The root in the main checkout, with links resolved: where the project stays while worktrees come and go.
    pub fn main_root(&self) -> PathBuf {
        let in_main =
            self.repository.as_ref().and_then(|git| git.main_checkout()?.join(git.folder()).canonicalize().ok());
        in_main.or_else(|| self.root.canonicalize().ok()).unwrap_or_else(|| self.root.clone())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }

    /// This checkout's `.forge/`.
    pub(crate) fn own_directory(&self) -> PathBuf {
        self.root.join(FORGE_DIRECTORY)
    }

    pub(crate) fn shared_directory(&self) -> &Path {
        &self.shared
    }

    /// The directory that holds the team's records.
    pub fn forge_directory(&self) -> PathBuf {
        self.directory_holding(Scope::Team.folder())
    }

    /// Whether Git carries a path of the store, so that each worktree has its own.
    pub fn carries(&self, path: &str) -> bool {
        Scope::of(path) == Scope::Team && !self.ignored.covers(path)
    }

    pub(crate) fn directory_holding(&self, path: &str) -> PathBuf {
        if self.ignored.covers(path) { self.shared.clone() } else { self.own_directory() }
    }

    /// The same project, with all of the team's paths leading into this checkout, or else into the shared directory.
    pub(crate) fn carrying(&self, all: bool) -> Self {
        Self { ignored: if all { Ignored::default() } else { Ignored::everything() }, ..self.clone() }
    }

    /// Where a path of the store lies. See [`Self::safe_file`] before you open it.
    pub fn file(&self, path: &str) -> PathBuf {
        match Scope::of(path) {
            _ if self.above.is_some() && Self::is_inherited(path) => {
                let (owner, path) = self.owner(path);
                owner.file(&path)
            }
            Scope::Team => self.directory_holding(path).join(path),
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
        let is_teams = Scope::of(path) == Scope::Team && !Self::is_inherited(path);
        if is_teams && self.directory_holding(path) == self.own_directory() {
            return Self::display(path);
        }
        let file = self.file(path);
        file.strip_prefix(&self.root).unwrap_or(&file).display().to_string()
    }

    /// Holds the lock and temporary files, and hides itself from Git.
    pub fn local_directory(&self) -> PathBuf {
        self.shared.join(LOCAL)
    }

    /// That directory, created and hidden if need be, for a caller that writes there without the lock.
    pub fn prepare_local_directory(&self) -> Result<PathBuf> {
        let local = self.local_directory();
        crate::local::prepare_local_directory(&local).map(|()| local)
    }

    /// Whether a commit brought files into that directory, so that nothing in it is known to be the user's.
    ///
    /// This runs Git, so ask only once there is a file to trust.
    pub fn has_planted_files(&self) -> bool {
        Repository::tracks(&self.local_directory())
    }

    /// This checkout's place for temporary files, from which a rename reaches what Git carries.
    pub(crate) fn own_local_directory(&self) -> PathBuf {
        self.own_directory().join(LOCAL)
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
        private::create_directory(&directory)?;
        Ok(directory)
    }

    /// Indexes, which can be deleted at any time. Worktrees share the file; see [`Self::scope`].
    pub fn cache_file(&self) -> PathBuf {
        self.private_directory().join("cache.db")
    }

    /// Waits only briefly for another process, since a cache is never worth a delay.
    pub fn open_cache(&self) -> rusqlite::Result<rusqlite::Connection> {
        forge_base::sqlite::open_cache(&self.cache_file(), std::time::Duration::from_millis(200))
    }

    /// The same for a reader, which creates none.
    pub fn existing_cache(&self) -> Option<rusqlite::Connection> {
        self.cache_file().is_file().then(|| self.open_cache().ok())?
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
        private::create_directory(&directory)?;
        if directory.is_symlink() { Err(Error::InTheWay(directory)) } else { Ok(()) }
    }

    /// The worktree and the folder within it, which tell this project from others that share its journal.
    pub fn scope(&self) -> (&str, &str) {
        self.repository.as_ref().map_or(("", ""), |git| (git.worktree(), git.folder()))
    }
}
