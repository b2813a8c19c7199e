//! Claude Code. The other clients' hooks are modelled on its own.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use serde_json::{Value, json};

use super::Profile;
use crate::PROGRAM;
use crate::config::file::read_plain;
use crate::config::{Hooks, JsonServer, Shape, Syntax, Target};
use crate::dialect::Moment::{AfterTool, BeforeTool, Compaction, Prompt, SessionEnd, Start, SubagentStart, TurnEnd};
use crate::dialect::{Certainty, Dialect, Field, Gate, Reply};
use crate::fields::Fields;
use crate::machine::Machine;
use crate::prompt::Pick;
use crate::site::{Scope, Site};
use crate::transcript_format::{Format, Line, Message, Roots, Said, children, file_name, holds, time};

const DIRECTORY_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";
/// The plugin, and the marketplace that lists it.
const PLUGIN: &str = "forge@forge";

pub(super) static PROFILE: Profile = Profile {
    name: "claude-code",
    title: "Claude Code",
    mcp_name: "claude-code",
    programs: &["claude"],
    directory,
    project_targets,
    user_targets,
    last_step: |scope| match scope {
        Scope::Project => "start a new session, and approve the `forge` server when asked",
        Scope::User => "start a new session",
    },
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |site| settings(site).find_map(|(_, all)| all["enabledPlugins"][PLUGIN].as_bool()) == Some(true),
    obstacle,
    dialect: DIALECT,
    transcripts: TRANSCRIPTS,
};

/// The start has no matcher, so that the brief returns after compaction.
const HOOKS: Hooks = Hooks {
    syntax: Syntax::STRICT,
    events: &[
        ("SessionStart", None),
        ("SubagentStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("Bash|PowerShell|Edit|MultiEdit|NotebookEdit|Write")),
        ("PostToolUse", None),
        ("Stop", None),
        ("SessionEnd", None),
    ],
    shape: Shape::Grouped,
};

pub(super) const DIALECT: Dialect = Dialect {
    recognise: |_| Certainty::Possible,
    events: &[
        ("SessionStart", Start),
        ("SubagentStart", SubagentStart),
        ("UserPromptSubmit", Prompt),
        ("PreToolUse", BeforeTool),
        ("PostToolUse", AfterTool),
        ("Stop", TurnEnd),
        ("PreCompact", Compaction),
        ("SessionEnd", SessionEnd),
    ],
    implied_events: &[],
    fields: &[
        (Field::Event, "hook_event_name"),
        (Field::Conversation, "session_id"),
        (Field::Directory, "cwd"),
        (Field::Subagent, "agent_id"),
        (Field::Prompt, "prompt"),
        (Field::ToolInput, "tool_input"),
        (Field::LastMessage, "last_assistant_message"),
        (Field::Identity, "prompt_id"),
        (Field::Identity, "agent_id"),
        (Field::Identity, "tool_use_id"),
        (Field::Identity, "tool_name"),
        (Field::Identity, "tool_input"),
        (Field::Identity, "source"),
    ],
    picks,
    context_at: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool],
    notices_at: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, TurnEnd, Compaction],
    sees_reads: true,
    gates: &[Gate::Ask, Gate::Deny],
    render,
    render_gate,
    render_return: |event, reason| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": reason}}),
};

/// Cursor's lines are the same, with `role` in place of `type`.
pub(super) const TRANSCRIPTS: Format = Format { find, may_matter, read: read_line, rolls_back: true };

fn directory(machine: &Machine) -> Option<PathBuf> {
    machine.directory_in(DIRECTORY_VARIABLE).or_else(|| machine.in_home(".claude"))
}

pub(super) fn server(file: PathBuf) -> Target {
    Target::server(JsonServer::new(Syntax::STRICT, json!({"type": "stdio", "command": PROGRAM})), file)
}

fn project_targets(site: &Site, root: &Path) -> Vec<Target> {
    let hooks = Target::hooks(HOOKS, [root.join(LOCAL_SETTINGS), root.join(SHARED_SETTINGS)]);
    let hooks = Target { inherited: inherited_settings(site), ..hooks };
    vec![server(root.join(".mcp.json")), hooks, Target::instructions(instruction_files(root))]
}

fn user_targets(site: &Site, directory: &Path) -> Vec<Target> {
    // This file is beside the directory, unless the user has moved the directory.
    let state = match site.machine.directory_in(DIRECTORY_VARIABLE) {
        Some(moved) => moved.join(".claude.json"),
        None => directory.with_file_name(".claude.json"),
    };
    let hooks = Target::hooks(HOOKS, [directory.join("settings.json")]);
    vec![server(state), hooks, Target::instructions([directory.join("CLAUDE.md")])]
}

/// Creating a `CLAUDE.md` would stop Claude Code from reading `AGENTS.md`, so the fallback is a rule file.
fn instruction_files(root: &Path) -> Vec<PathBuf> {
    let mut files = vec![root.join("CLAUDE.md"), root.join(".claude/CLAUDE.md")];
    let text = std::fs::read_to_string(&files[0]).unwrap_or_default();
    if text.lines().any(|line| ["@AGENTS.md", "@./AGENTS.md"].contains(&line.trim())) {
        files.insert(0, root.join("AGENTS.md"));
    }
    files.retain(|file| file.exists());
    files.push(root.join(".claude/rules/forge.md"));
    files
}

/// In a worktree, it also reads the main checkout's local settings.
fn inherited_settings(site: &Site) -> Option<PathBuf> {
    let git = site.repository.as_ref().filter(|git| !git.worktree().is_empty())?;
    Some(git.main_checkout()?.join(git.folder()).join(LOCAL_SETTINGS))
}

