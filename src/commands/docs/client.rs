//! The client that a configuration is printed for, and the program that it names.

use std::path::PathBuf;

use forge_agents::{PROGRAM, is_one_off};
use forge_app::Context;
use forge_docs::inspector::{Client, Served, Setup};
use forge_store::Home;

use crate::commands::{doctor, setup};
use crate::ui::STRONG;

#[derive(clap::Args)]
pub(super) struct ClientFlag {
    /// The client to print a configuration for
    #[arg(long, value_enum, default_value = "generic", ignore_case = true)]
    client: Name,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Name {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    #[value(alias = "desktop")]
    ClaudeDesktop,
    #[value(alias = "mcp-json")]
    Cursor,
    #[value(alias = "json")]
    Generic,
}

/// The `forge-mcp` that a client would start.
pub(super) enum Launcher {
    OnPath(PathBuf),
    /// Not on PATH, but installed with this program.
    Beside(PathBuf),
    Missing,
}

impl Launcher {
    pub(super) fn find(context: &Context) -> Self {
        let on_path = setup::machine(context).find_program(PROGRAM).map(Self::OnPath);
        let lasting = || doctor::sibling().filter(|file| !is_one_off(file));
        on_path.or_else(|| lasting().map(Self::Beside)).unwrap_or(Self::Missing)
    }
}

impl ClientFlag {
    /// Without `targets`, every source is served.
    pub(super) fn setup(&self, targets: Option<&[Served]>, launcher: &Launcher, context: &Context) -> Setup {
        let client = match self.client {
            Name::ClaudeCode => Client::ClaudeCode,
            Name::Codex => Client::Codex,
            Name::ClaudeDesktop | Name::Cursor => Client::McpJson,
            Name::Generic => Client::Generic,
        };
        let program = match launcher {
            // Claude Desktop does not have the PATH of the user's shell.
            Launcher::OnPath(file) if self.client == Name::ClaudeDesktop => file.to_string_lossy(),
            Launcher::Beside(file) => file.to_string_lossy(),
            Launcher::OnPath(_) | Launcher::Missing => PROGRAM.into(),
        };
        let home = context.home.okfy.as_deref().filter(|home| Some(*home) != default_okfy_home(context).as_deref());
        Setup::new(client, &program, targets, home)
    }
}

pub(super) fn default_okfy_home(context: &Context) -> Option<PathBuf> {
    Home::new(context.home.user.clone(), None).okfy
}

/// What to paste into the client, and what to ask first.
pub(super) fn show(setup: &Setup) -> String {
    let artifacts = setup.artifacts.iter().map(|artifact| (artifact.label, &artifact.body));
    let block = |(label, body): (&str, &String)| {
        // A folder's name must not steer the terminal.
        format!("\n{STRONG}{label}:{STRONG:#}\n{body}\n")
    };
    artifacts.chain([("First prompt", &setup.first_prompt)]).map(block).collect()
}
