//! What each event does.

use forge_agents::hook::{Answer, Event, Kind, Source, ToolCall};
use forge_app::turn::{Delivery, FrontEnd, Request};
use forge_decisions::Picked;
use forge_recall::{Memory, Place};
use forge_store::{Problem, Store};

use super::guard;

/// Records get their vectors a few at a time, at the end of a turn, when nobody is waiting.
const EMBEDDED_AT_TURN_END: usize = 8;

pub(super) fn to(event: &Event, store: &Store, place: &Place) -> Result<Answer, Problem> {
    Ok(super::hub::deliver(event, store.project(), &place.home, from_memory(event, store, place)?))
}

fn from_memory(event: &Event, store: &Store, place: &Place) -> Result<Answer, Problem> {
    let home = &place.home;
    let conversation = if event.conversation.is_empty() { event.client.name() } else { &event.conversation };
    let context = match &event.kind {
        _ if !event.picks.is_empty() => {
            let picks = event.picks.iter().map(|pick| Picked { answer: &pick.answer, question: &pick.question });
            forge_decisions::hear_picks(store, conversation, &picks.collect::<Vec<_>>())?;
            Some(forge_decisions::REMINDER.to_owned())
        }
        Kind::Start(source) if event.subagent.is_none() => {
            let resumed = matches!(source, Source::Compact | Source::Resume | Source::Fork).then_some(conversation);
            Some(forge_recall::brief(&Memory::read_for_start(store, home, resumed)?, None).text)
        }
        Kind::Start(_) | Kind::SubagentStart => {
            forge_recall::subagent_brief(&Memory::read(store, home)?).map(|brief| brief.text)
        }
        Kind::Prompt(Some(text)) => return prompt(event, conversation, text, store, place),
        Kind::BeforeTool(call) => return guard::before(event, call, store, &place.directory),
        Kind::AfterTool(call) => return after_tool(event, conversation, call, store),
        Kind::TurnEnd(_) if event.subagent.is_none() => return end_turn(event, conversation, store, place),
        _ => None,
    };
    Ok(Answer { context, ..Answer::default() })
}

fn prompt(event: &Event, conversation: &str, text: &str, store: &Store, place: &Place) -> Result<Answer, Problem> {
    let delivery = Delivery {
        conversation,
        key: Some(&event.key),
        carries_context: event.carries_context(),
        carries_notice: event.carries_notice(),
    };
    let taken =
        forge_app::turn::take(place, store, Request { text, previous: None, from: FrontEnd::Hook(delivery) })?.taken;
    Ok(Answer { notices: taken.announcements, context: taken.context, gate: None })
}

fn after_tool(event: &Event, conversation: &str, call: &ToolCall, store: &Store) -> Result<Answer, Problem> {
    let mut answer = Answer::default();
    let mut held = Vec::new();
    if event.defers_prompt_context() && event.subagent.is_none() {
        held.extend(forge_decisions::take_undelivered(store, conversation)?);
    }
    held.extend(guard::after(event, call, store));
    answer.context = (!held.is_empty()).then(|| held.join("\n\n"));
    // Each client puts the server's name before the tool's, in a way of its own.
    if call.name.contains("forge_") && event.carries_notice() {
        answer.notices = forge_decisions::take_announcements(store)?;
    }
    Ok(answer)
}

fn end_turn(event: &Event, conversation: &str, store: &Store, place: &Place) -> Result<Answer, Problem> {
    let message = event.last_assistant_message().unwrap_or_default();
    let notices = forge_decisions::end_turn(store, conversation, &message, &event.scheduled, event.carries_notice())?;
    if place.home.forge.as_deref().is_some_and(|home| forge_embedder::models_directory(home).is_dir()) {
        forge_recall::embed_records(&Memory::read(store, &place.home)?, EMBEDDED_AT_TURN_END);
    }
    Ok(Answer { notices, ..Answer::default() })
}
