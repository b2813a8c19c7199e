//! Where this user's programs and settings are.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The parts of the environment that clients go by.
pub struct Machine {
    pub(crate) home: Option<PathBuf>,
    variable: Box<Lookup>,
}

type Lookup = dyn Fn(&str) -> Option<OsString>;

/// Whether the path is in a cache of `npx`, `uvx` or `pipx run`, which only the command that they run has on its PATH.
pub fn is_one_off(path: &Path) -> bool {
    let has = |name: &str| path.iter().any(|part| part == name);
    has("_npx") || has("archive-v0") || has("pipx") && [".cache", "Cache", "Caches"].into_iter().any(has)
}

impl Machine {
    /// `variable` looks up an environment variable by name.
    pub fn new(home: Option<&Path>, variable: impl Fn(&str) -> Option<OsString> + 'static) -> Self {
        Self { home: home.map(Path::to_owned), variable: Box::new(variable) }
    }

    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let search_path = (self.variable)("PATH")?;
        // A relative entry would let a repository choose the program.
        let folders = env::split_paths(&search_path).filter(|path| path.is_absolute() && !is_one_off(path));
        which::which_in_global(name, env::join_paths(folders).ok()).ok()?.next()
    }

    pub(crate) fn has(&self, variable: &str) -> bool {
        (self.variable)(variable).is_some_and(|value| !value.is_empty())
    }

    /// The directory that an environment variable names.
    pub(crate) fn directory_in(&self, variable: &str) -> Option<PathBuf> {
        std::path::absolute((self.variable)(variable)?).ok()
    }

    pub(crate) fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// A path where desktop applications keep their settings.
    pub(crate) fn in_applications(&self, path: &str) -> Option<PathBuf> {
        let applications = match env::consts::OS {
            "macos" => self.in_home("Library/Application Support"),
            "windows" => self.directory_in("APPDATA"),
            _ => self.directory_in("XDG_CONFIG_HOME").or_else(|| self.in_home(".config")),
        };
        Some(applications?.join(path))
    }
}
