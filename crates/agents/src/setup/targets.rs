//! What each client gets, and in which file.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::entry::{Block, Entry, Hooks, JsonServer, Syntax, TomlServer};
use super::site::{Scope, Site};
use crate::{Client, PROGRAM};

pub(super) const CLAUDE_LOCAL_SETTINGS: &str = ".claude/settings.local.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Server,
    Hooks,
    Instructions,
    /// The lines of `.git/info/exclude` that hide new files.
    Exclusions,
}

impl Part {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Server => "MCP server",
            Self::Hooks => "hooks",
            Self::Instructions => "instructions",
            Self::Exclusions => "Git exclusions",
        }
    }
}

pub(super) struct Target {
    pub(super) part: Part,
    pub(super) entry: Box<dyn Entry>,
    /// The first is where a new entry goes. One that is in any other stays there.
    pub(super) files: Vec<PathBuf>,
}

impl Site {
    pub(super) fn targets(&self, client: Client, scope: Scope) -> Vec<Target> {
        let files = match scope {
            Scope::Project => self.root.as_ref().map(|root| project_files(client, root)),
            Scope::User => self.machine.directory(client).map(|directory| self.user_files(client, &directory)),
        };
        let entries: [(Part, Option<Box<dyn Entry>>); 3] = [
            (Part::Server, Some(self.server(client, scope))),
            (Part::Hooks, Hooks::of(client).map(|hooks| Box::new(hooks) as _)),
            (Part::Instructions, Some(Box::new(Block::instructions()))),
        ];
        let listed = entries.into_iter().zip(files.unwrap_or_default()).filter(|(_, files)| !files.is_empty());
        listed.filter_map(|((part, entry), files)| Some(Target { part, entry: entry?, files })).collect()
    }

    fn user_files(&self, client: Client, directory: &Path) -> [Vec<PathBuf>; 3] {
        let at = |name| vec![directory.join(name)];
        match client {
            Client::ClaudeCode => {
                [Vec::from_iter(self.machine.claude_state_file()), at("settings.json"), at("CLAUDE.md")]
            }
            Client::Codex => [at("config.toml"), at("hooks.json"), codex_instructions(directory)],
            Client::Cursor => [at("mcp.json"), at("hooks.json"), vec![]],
            Client::ClaudeDesktop => [at("claude_desktop_config.json"), vec![], vec![]],
            Client::Gemini => [at("settings.json"), vec![], at("GEMINI.md")],
            Client::Windsurf => [at("mcp_config.json"), vec![], at("memories/global_rules.md")],
            Client::VsCode => [at("mcp.json"), vec![], vec![]],
        }
    }

    fn server(&self, client: Client, scope: Scope) -> Box<dyn Entry> {
        let plain = || json!({"command": PROGRAM});
        let typed = || json!({"type": "stdio", "command": PROGRAM});
        let in_workspace =
            || json!({"type": "stdio", "command": PROGRAM, "args": ["-C", "${workspaceFolder}", "serve"]});
        let (table, entry) = match client {
            Client::Codex => return Box::new(TomlServer),
            Client::ClaudeCode => ("mcpServers", typed()),
            Client::Cursor => ("mcpServers", in_workspace()),
            Client::ClaudeDesktop => ("mcpServers", self.desktop_server()),
            Client::Gemini | Client::Windsurf => ("mcpServers", plain()),
            // In a window with no folder, VS Code refuses to start a server that names one.
            Client::VsCode => ("servers", if scope == Scope::Project { in_workspace() } else { typed() }),
        };
        Box::new(JsonServer { syntax: Syntax::of(client), table, entry, is_pinned: client == Client::ClaudeDesktop })
    }

    /// Claude Desktop has neither the shell's search path nor a project directory.
    fn desktop_server(&self) -> Value {
        let program = self.machine.find_program(PROGRAM).unwrap_or_else(|| PROGRAM.into());
        let mut entry = json!({"command": program.to_string_lossy()});
        if let Some(root) = &self.root {
            entry["args"] = json!(["-C", root.to_string_lossy(), "serve"]);
        }
        entry
    }
}

/// The files for the server, the hooks and the instructions.
fn project_files(client: Client, root: &Path) -> [Vec<PathBuf>; 3] {
    let at = |name| vec![root.join(name)];
    match client {
        Client::ClaudeCode => {
            let hooks = [at(CLAUDE_LOCAL_SETTINGS), at(".claude/settings.json")].concat();
            [at(".mcp.json"), hooks, claude_instructions(root)]
        }
        Client::Codex => [at(".codex/config.toml"), at(".codex/hooks.json"), codex_instructions(root)],
        Client::Cursor => [at(".cursor/mcp.json"), at(".cursor/hooks.json"), at("AGENTS.md")],
        Client::ClaudeDesktop => Default::default(),
        Client::Gemini => [at(".gemini/settings.json"), vec![], at("GEMINI.md")],
        Client::Windsurf => [vec![], vec![], at("AGENTS.md")],
        Client::VsCode => [at(".vscode/mcp.json"), vec![], at(".github/copilot-instructions.md")],
    }
}

/// Creating a `CLAUDE.md` would stop Claude Code from reading `AGENTS.md`, so the fallback is a rule file.
fn claude_instructions(root: &Path) -> Vec<PathBuf> {
    let text = std::fs::read_to_string(root.join("CLAUDE.md")).unwrap_or_default();
    let imports_agents = text.lines().any(|line| ["@AGENTS.md", "@./AGENTS.md"].contains(&line.trim()));
    let names = imports_agents.then_some("AGENTS.md").into_iter().chain(["CLAUDE.md", ".claude/CLAUDE.md"]);
    names
        .map(|name| root.join(name))
        .filter(|file| file.exists())
        .chain([root.join(".claude/rules/forge.md")])
        .collect()
}

/// Codex reads the override in place of `AGENTS.md`.
fn codex_instructions(directory: &Path) -> Vec<PathBuf> {
    let instead = directory.join("AGENTS.override.md");
    vec![if instead.exists() { instead } else { directory.join("AGENTS.md") }]
}

/// What the client asks of the user before it runs Forge. Setup never records such trust itself.
pub(super) fn last_step(client: Client, scope: Scope) -> &'static str {
    match (client, scope) {
        (Client::ClaudeCode, Scope::Project) => "start a new session, and approve the `forge` server when asked",
        (Client::Codex, Scope::Project) => "trust this project when asked, then trust Forge's hooks under `/hooks`",
        (Client::Codex, Scope::User) => "start a new session, and trust Forge's hooks under `/hooks`",
        (Client::Cursor, _) => "switch on the `forge` server in the MCP settings",
        (Client::Gemini, Scope::Project) => "start a new session, and trust this folder when asked",
        (Client::ClaudeCode | Client::Gemini, Scope::User) => "start a new session",
        (Client::ClaudeDesktop | Client::Windsurf, _) => "restart it",
        (Client::VsCode, _) => "start the `forge` server from \"MCP: List Servers\", and trust it when asked",
    }
}