/// The settings files that can be read, the one that wins first.
fn settings(site: &Site) -> impl Iterator<Item = (PathBuf, Value)> {
    let in_project = |name| Some(site.root.as_ref()?.join(name));
    let users = directory(&site.machine).map(|directory| directory.join("settings.json"));
    let files = [in_project(LOCAL_SETTINGS), inherited_settings(site), in_project(SHARED_SETTINGS), users];
    files.into_iter().flatten().filter_map(|file| Syntax::STRICT.read(&read_plain(&file)?).ok().map(|all| (file, all)))
}

fn obstacle(site: &Site) -> Option<Problem> {
    let (file, is_off) = settings(site).find_map(|(file, all)| Some((file, all["disableAllHooks"].as_bool()?)))?;
    let problem = Problem::new(format!("`{}` switches off all hooks", site.display(&file)));
    is_off.then(|| problem.with_hint("remove `disableAllHooks` from it"))
}

fn picks(tool: &str, payload: &Fields) -> Vec<Pick> {
    match tool {
        "AskUserQuestion" => {
            let input = payload.object("tool_input");
            let pick = |(question, answer): (String, String)| {
                let menu = input.objects("questions").find(|menu| menu.is("question", &question));
                Pick::from_menu(&menu.unwrap_or_default(), question, answer)
            };
            payload.object("tool_response").object("answers").pairs().into_iter().map(pick).collect()
        }
        // A plan that the user turns down ends the tool with an error, for which this hook does not fire.
        "ExitPlanMode" => {
            let response = payload.object("tool_response");
            let plan = response.text("plan").filter(|_| !response.flag("isAgent"));
            Vec::from_iter(plan.map(|answer| Pick { answer, question: String::new() }))
        }
        _ => Vec::new(),
    }
}

fn render(reply: Reply<'_>) -> Value {
    let mut output = json!({});
    if let Some(context) = reply.context {
        output["hookSpecificOutput"] = json!({"hookEventName": reply.event, "additionalContext": context});
    }
    if let Some(notice) = reply.notice {
        output["systemMessage"] = notice.into();
    }
    output
}

fn render_gate(event: &str, gate: Gate, reason: &str) -> Value {
    let mut output = json!({"hookEventName": event, "permissionDecision": gate, "permissionDecisionReason": reason});
    // The reason for asking goes to the user alone.
    if gate == Gate::Ask {
        output["additionalContext"] = reason.into();
    }
    json!({"hookSpecificOutput": output})
}

fn find(directory: &Path, roots: &Roots) -> Vec<PathBuf> {
    let is_own = |folder: &PathBuf| roots.paths.iter().any(|root| is_folder_of(root, &file_name(folder)));
    let folders = children(&directory.join("projects")).filter(is_own);
    // Subagents write in folders further down.
    let mut files: Vec<PathBuf> =
        folders.flat_map(|folder| children(&folder)).filter(|file| file_name(file).ends_with(".jsonl")).collect();
    files.sort_by_cached_key(|file| {
        (file.metadata().and_then(|found| found.created().or(found.modified())).ok(), file.clone())
    });
    files
}

/// Only the folders named for a worktree itself, since nothing in a note says whose it is.
pub(crate) fn auto_memory(directory: &Path, roots: &Roots) -> Vec<PathBuf> {
    let folders = roots.paths.iter().map(|root| directory.join("projects").join(slug(root)).join("memory"));
    let mut files: Vec<PathBuf> =
        folders.flat_map(|folder| children(&folder)).filter(|file| file_name(file).ends_with(".md")).collect();
    files.sort();
    files.dedup();
    files
}

fn slug(root: &Path) -> String {
    // Longer names are cut here, and end in a hash.
    const LONGEST: usize = 200;
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    root.to_string_lossy().encode_utf16().take(LONGEST).map(letter).collect()
}

/// Whether it could have named a folder of transcripts so, for `root` or a directory within it.
fn is_folder_of(root: &Path, folder: &str) -> bool {
    folder.strip_prefix(&slug(root)).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn may_matter(line: &[u8]) -> bool {
    if holds(line, r#""type":"tool_result""#) {
        return holds(line, r#""answers""#);
    }
    [r#""user""#, r#""text""#, r#""assistant""#, r#""queued_command""#].iter().any(|word| holds(line, word))
}

fn read_line(line: &Fields) -> Option<Line> {
    let attachment = line.object("attachment");
    let is_automatic = |fields: &Fields| fields.text("origin.kind").is_some_and(|kind| kind != "human");
    let is_aside = ["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(|key| line.flag(key));
    if is_aside || is_automatic(line) || is_automatic(&attachment) {
        return None;
    }
    let said = match line.text("type").or_else(|| line.text("role"))?.as_str() {
        "assistant" => Said::Assistant(line.object("message").content("content")?),
        "user" => user(line)?,
        // Typed while the agent was at work.
        "attachment"
            if attachment.is("type", "queued_command")
                && attachment.text("commandMode").is_none_or(|mode| mode == "prompt") =>
        {
            Said::Prompt(attachment.content("prompt")?)
        }
        _ => return None,
    };
    let id = line.text("uuid");
    let conversation = line.text("sessionId");
    let cwd = line.text("cwd");
    let parent = line.raw("parentUuid").map(|_| line.text("parentUuid").unwrap_or_default());
    Some(Line::Message(Message { said, time: time(line), id, parent, conversation, cwd }))
}

fn user(line: &Fields) -> Option<Said> {
    let picks = line.object("toolUseResult").object("answers").pairs();
    if !picks.is_empty() {
        return Some(Said::Picks(picks));
    }
    let message = line.object("message");
    if message.objects("content").any(|block| block.is("type", "tool_result")) {
        return None;
    }
    message.content("content").map(Said::Prompt)
}
