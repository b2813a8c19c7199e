//! Windsurf. It reads no answer of a hook, and stops a tool only for an exit code, which Forge never gives.

use serde_json::json;

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::PROGRAM;
use crate::config::{JsonServer, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field, Moment};

pub(super) static PROFILE: Profile = Profile {
    name: "windsurf",
    title: "Windsurf",
    mcp_name: "windsurf",
    programs: &["windsurf"],
    directory: |machine| machine.in_home(".codeium/windsurf"),
    project_targets: |_, root| vec![Target::instructions([root.join("AGENTS.md")])],
    user_targets: |_, directory| {
        let server = JsonServer::new(Syntax::STRICT, json!({"command": PROGRAM}));
        let rules = Target::instructions([directory.join("memories/global_rules.md")]);
        vec![Target::server(server, directory.join("mcp_config.json")), rules]
    },
    last_step: |_| "restart it",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: Dialect {
        recognise: |payload| Certainty::Sure.when(payload.has("agent_action_name")),
        events: &[
            ("pre_user_prompt", Moment::Prompt),
            ("pre_run_command", Moment::BeforeTool),
            ("pre_write_code", Moment::BeforeTool),
            ("pre_mcp_tool_use", Moment::BeforeTool),
            ("post_run_command", Moment::AfterTool),
            ("post_write_code", Moment::AfterTool),
            ("post_mcp_tool_use", Moment::AfterTool),
            ("post_cascade_response", Moment::TurnEnd),
        ],
        fields: &[
            (Field::Event, "agent_action_name"),
            (Field::Conversation, "trajectory_id"),
            (Field::Directory, "cwd"),
            (Field::Directory, "tool_info.cwd"),
            (Field::Prompt, "tool_info.user_prompt"),
            (Field::ToolInput, "tool_info"),
            (Field::LastMessage, "tool_info.response"),
            (Field::Identity, "execution_id"),
        ],
        context_at: &[],
        notices_at: &[],
        sees_reads: false,
        gates: &[],
        ..PLAIN_DIALECT
    },
};
