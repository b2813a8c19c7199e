//! The calls that write. Each answers with what it did, and with the call that takes it back.

use forge_decisions::{Approver, Closing, Edit, Effect, Outcome};
use forge_recall::changes::{Headline, notable};
use serde_json::{Value, json};

use crate::api::{Answer, Call};
use crate::views::TITLE_BYTES;

pub(crate) fn approve(call: &Call<'_>) -> Answer {
    judged(call, &forge_decisions::approve(&call.store, call.arguments.id()?, Approver::User)?)
}

pub(crate) fn edit(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let mut edit = Edit::default();
    edit.set_statement(&given.statement)?;
    edit.set_reason(&given.reason)?;
    judged(call, &forge_decisions::edit(&call.store, given.id()?, &edit)?)
}

pub(crate) fn retire(call: &Call<'_>) -> Answer {
    judged(call, &forge_decisions::retire(&call.store, call.arguments.id()?, None)?)
}

pub(crate) fn resolve(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let both_stay = if given.dismiss { Closing::Dismiss } else { Closing::Resolve };
    let closing = given.keep.as_deref().map_or(both_stay, Closing::Keep);
    judged(call, &forge_decisions::resolve(&call.store, given.id()?, closing, &given.reason, Approver::User)?)
}

pub(crate) fn reopen(call: &Call<'_>) -> Answer {
    let outcome = forge_decisions::reopen(&call.store, call.arguments.id()?)?;
    let said = outcome.effects.iter().map(|effect| format!("Back in review: {}", effect.record.cited()));
    Ok(json!({"said": said.collect::<Value>(), "undo": null}))
}

pub(crate) fn undo(call: &Call<'_>) -> Answer {
    let done = call.store.undo(call.arguments.operation)?;
    let first = notable(&done.value.changes).next().map(|change| Headline::of(change, TITLE_BYTES).text);
    let what = first.map(|text| format!(", which {text}")).unwrap_or_default();
    Ok(json!({"said": [format!("Undid operation {}{what}", done.value.number)], "undo": null}))
}

fn judged(call: &Call<'_>, outcome: &Outcome) -> Answer {
    let id = call.arguments.id()?;
    let is_filed = |effect: &Effect| effect.record.id == id && !effect.record.path.is_empty();
    let undo = match outcome.operation {
        Some(number) => json!({"call": "undo", "arguments": {"operation": number}}),
        None if outcome.effects.iter().any(is_filed) => Value::Null,
        // A candidate lives in the journal alone.
        None => json!({"call": "reopen", "arguments": {"id": id}}),
    };
    Ok(json!({"said": outcome.effects.iter().map(Effect::sentence).collect::<Value>(), "undo": undo}))
}
