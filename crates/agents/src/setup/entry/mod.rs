//! Forge's entry in one file, as pure edits of text with LF line endings.

mod block;
mod hooks;
mod json;
mod json_server;
mod toml_server;

use forge_base::files::Fault;

use crate::PROGRAM;

pub(super) use block::Block;
pub use hooks::HOOK_COMMAND;
pub(super) use hooks::Hooks;
pub(super) use json::Syntax;
pub(super) use json_server::JsonServer;
pub(super) use toml_server::TomlServer;

/// The server's name in every client.
const NAME: &str = "forge";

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

pub(super) trait Entry {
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
