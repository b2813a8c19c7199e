//! What each event of a client does.

mod hub;

use std::time::Duration;

use forge_agents::Pick;
use forge_agents::hook::{Answer, Event, Kind, Source, ToolCall};
use forge_base::Problem;
use forge_memory::decisions::{self, Heard, Listener, Picked, RelatedCode, Taking};
use forge_memory::decisions::{Use, UseKind};
use forge_store::Store;

use crate::at_file;
use crate::hook_cache::Cache;
use crate::presence::{self, Presence};
use crate::turn::{Delivery, FrontEnd, Request};
use crate::{Context, Memory, guard};

/// Records get their vectors a few at a time, at the end of a turn, when nobody is waiting.
const EMBEDDED_AT_TURN_END: usize = 8;

/// The rest of a start's time is for the brief.
const CATCH_UP_AT_START: Duration = Duration::from_millis(300);

/// Does what a hook had no time for, unless another process is at it.
pub fn catch_up(context: &Context) -> Result<(), Problem> {
    let Some(store) = context.store_for_hook()? else { return Ok(()) };
    let work = || -> Result<(), Problem> {
        crate::turn::catch_up(context, &store)?;
        let cache = Cache::open(&store);
        guard::Rules::cached(&cache)?;
        at_file::limits(context, &cache).map(drop)
    };
    store.alone(work)?.unwrap_or(Ok(()))
}

#[derive(Default)]
pub struct Answered {
    pub answer: Answer,
    messages: Option<forge_hub::Receipt>,
}

impl Answered {
    /// For an answer that did not reach the client: the hub's messages in it are unread again.
    pub fn take_back(self) {
        self.messages.into_iter().for_each(|receipt| drop(receipt.take_back()));
    }
}

pub fn answer(event: &Event, store: &Store, context: &Context) -> Result<Answered, Problem> {
    let mut answer = from_memory(event, store, context)?;
    let is_followed = matches!(event.kind, Kind::Prompt(Some(_))) && event.picks.is_empty();
    let goes_ahead = answer.gate.is_none() || event.is_stop();
    if let Some(warning) = (goes_ahead && !is_followed).then(|| follow(event, Cache::open(store), context)).flatten() {
        answer.context = Some(answer.context.map(|context| context + "\n").unwrap_or_default() + &warning);
    }
    let is_anothers = |question: &str| {
        presence(event, Cache::open(store)).is_some_and(|it| it.is_anothers(question, &event.conversation))
    };
    let messages = hub::deliver(event, store.project(), context, &is_anothers, &mut answer);
    Ok(Answered { answer, messages })
}

fn presence<'a>(event: &Event, cache: Cache<'a>) -> Option<Presence<'a>> {
    cache.into_presence().filter(|_| !event.conversation.is_empty())
}

/// See [`Presence::follow`].
fn follow(event: &Event, cache: Cache<'_>, context: &Context) -> Option<String> {
    presence(event, cache)?.follow(context, event).ok()?
}

fn from_memory(event: &Event, store: &Store, context: &Context) -> Result<Answer, Problem> {
    let conversation = if event.conversation.is_empty() { event.client.name() } else { &event.conversation };
    if matches!(event.kind, Kind::Compaction | Kind::Start(Source::Compact | Source::Clear)) {
        at_file::forget(store, conversation, event);
        // At worst a record does not come up again.
        let _ = decisions::forget_reminders(store, conversation);
    }
    match &event.kind {
        _ if !event.picks.is_empty() => {
            let pick = |pick: &Pick| Picked { answer: pick.answer.clone(), question: pick.question.clone() };
            keep(&Heard::picks(store, conversation, event.picks.iter().map(pick)), event, store, context)?;
            Ok(Answer { context: Some(decisions::REMINDER.to_owned()), ..Answer::default() })
        }
        Kind::Start(_) | Kind::SubagentStart => {
            Ok(Answer { context: start(event, conversation, store, context)?, ..Answer::default() })
        }
        Kind::Prompt(Some(text)) => {
            let store = &store.keeping_open();
            let from = FrontEnd::Hook(Delivery { conversation, key: &event.key, listener: listener(event) });
            let report = crate::turn::take(context, store, Request { text, previous: None, from });
            let cache = Cache::open(store);
            guard::begin_turn(&cache, conversation);
            follow(event, cache, context);
            let report = report?;
            Ok(Answer { context: report.context, notices: report.notices, gate: None })
        }
        Kind::BeforeTool(call) => guard::before_tool(context, store, conversation, event, call),
        Kind::AfterTool(call) => after_tool(event, conversation, call, store, context),
        Kind::TurnEnd(_) if event.subagent.is_none() => end_turn(event, conversation, store, context),
        _ => Ok(Answer::default()),
    }
}

