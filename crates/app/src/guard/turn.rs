//! What a conversation's turn has done so far, and the check at its end.

use std::collections::BTreeSet;
use std::time::SystemTime;

use forge_agents::hook::{Answer, Event, Gate};
use forge_base::Problem;
use forge_code::guard::{self as engine, Baseline, Due, Finding, Kind, Rule};
use forge_memory::decisions;
use forge_memory::decisions::{Use, UseKind};
use forge_store::{Config, GuardMode, Store};
use serde::{Deserialize, Serialize};

use super::message;
use super::rules::Rules;
use crate::hook_cache::Cache;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Turn {
    /// When the user's prompt came, or else the first tool.
    pub(super) started: Option<SystemTime>,
    /// A tool that can write has been called. A turn of talk alone is not checked.
    pub(super) has_tools: bool,
    /// Only its first tool waits for the baseline, whether or not that gets done.
    pub(super) has_baseline: bool,
    pub(super) due: Due,
    /// The record and the file of each finding that was shown before its tool ran.
    pub(super) shown: BTreeSet<(String, String)>,
    /// The conversation's user knows of the checks that are not valid.
    pub(super) is_warned: bool,
}

impl Turn {
    pub(super) fn key(conversation: &str) -> String {
        format!("turn {conversation}")
    }

    pub(super) fn baseline_key(conversation: &str) -> String {
        format!("baseline {conversation}")
    }

    /// Leaves what outlasts a turn, and returns the rest.
    fn restart(&mut self, started: Option<SystemTime>) -> Self {
        let ended = self.clone();
        self.due.begin_turn();
        *self = Self { started, due: self.due.clone(), is_warned: self.is_warned, ..Self::default() };
        ended
    }
}

/// Whether any of them is about more than a single call.
pub(super) fn watch_turns(rules: &[Rule]) -> bool {
    rules.iter().any(|rule| rule.check().is_none_or(|check| !matches!(check.kind, Kind::Command | Kind::Edit)))
}

/// Whether a finding holds the agent up, and how.
pub(super) fn gate(mode: Option<GuardMode>, finding: &Finding) -> Option<Gate> {
    match mode {
        _ if finding.disputed_by.is_some() => None,
        None => finding.binds.then_some(Gate::Deny),
        Some(GuardMode::Off | GuardMode::Inform) => None,
        Some(GuardMode::Ask) => Some(Gate::Ask),
        Some(GuardMode::Deny) => Some(Gate::Deny),
    }
}

/// A waiver that cannot be read lifts nothing.
pub(super) fn drop_waived(findings: &mut Vec<Finding>, store: &Store, conversation: &str) {
    if !findings.is_empty() {
        let waived = decisions::waived(store, conversation).unwrap_or_default();
        findings.retain(|finding| !waived.contains(&finding.record.record_id));
    }
}

pub(super) fn count(store: &Store, kind: UseKind, findings: &[Finding], text: &str) {
    let records: BTreeSet<String> = findings.iter().map(|finding| finding.record.record_id.clone()).collect();
    let deed = |first: &Finding| {
        let subject = if first.line == 0 { "a command".to_owned() } else { format!("`{}`", first.location()) };
        format!("{subject} {} {}", first.action, first.evidence)
    };
    let occasion = findings.first().map_or("a call could have changed your rules".to_owned(), deed);
    Use::new(kind, records.into_iter().collect(), text.len()).on(&occasion).count(store);
}

pub(crate) fn begin_turn(cache: &Cache<'_>, conversation: &str) {
    let now = SystemTime::now();
    if cache.update(&Turn::key(conversation), |turn: &mut Turn| turn.restart(Some(now))).has_baseline {
        cache.take::<Baseline>(&Turn::baseline_key(conversation));
    }
}

/// Sends the agent back, once, for what the turn broke by other means than a tool that was checked.
pub(crate) fn end_turn(store: &Store, conversation: &str, event: &Event) -> Result<Answer, Problem> {
    let project = store.project();
    let cache = Cache::open(store);
    let turn = cache.update(&Turn::key(conversation), |turn: &mut Turn| turn.restart(None));
    let baseline = cache.take(&Turn::baseline_key(conversation)).or(turn.started.map(Baseline::since));
    let Some(baseline) = baseline.filter(|_| turn.has_tools && !event.must_end) else { return Ok(Answer::default()) };
    let mode = Config::read(project).guard;
    let rules = Rules::cached(&cache)?.all;
    let (report, changed) = match project.repository() {
        Some(_) => engine::check_turn(project, &rules, &baseline)?,
        None => Default::default(),
    };
    let mut notices = message::not_checked(&report);
    let mut findings = [report.findings, turn.due.at_end(&rules, &changed)].concat();
    findings.retain(|finding| !turn.shown.contains(&(finding.record.record_id.clone(), finding.file.clone())));
    drop_waived(&mut findings, store, conversation);
    findings.sort_by_key(|finding| gate(mode, finding).is_none());
    notices.extend(message::notice_of_turn(&findings));
    findings.retain(|finding| gate(mode, finding).is_some());
    let context = (!findings.is_empty()).then(|| message::of_turn(&findings));
    context.iter().for_each(|text| count(store, UseKind::Refusal, &findings, text));
    Ok(Answer { gate: context.as_ref().map(|_| Gate::Deny), context, notices })
}
