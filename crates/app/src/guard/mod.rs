//! The guard: holds a change against the rules that the project's records lay down.

mod cache;
mod rules;

use std::path::Path;

use forge_agents::hook::{Answer, Event, Gate, ToolCall};
use forge_base::{Problem, budget};
use forge_code::guard as checks;
pub use forge_code::guard::{Changes, Finding, Report, Rule};
use forge_store::{Config, GuardMode, Store};

pub(crate) use self::cache::cached_rules;
pub use self::rules::rules_of;
use crate::{Context, Memory};

pub struct Checked {
    pub rules: Vec<Rule>,
    /// Its warnings include those about the records.
    pub report: Report,
    /// The project's folder within its repository.
    pub folder: String,
}

/// Reads the rules, and holds `changes` against them if any are given.
pub fn check(context: &Context, changes: Option<Changes<'_>>) -> Result<Checked, Problem> {
    let Memory { project, model, warnings, .. } = Memory::read(&context.store()?, &context.home)?;
    let rules = rules_of(&model, project.root());
    let mut report = match changes {
        Some(changes) => checks::check_changes(&project, &rules, changes)?,
        None => Report::default(),
    };
    report.warnings.splice(..0, budget::warnings(&warnings).into_iter().map(Problem::new));
    Ok(Checked { rules, report, folder: project.repository().map_or("", |git| git.folder()).to_owned() })
}

/// The answer to a tool call that an agent is about to make in `directory`.
pub(crate) fn before_tool(store: &Store, directory: &Path, event: &Event, call: &ToolCall) -> Result<Answer, Problem> {
    let project = store.project();
    let Some(change) = checks::ToolCall::read(&call.name, &call.input, directory) else {
        return Ok(Answer::default());
    };
    let config = Config::read(project);
    let gate = match config.guard {
        GuardMode::Off => return Ok(Answer::default()),
        GuardMode::Inform => None,
        GuardMode::Ask => Some(Gate::Ask),
        GuardMode::Deny => Some(Gate::Deny),
    };
    let report = change.check(&cached_rules(store)?, project.root());
    let gate = gate.filter(|gate| !report.findings.is_empty() && event.carries(*gate));
    let findings = [report.findings, report.disputed].concat();
    let Some(first) = findings.first() else { return Ok(Answer::default()) };
    let mut message = Finding::message(&findings);
    if gate.is_some() && config.is_guard_assumed {
        message +=
            "\nThe guard denies because its mode in `.forge/config.toml` cannot be read; `forge doctor` says why.";
    }
    if gate.is_none() && event.defers_tool_context() {
        cache::put(project, &message_name(event, call), Some(message.as_bytes()));
    }
    Ok(Answer { context: Some(message), notices: vec![format!("Forge: this {}", first.predicate())], gate })
}

/// What [`before_tool`] held back for a client that takes no message before a tool, once.
pub(crate) fn after_tool(store: &Store, event: &Event, call: &ToolCall) -> Option<String> {
    if !event.defers_tool_context() {
        return None;
    }
    let name = message_name(event, call);
    let message = cache::get(store.project(), &name)?;
    cache::put(store.project(), &name, None);
    String::from_utf8(message).ok()
}

fn message_name(event: &Event, call: &ToolCall) -> String {
    format!("message {} {} {}", event.conversation, event.subagent.as_deref().unwrap_or_default(), call.name)
}
