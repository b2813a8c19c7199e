//! What each event does.

use std::time::Duration;

use forge_agents::Pick;
use forge_agents::hook::{Answer, Event, Kind, Source, ToolCall};
use forge_app::turn::{Delivery, FrontEnd, Request};
use forge_app::{Context, Memory};
use forge_base::Problem;
use forge_memory::decisions::{Heard, Listener, Picked, Told};
use forge_store::Store;

use super::guard;

/// Records get their vectors a few at a time, at the end of a turn, when nobody is waiting.
const EMBEDDED_AT_TURN_END: usize = 8;

/// The rest of a start's time is for the brief.
const CATCH_UP_AT_START: Duration = Duration::from_millis(300).saturating_mul(super::SLOWNESS);

pub(super) fn to(event: &Event, store: &Store, context: &Context) -> Result<Answer, Problem> {
    Ok(super::hub::deliver(event, store.project(), &context.home, from_memory(event, store, context)?))
}

fn from_memory(event: &Event, store: &Store, context: &Context) -> Result<Answer, Problem> {
    let conversation = if event.conversation.is_empty() { event.client.name() } else { &event.conversation };
    match &event.kind {
        _ if !event.picks.is_empty() => {
            let pick = |pick: &Pick| Picked { answer: pick.answer.clone(), question: pick.question.clone() };
            keep(&Heard::picks(store, conversation, event.picks.iter().map(pick)), event, store, context)
        }
        Kind::Start(_) | Kind::SubagentStart => {
            Ok(Answer { context: start(event, conversation, store, context)?, ..Answer::default() })
        }
        Kind::Prompt(Some(text)) => {
            let from = FrontEnd::Hook(Delivery { conversation, key: &event.key, listener: listener(event) });
            Ok(answer(forge_app::turn::take(context, store, Request { text, previous: None, from })?.told))
        }
        Kind::BeforeTool(call) => guard::before(event, call, store, &context.directory),
        Kind::AfterTool(call) => after_tool(event, conversation, call, store),
        Kind::TurnEnd(_) if event.subagent.is_none() => end_turn(event, conversation, store, context),
        _ => Ok(Answer::default()),
    }
}

fn listener(event: &Event) -> Listener {
    Listener::Client { context: event.carries_context(), notices: event.carries_notice() }
}

fn answer(told: Told) -> Answer {
    Answer { context: told.context, notices: told.notices, gate: None }
}

fn keep(heard: &Heard, event: &Event, store: &Store, context: &Context) -> Result<Answer, Problem> {
    Ok(answer(heard.keep(store, context.provider.is_on(), listener(event), &|_, _| Vec::new())?))
}

fn start(event: &Event, conversation: &str, store: &Store, context: &Context) -> Result<Option<String>, Problem> {
    // What is left stays spooled.
    let _ = forge_memory::decisions::catch_up(store, context.provider.is_on(), CATCH_UP_AT_START);
    let brief = match &event.kind {
        Kind::Start(source) if event.subagent.is_none() => {
            let resumed = matches!(source, Source::Compact | Source::Resume | Source::Fork).then_some(conversation);
            Some(forge_app::brief(&Memory::read_for_start(store, &context.home, resumed)?, None))
        }
        _ => forge_app::subagent_brief(&Memory::read(store, &context.home)?),
    };
    // Two starts that cannot be told apart may be two agents'.
    let is_named = !event.conversation.is_empty() && (event.kind != Kind::SubagentStart || event.subagent.is_some());
    let key = format!("{} {} {}", event.key, event.subagent.as_deref().unwrap_or_default(), store.project().scope().0);
    let is_repeat = |brief: &String| {
        is_named && event.carries_context() && forge_memory::decisions::is_answered(store, &key, brief)
    };
    Ok(brief.map(|brief| brief.text).filter(|brief| !is_repeat(brief)))
}

fn after_tool(event: &Event, conversation: &str, call: &ToolCall, store: &Store) -> Result<Answer, Problem> {
    let mut answer = Answer::default();
    let mut held = Vec::new();
    if event.defers_prompt_context() && event.subagent.is_none() {
        held.extend(forge_memory::decisions::take_undelivered(store, conversation)?);
    }
    held.extend(guard::after(event, call, store));
    answer.context = (!held.is_empty()).then(|| held.join("\n\n"));
    // Each client puts the server's name before the tool's, in a way of its own.
    if call.name.contains("forge_") && event.carries_notice() {
        answer.notices = forge_memory::decisions::take_announcements(store)?;
    }
    Ok(answer)
}

fn end_turn(event: &Event, conversation: &str, store: &Store, context: &Context) -> Result<Answer, Problem> {
    let message = event.last_assistant_message().unwrap_or_default();
    let answer = keep(&Heard::reply(store, conversation, &message, &event.scheduled), event, store, context)?;
    if context.home.forge.as_deref().is_some_and(|home| forge_models::embedder::models_directory(home).is_dir()) {
        forge_app::embed_records(&Memory::read(store, &context.home)?, EMBEDDED_AT_TURN_END);
    }
    Ok(answer)
}
