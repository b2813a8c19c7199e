//! Where this user's clients and their files are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Client;

/// The parts of the environment that clients go by.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) home: Option<PathBuf>,
    claude_directory: Option<PathBuf>,
    codex_directory: Option<PathBuf>,
    /// Where desktop applications keep their settings.
    applications: Option<PathBuf>,
    search_path: Vec<PathBuf>,
}

/// Whether the path is in a cache of `npx`, `uvx` or `pipx run`, which only the command that they run has on its PATH.
pub fn is_one_off(path: &Path) -> bool {
    let has = |name: &str| path.iter().any(|part| part == name);
    has("_npx") || has("archive-v0") || has("pipx") && [".cache", "Cache", "Caches"].into_iter().any(has)
}

impl Machine {
    /// `variable` looks up an environment variable by name.
    pub fn new(home: Option<&Path>, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let directory = |name| std::path::absolute(variable(name)?).ok();
        let applications = match std::env::consts::OS {
            "macos" => home.map(|home| home.join("Library/Application Support")),
            "windows" => directory("APPDATA"),
            _ => directory("XDG_CONFIG_HOME").or_else(|| Some(home?.join(".config"))),
        };
        // A relative entry would let a repository choose the program.
        let search_path = std::env::split_paths(&variable("PATH").unwrap_or_default())
            .filter(|path| path.is_absolute() && !is_one_off(path))
            .collect();
        Self {
            home: home.map(Path::to_owned),
            claude_directory: directory("CLAUDE_CONFIG_DIR"),
            codex_directory: directory("CODEX_HOME"),
            applications,
            search_path,
        }
    }

    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, std::env::join_paths(&self.search_path).ok()).ok()?.next()
    }

    /// Whether the client has a directory of settings, or a program on the search path.
    pub fn has(&self, client: Client) -> bool {
        let programs: &[&str] = match client {
            Client::ClaudeCode => &["claude"],
            Client::Codex => &["codex"],
            Client::Cursor => &["cursor", "cursor-agent"],
            Client::ClaudeDesktop => &[],
            Client::Gemini => &["gemini"],
            Client::Windsurf => &["windsurf"],
            Client::VsCode => &["code"],
        };
        self.directory(client).is_some_and(|directory| directory.is_dir())
            || programs.iter().any(|program| self.find_program(program).is_some())
    }

    /// The directory of the user's own settings for a client.
    pub(crate) fn directory(&self, client: Client) -> Option<PathBuf> {
        let in_home = |name| Some(self.home.as_ref()?.join(name));
        match client {
            Client::ClaudeCode => self.claude_directory.clone().or_else(|| in_home(".claude")),
            Client::Codex => self.codex_directory.clone().or_else(|| in_home(".codex")),
            Client::Cursor => in_home(".cursor"),
            Client::ClaudeDesktop => Some(self.applications.as_ref()?.join("Claude")),
            Client::Gemini => in_home(".gemini"),
            Client::Windsurf => in_home(".codeium/windsurf"),
            Client::VsCode => Some(self.applications.as_ref()?.join("Code/User")),
        }
    }

    /// Claude Code keeps this file beside its directory, unless the user has moved the directory.
    pub(crate) fn claude_state_file(&self) -> Option<PathBuf> {
        Some(self.claude_directory.as_ref().or(self.home.as_ref())?.join(".claude.json"))
    }
}
