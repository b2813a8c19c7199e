//! VS Code. It shares its hook file with Copilot CLI, and can run those of Claude Code too.

use serde_json::json;

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile, copilot};
use crate::PROGRAM;
use crate::config::{JsonServer, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field};

const SERVERS: &str = "servers";

pub(super) static PROFILE: Profile = Profile {
    name: "vscode",
    title: "VS Code",
    mcp_name: "visual studio code",
    programs: &["code"],
    directory: |machine| machine.in_applications("Code/User"),
    project_targets: |_, root| {
        let server = JsonServer { table: SERVERS, ..JsonServer::in_workspace(Syntax::JSONC) };
        let instructions = Target::instructions([root.join(".github/copilot-instructions.md")]);
        vec![Target::server(server, root.join(".vscode/mcp.json")), copilot::hooks(&root.join(".github")), instructions]
    },
    user_targets: |site, directory| {
        // In a window with no folder, it refuses to start a server that names one.
        let server = JsonServer::new(Syntax::JSONC, json!({"type": "stdio", "command": PROGRAM}));
        let server = Target::server(JsonServer { table: SERVERS, ..server }, directory.join("mcp.json"));
        [server].into_iter().chain(site.machine.in_home(".copilot").map(|folder| copilot::hooks(&folder))).collect()
    },
    last_step: |_| "start the `forge` server from \"MCP: List Servers\", and trust it when asked",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: Dialect {
        recognise: |payload| Certainty::Likely.when(payload.has("timestamp")),
        fields: &[(Field::Event, "hookEventName"), (Field::Conversation, "sessionId"), (Field::Identity, "timestamp")],
        render_return: |event, reason| json!({"hookSpecificOutput": {"hookEventName": event, "decision": "block", "reason": reason}}),
        ..PLAIN_DIALECT
    },
};
