//! Taking one turn of a conversation, whichever front end it came by.

use std::time::Duration;

use forge_base::Problem;
use forge_memory::decisions::{Caller, Heard, Listener, Record, Speaker, Taken, Told, Turn};
use forge_store::Store;
use serde_json::Value;

use crate::{Connection, Context, Memory, remember, reminders};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub text: &'a str,
    /// The assistant's message just before. A hook knows it by itself.
    pub previous: Option<&'a str>,
    pub from: FrontEnd<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FrontEnd<'a> {
    Command { dry_run: bool },
    Tool { connection: Connection<'a>, speaker: Speaker, items: &'a [Value] },
    Hook(Delivery<'a>),
}

/// How a hook got a prompt, and what its client takes in answer.
#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    pub conversation: &'a str,
    /// Equal for two deliveries of one event.
    pub key: &'a str,
    pub listener: Listener,
}

#[derive(Debug)]
pub struct Report {
    pub taken: Taken,
    /// For an agent, the live records nearest to what was captured.
    pub related: Vec<Record>,
    /// Lines on what the user's other projects say of it, if they asked for that.
    pub precedents: Vec<String>,
    /// The code index is behind.
    pub stale_index: Option<Problem>,
    /// For a hook, which gets nothing else.
    pub told: Told,
}

pub fn take(context: &Context, store: &Store, request: Request<'_>) -> Result<Report, Problem> {
    let branch = store.project().repository().map(forge_store::Repository::head_name);
    let base = |text, caller| Turn {
        branch: branch.as_deref(),
        previous: request.previous,
        for_provider: context.provider.is_on(),
        ..Turn::new(text, caller)
    };
    let mut report = Report {
        taken: Taken::nothing(),
        related: Vec::new(),
        precedents: Vec::new(),
        stale_index: None,
        told: Told::default(),
    };
    if let FrontEnd::Hook(Delivery { conversation, key, listener }) = request.from {
        let remind = |snapshot: &_, model: &_| reminders(store.project(), &context.home, snapshot, model, request.text);
        let heard = Heard::prompt(store, conversation, request.text, key);
        return Ok(Report { told: heard.keep(store, context.provider.is_on(), listener, &remind)?, ..report });
    }

    forge_memory::decisions::check_text(request.text)?;
    let typed = forge_agents::user_words(request.text);
    let text = typed.as_deref().unwrap_or(request.text);
    match request.from {
        FrontEnd::Tool { connection, speaker, items } => {
            let agent = connection.agent(store);
            let items = remember::read_items(context, store, agent, items);
            if typed.is_none() && items.is_empty() {
                return Ok(report);
            }
            let is_hearsay = remember::is_hearsay(context, store, text);
            // Where hooks run, they tell what the user wrote or picked.
            let is_anothers = is_hearsay || typed.is_none() && !agent.hooks_run;
            let speaker = if is_anothers { Speaker::System } else { speaker };
            report.stale_index = forge_code::refresh(store.project()).1;
            report.taken = forge_memory::decisions::take_turn(
                store,
                &Turn { speaker, items: &items, ..base(text, Caller::Tool(agent)) },
            )?;
            if is_hearsay {
                report.taken.outcome.warnings.push(Problem::new("another workspace sent these words, not the user"));
            }
            report.related = remember::related(context, store, &report.taken.outcome);
        }
        FrontEnd::Command { dry_run } if typed.is_some() => {
            report.taken = forge_memory::decisions::take_turn(store, &Turn { dry_run, ..base(text, Caller::Command) })?;
        }
        FrontEnd::Command { .. } | FrontEnd::Hook(_) => {}
    }
    report.precedents = crate::precedents_of_turn(context, store.project(), &mut report.taken.outcome);
    Ok(report)
}

/// Does what a hook had no time for: fills the caches, and takes what is spooled.
pub fn catch_up(context: &Context, store: &Store) -> Result<(), Problem> {
    let Memory { snapshot, model, .. } = Memory::read(store, &context.home)?;
    reminders(store.project(), &context.home, &snapshot, &model, "Any search builds the index");
    forge_memory::decisions::catch_up(store, context.provider.is_on(), Duration::MAX)?;
    // Hooks that came meanwhile have left more.
    Ok(forge_memory::decisions::catch_up(store, context.provider.is_on(), Duration::MAX)?)
}
