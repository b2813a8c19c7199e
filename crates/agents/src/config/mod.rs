//! Forge's entries in clients' configuration files, and how each kind of file is edited.

mod block;
pub(crate) mod file;
mod hooks;
mod json;
mod json_server;
mod own_file;
mod server_and_hooks;
mod toml_server;

use std::path::{Path, PathBuf};

use forge_base::files::Fault;
use serde::Serialize;

pub(crate) use self::block::Block;
use self::file::File;
pub(crate) use self::hooks::{Hooks, Shape};
pub(crate) use self::json::Syntax;
pub(crate) use self::json_server::JsonServer;
pub(crate) use self::own_file::OwnFile;
pub(crate) use self::server_and_hooks::ServerAndHooks;
pub(crate) use self::toml_server::TomlServer;
use crate::PROGRAM;

/// The server's name in every client.
const NAME: &str = "forge";

/// What the server reads of its environment, beside `HOME` and `PATH`.
pub(crate) const SERVER_VARIABLES: [&str; 27] = [
    "FORGE_HOME",
    "OKFY_HOME",
    "FORGE_LLM_PROVIDER",
    "FORGE_FAST_MODEL",
    "FORGE_QUALITY_MODEL",
    "FORGE_LLM_DAILY_CALLS",
    "FORGE_LLM_TIMEOUT_SECONDS",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CARGO_HOME",
    "GOPATH",
    "GOMODCACHE",
    "VIRTUAL_ENV",
    "UV_PROJECT_ENVIRONMENT",
    "CONDA_PREFIX",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent,
    /// In part, or as another version or project wrote it.
    Outdated,
    Present,
    /// A server that runs Forge, by this command, but that is not as setup writes it.
    Customised(String),
    /// Another program's server has Forge's name.
    NameTaken,
}

impl Presence {
    /// Whether Forge's entry is there in any form.
    pub fn is_there(&self) -> bool {
        !matches!(self, Self::Absent | Self::NameTaken)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    #[strum(to_string = "MCP server")]
    Server,
    Hooks,
    Instructions,
    /// The lines of `.git/info/exclude` that hide new files.
    #[strum(to_string = "Git exclusions")]
    Exclusions,
}

/// One thing that a client gets, and where.
pub(crate) struct Target {
    pub(crate) part: Part,
    pub(crate) entry: Box<dyn Fragment>,
    /// The first is where a new entry goes. One that is in any other stays there.
    pub(crate) files: Vec<PathBuf>,
    /// A file of the main checkout that the client also reads in a worktree. Setup does not write it from here.
    pub(crate) inherited: Option<PathBuf>,
}

impl Target {
    pub(crate) fn server(entry: impl Fragment + 'static, file: PathBuf) -> Self {
        Self { part: Part::Server, entry: Box::new(entry), files: vec![file], inherited: None }
    }

    pub(crate) fn hooks(entry: impl Fragment + 'static, files: impl Into<Vec<PathBuf>>) -> Self {
        Self { part: Part::Hooks, entry: Box::new(entry), files: files.into(), inherited: None }
    }

    pub(crate) fn instructions(files: impl Into<Vec<PathBuf>>) -> Self {
        Self { part: Part::Instructions, entry: Box::new(Block::instructions()), files: files.into(), inherited: None }
    }

    pub(crate) fn presence(&self, path: &Path) -> Result<Presence, Fault> {
        File::read(path)?.presence(&*self.entry)
    }

    /// The file that has the entry, or else the one that should get it.
    pub(crate) fn file(&self) -> &Path {
        let holds = |path: &&PathBuf| self.presence(path).is_ok_and(|presence| presence != Presence::Absent);
        self.files.iter().find(holds).unwrap_or(&self.files[0])
    }

    pub(crate) fn is_there(&self) -> bool {
        self.presence(self.file()).is_ok_and(|presence| presence.is_there())
    }
}

/// Forge's entry in one file, as pure edits of text with LF line endings.
pub(crate) trait Fragment {
    fn presence(&self, text: &str) -> Result<Presence, Fault>;

    /// The text with an absent or outdated entry made present.
    fn add(&self, text: &str) -> Result<String, Fault>;

    /// The text without the entry, and without the containers that held nothing else.
    fn strip(&self, text: &str) -> Result<String, Fault>;
}

fn is_forge(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    name.strip_suffix(".exe").unwrap_or(name) == PROGRAM
}

/// Judges a server named [`NAME`] that is not exactly as setup writes it.
fn other_server(command: Option<&str>, has_serve_argument: bool) -> Presence {
    match command {
        Some(command) if is_forge(command) || (has_serve_argument && is_forge(&format!("{command}-mcp"))) => {
            Presence::Customised(command.to_owned())
        }
        _ => Presence::NameTaken,
    }
}
