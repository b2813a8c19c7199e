//! opencode. It has plugins in place of hooks, so Forge's plugin makes payloads in Claude Code's form.

use std::path::Path;

use serde_json::json;

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::PROGRAM;
use crate::config::{JsonServer, OwnFile, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Gate, Moment};

pub(super) static PROFILE: Profile = Profile {
    name: "opencode",
    title: "opencode",
    mcp_name: "opencode",
    programs: &["opencode"],
    directory: |machine| {
        Some(machine.directory_in("XDG_CONFIG_HOME").or_else(|| machine.in_home(".config"))?.join("opencode"))
    },
    project_targets: |_, root| targets(root, &root.join(".opencode")),
    user_targets: |_, directory| targets(directory, directory),
    last_step: |_| "start a new session",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: Dialect {
        recognise: |payload| Certainty::Sure.when(payload.is("client", "opencode")),
        context_at: &[Moment::Start, Moment::SubagentStart, Moment::Prompt, Moment::AfterTool],
        gates: &[Gate::Deny],
        render: |reply| json!({"context": reply.context, "notice": reply.notice}),
        render_gate: |_, _, reason| json!({"refusal": reason}),
        render_return: |_, reason| json!({"refusal": reason}),
        ..PLAIN_DIALECT
    },
};

fn targets(top: &Path, extensions: &Path) -> Vec<Target> {
    let server = JsonServer::new(Syntax::JSONC, json!({"type": "local", "command": [PROGRAM]}));
    let settings = Some(top.join("opencode.jsonc")).filter(|file| file.exists()).unwrap_or(top.join("opencode.json"));
    vec![
        Target::server(JsonServer { table: "mcp", ..server }, settings),
        Target::hooks(OwnFile(include_str!("opencode.js")), [extensions.join("plugins/forge.js")]),
        Target::instructions([top.join("AGENTS.md")]),
    ]
}
