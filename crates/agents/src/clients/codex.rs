//! Codex. Its transcripts have a legacy and a paginated form.

use std::path::{Path, PathBuf};

use forge_base::paths::real_path;
use forge_base::{Problem, toml};
use serde_json::json;

use super::{PLAIN_DIALECT, Profile};
use crate::config::file::read_plain;
use crate::config::{Hooks, Shape, Syntax, Target, TomlServer};
use crate::dialect::{Certainty, Dialect, Field, Gate};
use crate::fields::Fields;
use crate::machine::Machine;
use crate::site::{Scope, Site};
use crate::transcript_format::{Format, Line, Lines, Message, Roots, Said, Session, children, file_name, holds, time};

pub(super) static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    mcp_name: "codex",
    programs: &["codex"],
    directory,
    project_targets: |_, root| targets(&root.join(".codex"), root),
    user_targets: |_, directory| targets(directory, directory),
    last_step: |scope| match scope {
        Scope::Project => "trust this project when asked, then trust Forge's hooks under `/hooks`",
        Scope::User => "start a new session, and trust Forge's hooks under `/hooks`",
    },
    hooks_step: Some("start `codex` here, and trust Forge's hooks under `/hooks`"),
    withholds: |_| true,
    has_plugin: |_| false,
    obstacle,
    dialect: Dialect {
        recognise,
        fields: &[(Field::Identity, "turn_id")],
        sees_reads: false,
        gates: &[Gate::Deny],
        render_return: |_, reason| json!({"decision": "block", "reason": reason}),
        ..PLAIN_DIALECT
    },
    transcripts: Format { find, may_matter, read: read_line, rolls_back: true },
};

/// It ties the user's trust to each definition, so these must not change.
const HOOKS: Hooks = Hooks {
    syntax: Syntax::STRICT,
    events: &[
        ("SessionStart", None),
        ("SubagentStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("Bash|Edit|MultiEdit|NotebookEdit|Write")),
        ("PostToolUse", None),
        ("Stop", None),
        ("SessionEnd", None),
    ],
    shape: Shape::Grouped,
};

fn directory(machine: &Machine) -> Option<PathBuf> {
    machine.directory_in("CODEX_HOME").or_else(|| machine.in_home(".codex"))
}

fn targets(settings: &Path, instructions: &Path) -> Vec<Target> {
    // It reads the override in place of `AGENTS.md`.
    let instead = instructions.join("AGENTS.override.md");
    vec![
        Target::server(TomlServer, settings.join("config.toml")),
        Target::hooks(HOOKS, [settings.join("hooks.json")]),
        Target::instructions([if instead.exists() { instead } else { instructions.join("AGENTS.md") }]),
    ]
}

fn obstacle(site: &Site) -> Option<Problem> {
    let root = real_path(site.root.as_ref()?);
    if !Target::server(TomlServer, root.join(".codex/config.toml")).is_there() {
        return None;
    }
    let config = toml::parse(&read_plain(&directory(&site.machine)?.join("config.toml"))?).ok()?;
    let main = site.repository.as_ref().and_then(|git| git.common_directory().parent());
    let projects = config.get("projects").and_then(|projects| projects.as_table_like());
    let is_trusted = projects.into_iter().flat_map(|projects| projects.iter()).any(|(path, project)| {
        let path = real_path(Path::new(path));
        let level = project.get("trust_level").and_then(|level| level.as_str());
        level == Some("trusted") && (root.starts_with(&path) || main == Some(&path))
    });
    let problem = Problem::new("it does not trust this project, and so ignores `.codex/`");
    (!is_trusted).then(|| problem.with_hint("start `codex` here, and trust the project when asked"))
}

fn recognise(payload: &Fields) -> Certainty {
    // Outside a turn only the transcript gives it away: Claude Code always names one, and never a rollout.
    let has_its_transcript = match payload.text("transcript_path") {
        Some(path) => path.replace('\\', "/").contains("/rollout-"),
        None => payload.has("model"),
    };
    Certainty::Likely.when((payload.has("turn_id") || has_its_transcript) && !payload.has("timestamp"))
}

fn find(directory: &Path, roots: &Roots) -> Vec<PathBuf> {
    let plain_name = |file: &Path| file_name(file).trim_end_matches(".zst").to_owned();
    let mut level = vec![directory.join("sessions"), directory.join("archived_sessions")];
    let mut files = Vec::new();
    // Year, month, day and file.
    for _ in 0..4 {
        let (folders, others): (_, Vec<_>) = level.iter().flat_map(|it| children(it)).partition(|path| path.is_dir());
        files.extend(others.into_iter().filter(|file| plain_name(file).ends_with(".jsonl")));
        level = folders;
    }
    // A name starts with its time. While a file is being compressed it exists in both forms.
    files.sort_by_cached_key(|file| file_name(file));
    files.dedup_by_key(|file| plain_name(file));
    files.retain(|file| match first_line(file) {
        Some(Line::Session(session)) => !session.is_subagent && session.cwd.is_some_and(|cwd| roots.hold(&cwd)),
        // Reading it will tell of a change of format, which passing it over would hide.
        other => other.is_some(),
    });
    files
}

fn first_line(file: &Path) -> Option<Line> {
    let mut lines = Lines::open(Some(file).filter(|file| file.is_file())?).ok()?;
    loop {
        let bytes = lines.next().ok()??;
        if !bytes.trim_ascii().is_empty() {
            return Some(PROFILE.transcripts.line(bytes));
        }
    }
}

const WORDS: [&str; 7] = [
    r#""session_meta""#,
    r#""user_message""#,
    r#""UserMessage""#,
    r#""agent_message""#,
    r#""AgentMessage""#,
    r#""assistant""#,
    r#""thread_rolled_back""#,
];

fn may_matter(line: &[u8]) -> bool {
    WORDS.iter().any(|word| holds(line, word))
}

fn read_line(line: &Fields) -> Option<Line> {
    let payload = line.object("payload");
    let said = match (line.text("type")?.as_str(), payload.text("type").unwrap_or_default().as_str()) {
        ("session_meta", _) => return Some(Line::Session(session(&payload))),
        ("event_msg", "thread_rolled_back") => return payload.raw("num_turns")?.parse().ok().map(Line::RolledBack),
        // A prompt with no text still counts when turns are rolled back.
        ("event_msg", "user_message") => Said::Prompt(payload.text("message").unwrap_or_default()),
        ("event_msg", "agent_message") => Said::Assistant(payload.text("message")?),
        ("event_msg", "item_completed") => {
            let item = payload.object("item");
            match item.text("type")?.as_str() {
                "UserMessage" => Said::Prompt(item.content("content").unwrap_or_default()),
                "AgentMessage" => Said::Assistant(item.content("content")?),
                _ => return None,
            }
        }
        // Such an item in the user's role is a copy of an event, or was injected.
        ("response_item", "message") if payload.is("role", "assistant") => Said::Assistant(payload.content("content")?),
        _ => return None,
    };
    Some(Line::Message(Message { said, time: time(line), id: None, parent: None, conversation: None, cwd: None }))
}

fn session(payload: &Fields) -> Session {
    Session {
        id: payload.text("id"),
        cwd: payload.text("cwd"),
        is_subagent: payload.object("source").has("subagent") || payload.is("thread_source", "subagent"),
        copy_of: payload.text("forked_from_id").filter(|_| !payload.is("history_mode", "paginated")),
    }
}