fn listener(event: &Event) -> Listener {
    Listener::Client { context: event.carries_context(), notices: event.carries_notice() }
}

/// Returns the lines for the user.
fn keep(heard: &Heard, event: &Event, store: &Store, context: &Context) -> Result<Vec<String>, Problem> {
    let taking = Taking {
        for_provider: context.provider.is_on(),
        listener: listener(event),
        related_code: &RelatedCode::default,
    };
    Ok(heard.keep(store, store.spool(heard).ok(), taking)?.notices)
}

fn start(event: &Event, conversation: &str, store: &Store, context: &Context) -> Result<Option<String>, Problem> {
    // What is left stays spooled.
    let _ = decisions::catch_up(store, context.provider.is_on(), CATCH_UP_AT_START);
    let brief = match &event.kind {
        Kind::Start(source) if event.subagent.is_none() => {
            let resumed = matches!(source, Source::Compact | Source::Resume | Source::Fork).then_some(conversation);
            let mut memory = Memory::read_for_brief(store, &context.home, resumed)?;
            memory.work.active = presence::others(store, conversation);
            Some(crate::brief_for_hook(&memory, event.sees_reads()))
        }
        _ => crate::subagent_brief(&Memory::read(store, &context.home)?, event.sees_reads()),
    };
    // Two starts that cannot be told apart may be two agents'.
    let is_named = !event.conversation.is_empty() && (event.kind != Kind::SubagentStart || event.subagent.is_some());
    let key = format!("{} {} {}", event.key, event.subagent.as_deref().unwrap_or_default(), store.project().scope().0);
    let is_repeat = |brief: &String| is_named && event.carries_context() && decisions::is_answered(store, &key, brief);
    let brief = brief.map(|brief| brief.text).filter(|brief| !is_repeat(brief));
    brief.iter().for_each(|text| Use::new(UseKind::Brief, Vec::new(), text.len()).count(store));
    Ok(brief)
}

fn after_tool(
    event: &Event,
    conversation: &str,
    call: &ToolCall,
    store: &Store,
    context: &Context,
) -> Result<Answer, Problem> {
    let mut answer = Answer::default();
    let mut held = Vec::new();
    if event.defers_prompt_context() && event.subagent.is_none() {
        held.extend(decisions::take_undelivered(store, conversation)?);
    }
    held.extend(guard::after_tool(context, store, conversation, event, call)?);
    if event.carries_context() {
        held.extend(at_file::after_tool(context, store, conversation, event, call)?);
    }
    answer.context = (!held.is_empty()).then(|| held.join("\n\n"));
    // Each client puts the server's name before the tool's, in a way of its own.
    if call.name.contains("forge_") && event.carries_notice() {
        answer.notices = decisions::take_announcements(store)?;
    }
    Ok(answer)
}

fn end_turn(event: &Event, conversation: &str, store: &Store, context: &Context) -> Result<Answer, Problem> {
    let message = event.last_assistant_message().unwrap_or_default();
    let told = keep(&Heard::reply(store, conversation, &message, &event.scheduled), event, store, context);
    // Hooks only glance at the folders, so this is where they learn of an edit in place.
    let _ = store.look();
    let mut answer = if event.is_stop() { guard::end_turn(store, conversation, event)? } else { Answer::default() };
    // A reply that could not be kept now is spooled, and no reason to let a finding pass.
    answer.notices.splice(..0, if answer.gate.is_some() { told.unwrap_or_default() } else { told? });
    if crate::recall::has_embedder(context.models().as_deref()) {
        crate::recall::embed_records(&Memory::read(store, &context.home)?, EMBEDDED_AT_TURN_END);
    }
    Ok(answer)
}
