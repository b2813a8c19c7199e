//! The calls that write. Each answers with what it did, and with the call that takes it back.
//!
//! A verdict names the version that the page showed. Taking one back names the verdict, and needs its result to stand.

use forge_app::guard::NewChecks;
use forge_app::history::{Headline, notable};
use forge_app::records::{self, Approver, Closing, Edit, Effect, Key, Named, Outcome};
use forge_base::Problem;
use forge_memory::decisions::Error;
use serde_json::{Value, json};

use crate::page::call::{Answer, Call, Refusal};
use crate::page::views::{self, TITLE_BYTES};

pub(crate) fn approve(call: &Call<'_>) -> Answer {
    judged(call, records::approve(&call.store, call.arguments.seen()?, Approver::User))
}

pub(crate) fn edit(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let mut edit = Edit::default();
    given.statement.as_ref().map(|statement| edit.set_statement(statement)).transpose()?;
    given.reason.as_ref().map(|reason| edit.set_reason(reason)).transpose()?;
    (edit.kind, edit.scope) = (given.kind, given.scope);
    let lists = [(Key::RelatedFiles, &given.files), (Key::Cues, &given.cues), (Key::Alternatives, &given.alternatives)];
    for (key, values) in lists {
        values.clone().map(|values| edit.set(key, values, call.store.project().root())).transpose()?;
    }
    let mut checks = NewChecks::default();
    match given.checks.as_deref() {
        Some([]) => edit.set_checks(&[]),
        Some(given) => checks.checks = given.into(),
        None => {}
    }
    let named = given.seen()?;
    let edit = records::tested(&call.store, named.hint, &edit, &checks)?;
    judged(call, forge_memory::decisions::edit(&call.store, named, &edit))
}

pub(crate) fn restore(call: &Call<'_>) -> Answer {
    judged(call, records::reinstate(&call.store, call.arguments.seen()?))
}

pub(crate) fn keep(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let mut answer = judged(call, records::keep(&call.store, given.seen()?, &given.cause))?;
    answer["undo"] = json!({"call": "unkeep", "arguments": {"id": given.id()?, "cause": given.cause}});
    Ok(answer)
}

pub(crate) fn unkeep(call: &Call<'_>) -> Answer {
    back_in_review(call, records::unkeep(&call.store, call.arguments.id()?, &call.arguments.cause))
}

/// Retires the named record, for its duplicate.
pub(crate) fn keep_one(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let kept = Named::as_seen(given.keep.as_deref().unwrap_or_default(), &given.kept_version);
    judged(call, records::keep_one(&call.store, kept, given.seen()?))
}

pub(crate) fn retire(call: &Call<'_>) -> Answer {
    judged(call, records::retire(&call.store, call.arguments.seen()?, None))
}

pub(crate) fn resolve(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let both_stay = if given.dismiss { Closing::Dismiss } else { Closing::Resolve };
    let closing = given.keep.as_deref().map_or(both_stay, Closing::Keep);
    let reason = given.reason.as_deref().unwrap_or_default();
    judged(call, records::resolve(&call.store, given.seen()?, closing, reason, Approver::User))
}

pub(crate) fn reopen(call: &Call<'_>) -> Answer {
    back_in_review(call, records::reopen(&call.store, call.arguments.id()?))
}

fn back_in_review(call: &Call<'_>, outcome: Result<Outcome, Error>) -> Answer {
    let outcome = unless_stale(call, outcome)?;
    let said = outcome.effects.iter().map(|effect| format!("Back in review: {}", effect.record.cited()));
    Ok(json!({"said": said.collect::<Value>(), "undo": null}))
}

pub(crate) fn undo(call: &Call<'_>) -> Answer {
    use forge_store::Error::{ChangedOutside, ChangedSince};
    let number = call.arguments.operation.ok_or_else(|| Problem::new("`operation` is missing"))?;
    let done = call.store.undo(Some(number)).map_err(|error| match &error {
        ChangedSince { record, .. } | ChangedOutside { record, .. } => too_late(call, &record.clone(), error.into()),
        _ => error.into(),
    })?;
    let first = notable(&done.value.changes).next().map(|change| Headline::of(change, TITLE_BYTES).text);
    let what = first.map(|text| format!(", which {text}")).unwrap_or_default();
    Ok(json!({"said": [format!("Undid operation {}{what}", done.value.number)], "undo": null}))
}

fn unless_stale(call: &Call<'_>, outcome: Result<Outcome, Error>) -> Result<Outcome, Refusal> {
    match outcome {
        Err(error @ Error::Stale) => Err(too_late(call, call.arguments.id()?, error.into())),
        outcome => Ok(outcome?),
    }
}

fn too_late(call: &Call<'_>, id: &str, problem: Problem) -> Refusal {
    Refusal { problem, current: views::record::present(call, id).ok().map(Box::new) }
}

fn judged(call: &Call<'_>, outcome: Result<Outcome, Error>) -> Answer {
    let id = call.arguments.id()?;
    let outcome = unless_stale(call, outcome)?;
    let is_filed = |effect: &Effect| effect.record.id == id && !effect.record.path.is_empty();
    let undo = match outcome.operation {
        Some(number) => json!({"call": "undo", "arguments": {"operation": number}}),
        None if outcome.effects.iter().any(is_filed) => Value::Null,
        // A candidate lives in the journal alone.
        None => json!({"call": "reopen", "arguments": {"id": id}}),
    };
    Ok(json!({"said": outcome.effects.iter().map(Effect::sentence).collect::<Value>(), "undo": undo}))
}
