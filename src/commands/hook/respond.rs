//! What each event does.

use forge_agents::hook::{Answer, Event, Kind, REDELIVERY_WINDOW};
use forge_decisions::{Caller, Error, MAX_TURN_BYTES, Prompt, Taken, Turn, What};
use forge_recall::{Memory, Place, Reminding};
use forge_search::budget::clip;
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
        Kind::Start(_) if event.subagent.is_none() => {
            Some(forge_recall::brief(&Memory::read_for_brief(store, home)?, None).text)
        }
        Kind::Start(_) | Kind::SubagentStart => {
            forge_recall::subagent_brief(&Memory::read(store, home)?).map(|brief| brief.text)
        }
        Kind::Prompt(Some(text)) => return prompt(event, conversation, &clip(text, MAX_TURN_BYTES), store, place),
        Kind::BeforeTool(call) => return guard::before(event, call, store, &place.directory),
        Kind::AfterTool(call) if event.defers_prompt_context() && event.subagent.is_none() => {
            let held = [forge_decisions::take_undelivered(store, conversation)?, guard::after(event, call, store)];
            held.into_iter().flatten().reduce(|first, second| format!("{first}\n\n{second}"))
        }
        Kind::AfterTool(call) => guard::after(event, call, store),
        Kind::TurnEnd(_) if event.subagent.is_none() => {
            if let Some(message) = event.last_assistant_message().filter(|message| !message.trim().is_empty()) {
                forge_decisions::end_turn(store, conversation, &message)?;
            }
            if home.forge.as_deref().is_some_and(|home| forge_embedder::models_directory(home).is_dir()) {
                forge_recall::embed_records(&Memory::read(store, home)?, EMBEDDED_AT_TURN_END);
            }
            None
        }
        _ => None,
    };
    Ok(Answer { context, ..Answer::default() })
}

fn prompt(event: &Event, conversation: &str, text: &str, store: &Store, place: &Place) -> Result<Answer, Problem> {
    let reminding = Reminding::new(store.project(), &place.home, text);
    let prompt = Prompt {
        key: &event.key,
        redelivery: REDELIVERY_WINDOW,
        defers_context: !event.carries_context(),
        remind: &|snapshot, model| reminding.reminders(snapshot, model),
    };
    let taken = match forge_decisions::take_turn(
        store,
        &Turn {
            prompt: Some(prompt),
            for_provider: place.provider.is_on(),
            ..Turn::new(text, Caller::Hook(conversation))
        },
    ) {
        Err(Error::Empty | Error::Binary) => return Ok(Answer::default()),
        taken => taken?,
    };
    Ok(Answer { notice: notice(&taken), context: taken.context, gate: None })
}

/// One line for the user, if something was recorded.
fn notice(taken: &Taken) -> Option<String> {
    let mut recorded = taken.outcome.effects.iter().filter(|effect| effect.is_capture() && effect.changes_model());
    let first = recorded.next()?.sentence();
    let more = Some(recorded.count()).filter(|more| *more > 0).map(|more| format!(", and {more} more"));
    let clashes =
        taken.outcome.of(What::Raised).any(|tension| taken.notices.iter().any(|notice| notice.id == tension.record.id));
    Some(format!(
        "Forge: {first}{}{}",
        more.unwrap_or_default(),
        if clashes { "; it clashes with an earlier record" } else { "" }
    ))
}
