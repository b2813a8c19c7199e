//! How a project stands: what its agents know, what that prevented, and what needs the user.

use forge_agents::hook::HookLog;
use forge_agents::setup::Site;
use forge_agents::{Client, Machine};
use forge_base::Problem;
use forge_memory::decisions::{Candidate, Key, Kind, Use, UseKind};
use forge_store::{Memos, Store};
use jiff::SignedDuration;
use serde::Serialize;

use crate::{Context, Memory, records};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figures {
    /// Those in force, ADRs and rules from rule files too.
    pub records: usize,
    pub checked: usize,
    /// In the last seven days.
    pub refusals: usize,
    pub waiting: usize,
}

impl Figures {
    pub fn of(memory: &Memory, refusals: usize, waiting: usize) -> Self {
        let model = &memory.model;
        let known = || model.everything().filter(|it| model.is_live(it) && !it.is_noted() && it.kind != Kind::Tension);
        let checked = known().filter(|record| record.is_firm() && record.text(Key::Checks).is_some()).count();
        Self { records: known().count(), checked, refusals, waiting }
    }
}

pub fn recent_refusals(memos: Memos<'_>) -> forge_store::Result<usize> {
    let refusals = memos.with_key::<Use>(UseKind::Refusal.as_str())?;
    Ok(refusals.iter().filter(|used| memos.now().duration_since(used.time) < WEEK).count())
}

/// What is most worth doing.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Next {
    Setup,
    /// No hook has run yet.
    Doctor,
    Review,
    /// There are ADRs or rules, and none has cues or checks.
    Adopt,
    /// Nothing but to work.
    Talk,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub project: String,
    pub branch: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    pub clients: Vec<Client>,
    /// From the branch's handoff.
    pub next_step: String,
    pub next: Next,
    pub warnings: Vec<Problem>,
}

pub fn read(context: &Context, store: &Store, machine: Machine) -> Result<Status, Problem> {
    let (memory, (candidates, refusals)) =
        Memory::read_with(store, &context.home, |memos| Ok((Candidate::pending(memos)?, recent_refusals(memos)?)))?;
    let figures = Figures::of(&memory, refusals, records::waiting(&memory, &candidates).len());
    let site = Site::new(machine, &context.home, Some(store.project().root()));
    let clients: Vec<Client> =
        Client::ALL.into_iter().filter(|it| site.is_connected(*it) || site.has_plugin(*it)).collect();
    let model = &memory.model;
    let next = if clients.is_empty() {
        Next::Setup
    } else if figures.waiting > 0 {
        Next::Review
    } else if !HookLog::of(store.project()).has_fired(None)
        && clients.iter().all(|it| !HookLog::of(store.project()).has_served(*it))
    {
        Next::Doctor
    } else if model.in_place().next().is_some() && model.all().all(|record| record.text(Key::Annotates).is_none()) {
        Next::Adopt
    } else {
        Next::Talk
    };
    let next_step = memory.shelf.session.text("nextStep").to_owned();
    Ok(Status {
        project: memory.name(),
        branch: memory.work.branch,
        figures,
        clients,
        next_step,
        next,
        warnings: memory.warnings,
    })
}
