//! The project and the user whose files are meant.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::files::Fault;
use forge_store::{Home, Repository};
use serde::Serialize;

use crate::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    User,
}

pub struct Site {
    pub machine: Machine,
    pub(crate) home: Home,
    /// The project's root, which need not hold `.forge/` yet. `None` outside any project.
    pub(crate) root: Option<PathBuf>,
    pub(crate) repository: Option<Repository>,
}

impl Site {
    pub fn new(machine: Machine, home: &Home, root: Option<&Path>) -> Self {
        Self {
            machine,
            home: home.clone(),
            root: root.map(Path::to_owned),
            repository: root.and_then(Repository::containing),
        }
    }

    pub fn has_remote(&self) -> bool {
        self.git_lists(&["remote"])
    }

    pub(crate) fn is_tracked(&self, path: &Path) -> bool {
        self.relative(path).is_some_and(|path| self.git_lists(&["--literal-pathspecs", "ls-files", "--", &path]))
    }

    fn git_lists(&self, args: &[&str]) -> bool {
        self.repository.as_ref().is_some_and(|git| git.run(args).is_ok_and(|output| !output.is_empty()))
    }

    /// A path within the project, with `/` between its parts.
    pub(crate) fn relative(&self, path: &Path) -> Option<String> {
        let root = self.root.as_ref()?;
        let inside = path.strip_prefix(root).ok().or_else(|| path.strip_prefix(root.canonicalize().ok()?).ok())?;
        Some(inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    /// A path as messages give it.
    pub(crate) fn display(&self, path: &Path) -> String {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.user.as_ref()?).ok()?));
        self.relative(path).unwrap_or_else(|| in_home().as_deref().unwrap_or(path).display().to_string())
    }

    pub(crate) fn unreadable(&self, path: &Path, fault: Fault) -> Problem {
        let hint = match fault {
            Fault::Version { .. } => "upgrade Forge",
            _ => "Forge leaves it alone; mend it and run `forge setup` again",
        };
        Problem::new(format!("cannot read `{}`: {fault}", self.display(path))).with_hint(hint)
    }

    /// Whether a link that came with the repository would send a write elsewhere. The user's own links are followed.
    pub(crate) fn leads_out(&self, path: &Path, real: &Path) -> bool {
        self.repository
            .as_ref()
            .is_some_and(|git| !real.starts_with(git.top()) || real.starts_with(git.common_directory()))
            && path.ancestors().any(|step| {
                step.is_symlink() && self.relative(step).is_some_and(|it| !it.is_empty()) && self.is_tracked(step)
            })
    }
}
