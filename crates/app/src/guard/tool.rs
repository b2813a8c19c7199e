//! The guard before and after an agent's tool.

use std::time::SystemTime;

use forge_agents::hook::{self, Answer, Event, Gate};
use forge_base::Problem;
use forge_code::guard::{Baseline, Due, Finding, Place, Report, Rule, ToolCall};
use forge_memory::decisions::UseKind;
use forge_store::{Config, GuardMode, Project, Store};
use serde_json::json;

use super::message;
use super::rules::{self, Rules};
use super::turn::{Turn, count, drop_waived, gate, watch_turns};
use crate::Context;
use crate::hook_cache::Cache;

/// What would happen to a call.
#[derive(Debug, Default)]
pub struct Trial {
    pub gate: Option<Gate>,
    pub findings: Vec<Finding>,
    /// How it could change the rules themselves.
    pub tampering: Option<String>,
    /// The `run` checks that stop it too, if they are due by then.
    pub if_due: Vec<Finding>,
    pub warnings: Vec<Problem>,
}

fn read(context: &Context, project: &Project, tool: &str, input: &serde_json::Value) -> Option<ToolCall> {
    let place = Place { root: project.root(), directory: &context.directory, home: context.home.user.as_deref() };
    ToolCall::read(tool, input, place)
}

fn judge(
    context: &Context,
    project: &Project,
    mode: Option<GuardMode>,
    call: &ToolCall,
    mut findings: Vec<Finding>,
) -> Trial {
    let private: Vec<_> = [project.private_directory()]
        .into_iter()
        .chain(context.home.forge.iter().map(|home| home.join("model")))
        .collect();
    let tampering = call.tampering(&private);
    let asks = tampering.is_some() && mode != Some(GuardMode::Inform);
    findings.sort_by_key(|finding| gate(mode, finding).is_none());
    let gate = findings.first().and_then(|finding| gate(mode, finding)).or(asks.then_some(Gate::Ask));
    Trial { gate, findings, tampering, ..Trial::default() }
}

/// `forge check --try`. Nothing is run.
pub fn try_command(context: &Context, command: &str) -> Result<Trial, Problem> {
    let store = context.store()?;
    let project = store.project();
    let mode = Config::read(project).guard;
    let call = read(context, project, "Bash", &json!({"command": command})).unwrap_or_default();
    if mode == Some(GuardMode::Off) {
        return Ok(Trial {
            warnings: vec![Problem::new("the guard is off in `.forge/config.toml`")],
            ..Trial::default()
        });
    }
    let cache = Cache::open(&store);
    cache.look()?;
    let Rules { all: rules, problems, .. } = Rules::cached(&cache)?;
    let Report { findings, disputed, mut warnings, .. } = call.check(&rules, project);
    warnings.extend(problems.iter().map(|problem| rules::warning(problem)));
    let if_due = Due::all(&rules).follow(&rules, &call, project.root());
    Ok(Trial { if_due, warnings, ..judge(context, project, mode, &call, [findings, disputed].concat()) })
}

pub(crate) fn before_tool(
    context: &Context,
    store: &Store,
    conversation: &str,
    event: &Event,
    tool: &hook::ToolCall,
) -> Result<Answer, Problem> {
    let project = store.project();
    let Some(call) = read(context, project, &tool.name, &tool.input) else { return Ok(Answer::default()) };
    let config = Config::read(project);
    if config.guard == Some(GuardMode::Off) {
        return Ok(Answer::default());
    }
    let cache = Cache::open(store);
    let check = |rules: &[Rule]| {
        let mut turn: Turn = cache.get(&Turn::key(conversation)).unwrap_or_default();
        let report = call.check(rules, project);
        let notices = message::not_checked(&report);
        ([report.findings, turn.due.follow(rules, &call, project.root()), report.disputed].concat(), notices)
    };
    let mut known = Rules::cached(&cache)?;
    let (mut findings, mut notices) = check(&known.all);
    if known.may_be_outdated(project, &findings) {
        cache.look()?;
        known = Rules::cached(&cache)?;
        (findings, notices) = check(&known.all);
    }
    let Rules { all: rules, problems, .. } = known;
    drop_waived(&mut findings, store, conversation);
    let trial = judge(context, project, config.guard, &call, findings);
    let mut answer = answer(&trial, event);
    if let (Some(text), Some(_), true) = (&mut answer.context, answer.gate, config.is_guard_assumed) {
        *text += "\nThe guard denies because its mode in `.forge/config.toml` cannot be read; `forge doctor` says why.";
    }
    let kind = if answer.gate.is_some() { UseKind::Refusal } else { UseKind::Reminder };
    answer.context.iter().for_each(|text| count(store, kind, &trial.findings, text));
    if answer.gate == Some(Gate::Deny) {
        return Ok(answer);
    }
    if let Some(text) = answer.context.as_ref().filter(|_| event.defers_tool_context()) {
        cache.put(&message_key(event, tool), text);
    }
    if !problems.is_empty()
        && !cache.update(&Turn::key(conversation), |turn: &mut Turn| std::mem::replace(&mut turn.is_warned, true))
    {
        notices.extend(problems.iter().map(|problem| format!("Forge: {problem}")));
    }
    if watch_turns(&rules) {
        note_call(store, &cache, conversation, &rules, &call, &trial.findings);
    }
    answer.notices.append(&mut notices);
    Ok(answer)
}

