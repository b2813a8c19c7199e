//! GitHub's Copilot CLI. It also runs the hooks in Claude Code's files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile, claude_code};
use crate::config::{Hooks, Shape, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field, Moment, Reply};
use crate::fields::Fields;
use crate::transcript_format::{Format, Line, Message, Said, holds};

pub(super) static PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    mcp_name: "copilot",
    programs: &["copilot"],
    directory: |machine| machine.directory_in("COPILOT_HOME").or_else(|| machine.in_home(".copilot")),
    project_targets: |_, root| {
        // It reads only the first of these that exists.
        let files = [root.join(".mcp.json"), root.join(".github/mcp.json")];
        targets(&root.join(".github"), files.iter().find(|file| file.exists()).unwrap_or(&files[0]).clone())
    },
    user_targets: |_, directory| targets(directory, directory.join("mcp-config.json")),
    last_step: |_| "start a new session, and trust this folder when asked",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: Format { may_matter: |line| holds(line, r#".message""#), read: read_line, ..NO_TRANSCRIPTS },
    dialect: Dialect {
        recognise,
        // A subagent's start has no name, and only that has this field.
        implied_events: &[("agentName", "SubagentStart")],
        fields: &[(Field::Identity, "agentName")],
        notices_at: &[],
        render,
        render_return: |_, reason| json!({"decision": "block", "reason": reason}),
        ..PLAIN_DIALECT
    },
};

/// With the events' names in this case, both it and VS Code send Claude Code's fields.
pub(super) fn hooks(folder: &Path) -> Target {
    let events = &[
        ("SessionStart", None),
        ("SubagentStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", None),
        ("PostToolUse", None),
        ("PreCompact", None),
        ("Stop", None),
        ("SessionEnd", None),
    ];
    Target::hooks(Hooks { syntax: Syntax::STRICT, events, shape: Shape::Flat }, [folder.join("hooks/forge.json")])
}

fn targets(folder: &Path, servers: PathBuf) -> Vec<Target> {
    let instructions = Target::instructions([folder.join("copilot-instructions.md")]);
    vec![claude_code::server(servers), hooks(folder), instructions]
}

/// It names a transcript only at the end of a turn, where VS Code always does.
fn recognise(payload: &Fields) -> Certainty {
    let is_its = payload.has("stop_reason") || !payload.has("transcript_path") && !payload.has("hookEventName");
    Certainty::Sure.when(payload.has("timestamp") && !payload.has("agent_action_name") && is_its)
}

/// It reads the nested form before a tool, and the plain one elsewhere.
fn render(reply: Reply<'_>) -> Value {
    let plain = reply.context.filter(|_| reply.moment != Moment::BeforeTool);
    let mut output = (PLAIN_DIALECT.render)(reply);
    plain.inspect(|context| output["additionalContext"] = (*context).into());
    output
}

fn read_line(line: &Fields) -> Option<Line> {
    let said = match line.text("type").filter(|_| !line.has("agentId"))?.as_str() {
        "assistant.message" => Said::Assistant(line.text("data.content")?),
        "user.message" => Said::Prompt(line.text("data.content")?),
        _ => return None,
    };
    Some(Line::Message(Message { said, time: None, id: None, parent: None, conversation: None, cwd: None }))
}
