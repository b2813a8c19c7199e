//! Taking one turn of a conversation, whichever front end it came by.

use std::time::Duration;

use forge_base::Problem;
use forge_base::parallel;
use forge_code::Wait;
use forge_memory::decisions::{self, Caller, Heard, Listener, Record, Speaker, Taking, Turn};
use forge_memory::decisions::{EffectKind, Kind, Outcome};
use forge_store::{Repository, Store};
use serde_json::Value;

use crate::recall::Reminders;
use crate::{Connection, Context, Memory, projects, recall, related_code, remember};

pub use forge_memory::decisions::{Topic, TurnResult};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub text: &'a str,
    /// The assistant's message just before. A hook knows it by itself.
    pub previous: Option<&'a str>,
    pub from: FrontEnd<'a>,
}

#[derive(Clone, Copy)]
pub enum FrontEnd<'a> {
    Command { dry_run: bool },
    Tool { connection: Connection<'a>, speaker: Speaker, items: &'a [Value] },
    Hook(Delivery<'a>),
}

/// How a hook got a prompt, and what its client takes in answer.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    pub conversation: &'a str,
    /// Equal for two deliveries of one event.
    pub key: &'a str,
    pub listener: Listener,
}

#[derive(Debug, Default)]
pub struct Report {
    pub taken: TurnResult,
    /// For an agent, the live records nearest to what was captured.
    pub related: Vec<Record>,
    /// Lines on what the user's other projects say of it, if they asked for that.
    pub precedents: Vec<String>,
    /// The code index is behind.
    pub stale_index: Option<Problem>,
    /// What a hook tells the agent.
    pub context: Option<String>,
    /// What a hook tells the user.
    pub notices: Vec<String>,
}

pub fn take(context: &Context, store: &Store, request: Request<'_>) -> Result<Report, Problem> {
    let (agent, speaker, items, dry_run) = match request.from {
        FrontEnd::Hook(delivery) => return take_prompt(context, store, request.text, delivery),
        FrontEnd::Command { dry_run } => (None, Speaker::User, &[][..], dry_run),
        FrontEnd::Tool { connection, speaker, items } => (Some(connection.agent(store)), speaker, items, false),
    };
    decisions::check_text(request.text)?;
    let mut report = Report::default();
    let typed = forge_agents::user_words(request.text);
    if typed.is_none() && items.is_empty() {
        return Ok(report);
    }
    let (store, project) = (&store.keeping_open(), store.project());
    let text = typed.as_deref().unwrap_or(request.text);
    let items = agent.map(|agent| remember::read_items(context, store, agent, items)).unwrap_or_default();
    let is_hearsay = agent.is_some() && remember::is_hearsay(context, store, text);
    // Where hooks run, they tell what the user wrote or picked.
    let is_anothers = is_hearsay || typed.is_none() && agent.is_some_and(|agent| !agent.hooks_run);

    if !dry_run {
        report.stale_index = forge_code::refresh(project).1;
    }
    let related_code = match items.is_empty() {
        true => related_code::of_turn(project, text, request.previous),
        false => related_code::of_items(project, &items),
    };
    let branch = project.repository().map(Repository::head_name);
    let turn = Turn {
        text,
        previous: request.previous,
        branch: branch.as_deref(),
        speaker: if is_anothers { Speaker::System } else { speaker },
        caller: agent.map_or(Caller::Command, Caller::Tool),
        items: &items,
        dry_run,
        for_provider: context.provider.is_on(),
        related_code: &related_code,
    };
    report.taken = decisions::take_turn(store, &turn)?;
    let outcome = &mut report.taken.outcome;
    if is_hearsay {
        outcome.warnings.push(Problem::new("another workspace sent these words, not the user"));
    }
    if agent.is_some() {
        report.related = remember::related(context, store, outcome);
        join_cortex(context, store, outcome, report.stale_index.take());
        outcome.warnings.extend_from_slice(context.provider.warnings());
    }
    report.precedents = projects::precedents_of_turn(context, project, outcome);
    Ok(report)
}

/// Adds Cortex's matches for the first decision or open question. They are shown, and never stored.
fn join_cortex(context: &Context, store: &Store, outcome: &mut Outcome, stale_index: Option<Problem>) {
    const SHOWN: usize = 3;
    let cortex = context.code.cortex();
    let is_asked_about = |record: &&Record| matches!(record.kind, Kind::Decision | Kind::Exploration);
    let captured = outcome.effects.iter().filter(|effect| effect.is_capture() && effect.what != EffectKind::Held);
    let Some(record) = captured.map(|effect| &effect.record).find(is_asked_about) else { return };
    match cortex.search(store.project().root(), record.statement(), Wait::Never) {
        Ok(matches) => outcome.code.extend(matches.into_iter().take(SHOWN)),
        Err(problem) => outcome.warnings.push(problem),
    }
    outcome.warnings.extend(stale_index);
}

fn take_prompt(context: &Context, store: &Store, text: &str, delivery: Delivery<'_>) -> Result<Report, Problem> {
    let Delivery { conversation, key, listener } = delivery;
    let heard = Heard::prompt(store, conversation, text, key);
    let spooled = store.spool(&heard).ok();
    let project = store.project();
    let related_code = &|| related_code::of_turn(project, text, None);
    let taking = Taking { for_provider: context.provider.is_on(), listener, related_code };
    // The write mostly waits for the disk, and most prompts change no record, so the searches start at once.
    let own = || {
        parallel::reserve_heap(parallel::USUAL_HEAP_BYTES);
        store.glance().and_then(|files| Some((files, Reminders::in_index(context, store, files, text)?)))
    };
    let others = || (recall::reminders_in_place(store, text), recall::pointer(context, project, text));
    let (told, (early, (in_place, pointer))) =
        parallel::both(|| heard.keep(store, spooled, taking), || parallel::both(own, others));
    let decisions::Told { prompt, notices } = told?;
    let Some((prompt, seen)) = prompt else { return Ok(Report { notices, ..Report::default() }) };
    let own = match (seen, early.filter(|(files, _)| store.glance() == Some(*files))) {
        (_, Some((_, early))) => early,
        (Some(seen), _) => Reminders::of(store, &Memory::of(project, &context.home, seen.snapshot, seen.model), text),
        (None, None) => Reminders::of(store, &Memory::read_for_prompt(store, &context.home)?, text),
    };
    let context = prompt.finish(store, own.joined(in_place).into_iter().chain(pointer).collect(), listener);
    Ok(Report { context, notices, ..Report::default() })
}

/// Does what a hook had no time for: fills the caches, and takes what is spooled.
pub(crate) fn catch_up(context: &Context, store: &Store) -> Result<(), Problem> {
    const QUERY: &str = "Any search builds the index";
    Reminders::of(store, &Memory::read_for_prompt(store, &context.home)?, QUERY);
    recall::reminders_in_place(store, QUERY);
    decisions::catch_up(store, context.provider.is_on(), Duration::MAX)?;
    // Hooks that came meanwhile have left more.
    Ok(decisions::catch_up(store, context.provider.is_on(), Duration::MAX)?)
}
