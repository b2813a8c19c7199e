//! The client that a configuration is printed for, and the program that it names.

use clap::builder::{PossibleValue, PossibleValuesParser};
use forge_agents::Client;
use forge_app::docs::Setup;
use forge_app::{Context, Launcher};

use crate::commands::machine;
use crate::ui::STRONG;

#[derive(clap::Args)]
pub(super) struct ClientFlag {
    /// The client to print a configuration for
    #[arg(long, value_parser = names(), default_value = "generic", ignore_case = true)]
    client: String,
}

/// The clients that OKFy's flag takes, each with its other name.
const CLIENTS: [(Client, Option<&str>); 4] = [
    (Client::ClaudeCode, Some("claude")),
    (Client::Codex, None),
    (Client::ClaudeDesktop, Some("desktop")),
    (Client::Cursor, Some("mcp-json")),
];

fn names() -> PossibleValuesParser {
    let clients = CLIENTS.into_iter().map(|(client, alias)| PossibleValue::new(client.name()).aliases(alias));
    PossibleValuesParser::new(clients.chain([PossibleValue::new("generic").alias("json")]))
}

impl ClientFlag {
    /// `None` for the generic one.
    pub(super) fn client(&self) -> Option<Client> {
        let name = self.client.to_lowercase();
        let found = CLIENTS.into_iter().find(|(client, alias)| client.name() == name || *alias == Some(&name));
        found.map(|(client, _)| client)
    }
}

pub(super) fn launcher(context: &Context) -> Launcher {
    Launcher::find(context, &machine(context))
}

/// What to paste into the client, and what to ask first.
pub(super) fn show(setup: &Setup) -> String {
    let artifacts = setup.artifacts.iter().map(|artifact| (artifact.label, &artifact.body));
    let blocks = artifacts.chain([("First prompt", &setup.first_prompt)]);
    blocks.map(|(label, body)| format!("\n{STRONG}{label}:{STRONG:#}\n{body}\n")).collect()
}
