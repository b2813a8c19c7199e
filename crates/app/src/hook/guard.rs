//! The guard, before a tool runs.

use std::path::Path;

use forge_agents::hook::{Answer, Event, Gate, ToolCall};
use forge_base::Problem;
use forge_store::{Config, GuardMode, Store};

use crate::guard::{Finding, Rules};

pub(super) fn before(event: &Event, call: &ToolCall, store: &Store, directory: &Path) -> Result<Answer, Problem> {
    let project = store.project();
    let Some(change) = crate::guard::ToolCall::read(&call.name, &call.input, directory) else {
        return Ok(Answer::default());
    };
    let config = Config::read(project);
    let gate = match config.guard {
        GuardMode::Off => return Ok(Answer::default()),
        GuardMode::Inform => None,
        GuardMode::Ask => Some(Gate::Ask),
        GuardMode::Deny => Some(Gate::Deny),
    };
    let report = change.check(&Rules::cached(store)?, project.root());
    let gate = gate.filter(|gate| !report.findings.is_empty() && event.carries(*gate));
    let findings = [report.findings, report.disputed].concat();
    let Some(first) = findings.first() else { return Ok(Answer::default()) };
    let mut message = Finding::message(&findings);
    if gate.is_some() && config.is_guard_assumed {
        message +=
            "\nThe guard denies because its mode in `.forge/config.toml` cannot be read; `forge doctor` says why.";
    }
    if gate.is_none() && event.defers_tool_context() {
        crate::guard::hold_back(project, &key(event, call), &message);
    }
    Ok(Answer { context: Some(message), notices: vec![format!("Forge: this {}", first.predicate())], gate })
}

/// What [`before`] could not tell this client then.
pub(super) fn after(event: &Event, call: &ToolCall, store: &Store) -> Option<String> {
    event.defers_tool_context().then(|| crate::guard::take_held_back(store.project(), &key(event, call)))?
}

fn key(event: &Event, call: &ToolCall) -> String {
    format!("{} {} {}", event.conversation, event.subagent.as_deref().unwrap_or_default(), call.name)
}
