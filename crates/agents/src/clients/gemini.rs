//! Gemini CLI. Setup registers no hooks for it, but Forge answers those that a user adds.

use std::path::Path;

use serde_json::json;

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::PROGRAM;
use crate::config::{JsonServer, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field, Gate, Moment};
use crate::fields::Fields;
use crate::prompt::Pick;
use crate::site::Scope;

pub(super) static PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    mcp_name: "gemini",
    programs: &["gemini"],
    directory: |machine| machine.in_home(".gemini"),
    project_targets: |_, root| targets(&root.join(".gemini"), root),
    user_targets: |_, directory| targets(directory, directory),
    last_step: |scope| match scope {
        Scope::Project => "start a new session, and trust this folder when asked",
        Scope::User => "start a new session",
    },
    hooks_step: None,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: Dialect {
        recognise,
        events: &[
            ("BeforeAgent", Moment::Prompt),
            ("BeforeTool", Moment::BeforeTool),
            ("AfterTool", Moment::AfterTool),
            ("AfterAgent", Moment::TurnEnd),
            ("PreCompress", Moment::Compaction),
        ],
        fields: &[(Field::LastMessage, "prompt_response"), (Field::Identity, "timestamp")],
        picks,
        context_at: &[Moment::Start, Moment::Prompt, Moment::AfterTool],
        gates: &[Gate::Deny],
        render_gate: |_, gate, reason| json!({"decision": gate, "reason": reason}),
        render_return: |_, reason| json!({"decision": "deny", "reason": reason}),
        ..PLAIN_DIALECT
    },
};

fn targets(settings: &Path, instructions: &Path) -> Vec<Target> {
    let server = JsonServer::new(Syntax { comments: true, trailing_commas: false }, json!({"command": PROGRAM}));
    vec![Target::server(server, settings.join("settings.json")), Target::instructions([instructions.join("GEMINI.md")])]
}

fn recognise(payload: &Fields) -> Certainty {
    let has_its_event = PROFILE.dialect.events.iter().any(|(name, _)| payload.is("hook_event_name", name));
    let transcript = payload.text("transcript_path").unwrap_or_default().replace('\\', "/");
    Certainty::Sure.when(payload.has("timestamp") && (has_its_event || transcript.contains("/.gemini/")))
}

fn picks(tool: &str, payload: &Fields) -> Vec<Pick> {
    if tool != "ask_user" {
        return Vec::new();
    }
    let result = payload.text("tool_response.llmContent").and_then(|result| Fields::parse(&result));
    let input = payload.object("tool_input");
    // It numbers the questions.
    let pick = |(number, answer): (String, String)| {
        let menu = input.objects("questions").nth(number.parse().ok()?)?;
        Some(Pick::from_menu(&menu, menu.text("question")?, answer))
    };
    result.unwrap_or_default().object("answers").pairs().into_iter().filter_map(pick).collect()
}
