//! Gemini CLI. Its server and its hooks share one file.

use std::path::Path;

use serde_json::{Value, json};

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::PROGRAM;
use crate::config::{Hooks, JsonServer, SERVER_VARIABLES, ServerAndHooks, Shape, Syntax, Target};
use crate::dialect::{Certainty, Dialect, Field, Gate, Moment};
use crate::fields::Fields;
use crate::prompt::Pick;
use crate::site::Scope;

pub(super) static PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    mcp_name: "gemini",
    programs: &["gemini"],
    directory: |machine| {
        machine.directory_in("GEMINI_CLI_HOME").map(|home| home.join(".gemini")).or(machine.in_home(".gemini"))
    },
    project_targets: |_, root| targets(&root.join(".gemini"), root),
    user_targets: |_, directory| targets(directory, directory),
    last_step: |scope| match scope {
        Scope::Project => "start a new session, and trust this folder when asked",
        Scope::User => "start a new session",
    },
    hooks_step: None,
    withholds: |name| name.ends_with("_KEY"),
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

const SYNTAX: Syntax = Syntax { comments: true, trailing_commas: false };
/// `PreCompress` is left out, since it comes with every turn.
const HOOKS: Hooks = Hooks {
    syntax: SYNTAX,
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("BeforeTool", Some("run_shell_command|write_file|replace")),
        ("AfterTool", None),
        ("AfterAgent", None),
        ("SessionEnd", None),
    ],
    shape: Shape::Gemini,
};

fn targets(settings: &Path, instructions: &Path) -> Vec<Target> {
    // It keeps from a server whatever looks like a secret, unless the entry names it.
    let keys = SERVER_VARIABLES.iter().filter(|name| name.ends_with("_KEY"));
    let server = json!({"command": PROGRAM, "env": Value::from_iter(keys.map(|name| (*name, format!("${name}"))))});
    let server = || JsonServer::new(SYNTAX, server.clone());
    let file = settings.join("settings.json");
    let instructions = Target::instructions([instructions.join("GEMINI.md")]);
    vec![Target::hooks(ServerAndHooks(server(), HOOKS), [file.clone()]), Target::server(server(), file), instructions]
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