fn answer(trial: &Trial, event: &Event) -> Answer {
    // Where the client cannot ask, what binds is refused, and the rest only informs.
    let binds = trial.tampering.is_some() || trial.findings.iter().any(|finding| finding.binds);
    let fallback = Some(Gate::Deny).filter(|deny| binds && event.carries(*deny));
    let gate = trial.gate.and_then(|gate| if event.carries(gate) { Some(gate) } else { fallback });
    let mut answer = Answer { gate, ..Answer::default() };
    let mut texts = Vec::new();
    if let Some(first) = trial.findings.first() {
        texts.push(message::of_call(&trial.findings, gate == Some(Gate::Deny)));
        answer.notices.push(format!("Forge: this {}", first.predicate()));
    }
    if let Some(deed) = &trial.tampering {
        texts.push(message::of_tampering(deed));
        answer.notices.push(format!("Forge: this {deed}, which could change your rules"));
    }
    Answer { context: (!texts.is_empty()).then(|| texts.join("\n")), ..answer }
}

/// Notes a call that goes ahead. The first of a turn also takes the baseline for its end.
fn note_call(store: &Store, cache: &Cache<'_>, conversation: &str, rules: &[Rule], call: &ToolCall, shown: &[Finding]) {
    let project = store.project();
    let has_baseline = cache.update(&Turn::key(conversation), |turn: &mut Turn| {
        turn.has_tools = true;
        turn.started.get_or_insert(SystemTime::now());
        turn.shown.extend(shown.iter().map(|finding| (finding.record.record_id.clone(), finding.file.clone())));
        // No hook follows a command that fails, and tests that fail have run all the same.
        if call.runs_commands() {
            turn.due.follow(rules, call, project.root());
        }
        std::mem::replace(&mut turn.has_baseline, true)
    });
    // Without one, the files' times tell what the turn changed.
    if let Some(Ok(baseline)) =
        project.repository().filter(|_| !has_baseline).map(|git| Baseline::take(project, git, rules))
    {
        cache.put(&Turn::baseline_key(conversation), &baseline);
    }
}

/// Notes what a tool did. Returns what was held back for a client that takes no message before a tool.
pub(crate) fn after_tool(
    context: &Context,
    store: &Store,
    conversation: &str,
    event: &Event,
    tool: &hook::ToolCall,
) -> Result<Option<String>, Problem> {
    let project = store.project();
    let Some(call) = read(context, project, &tool.name, &tool.input) else { return Ok(None) };
    if Config::read(project).guard == Some(GuardMode::Off) {
        return Ok(None);
    }
    let cache = Cache::open(store);
    let rules = Rules::cached(&cache)?.all;
    if watch_turns(&rules) {
        cache.update(&Turn::key(conversation), |turn: &mut Turn| {
            turn.has_tools = true;
            turn.started.get_or_insert(SystemTime::now());
            turn.due.follow(&rules, &call, project.root());
        });
    }
    Ok(event.defers_tool_context().then(|| cache.take(&message_key(event, tool))).flatten())
}

fn message_key(event: &Event, tool: &hook::ToolCall) -> String {
    format!("message {} {} {}", event.conversation, event.subagent.as_deref().unwrap_or_default(), tool.name)
}
