//! Cursor. It also runs the hooks in Claude Code's files.

use std::path::Path;

use serde_json::{Value, json};

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::config::{Hooks, JsonServer, Shape, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field, Gate, Moment, Reply};

pub(super) static PROFILE: Profile = Profile {
    name: "cursor",
    title: "Cursor",
    mcp_name: "cursor",
    programs: &["cursor", "cursor-agent"],
    directory: |machine| machine.in_home(".cursor"),
    project_targets: |_, root| {
        let mut targets = server_and_hooks(&root.join(".cursor"));
        targets.push(Target::instructions([root.join("AGENTS.md")]));
        targets
    },
    user_targets: |_, directory| server_and_hooks(directory),
    last_step: |_| "switch on the `forge` server in the MCP settings",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: Dialect {
        recognise: |payload| Certainty::Sure.when(payload.has("cursor_version") || payload.has("conversation_id")),
        events: &[("beforeSubmitPrompt", Moment::Prompt), ("afterAgentResponse", Moment::TurnEnd)],
        fields: &[
            (Field::Conversation, "conversation_id"),
            (Field::Directory, "cwd"),
            (Field::Directory, "workspace_roots.0"),
            (Field::Subagent, "subagent_id"),
            (Field::LastMessage, "text"),
            (Field::Identity, "generation_id"),
        ],
        context_at: &[Moment::Start, Moment::AfterTool],
        notices_at: &[Moment::Compaction],
        gates: &[Gate::Deny],
        render,
        render_gate: |_, gate, reason| json!({"permission": gate, "agent_message": reason, "user_message": reason}),
        render_return: |_, reason| json!({"followup_message": reason}),
        ..PLAIN_DIALECT
    },
};

/// It sends no start after compaction, and its `stop` lacks the assistant's message.
const HOOKS: Hooks = Hooks {
    syntax: Syntax::JSONC,
    events: &[
        ("sessionStart", None),
        ("beforeSubmitPrompt", None),
        ("preToolUse", Some("Shell|Write")),
        ("postToolUse", None),
        ("preCompact", None),
        ("afterAgentResponse", None),
        ("stop", None),
        ("sessionEnd", None),
    ],
    shape: Shape::Cursor,
};

fn server_and_hooks(directory: &Path) -> Vec<Target> {
    let server = Target::server(JsonServer::in_workspace(Syntax::JSONC), directory.join("mcp.json"));
    vec![server, Target::hooks(HOOKS, [directory.join("hooks.json")])]
}

fn render(reply: Reply<'_>) -> Value {
    let mut output = json!({});
    if reply.moment == Moment::Prompt {
        output["continue"] = true.into();
    }
    if let Some(context) = reply.context {
        output["additional_context"] = context.into();
    }
    if let Some(notice) = reply.notice {
        output["user_message"] = notice.into();
    }
    output
}
