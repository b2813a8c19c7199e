//! One record of any kind, whole, with its history.

use forge_app::history::{holder, notable};
use forge_app::recall::Query;
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, card, history};
use crate::page::call::{Answer, Call};

const TEXT_BYTES: usize = 64 << 10;

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let id = call.arguments.id()?;
    let mut reading = Reading::with_quotes(call)?;
    let card = card_of(call, &mut reading, id)?;
    // Without a journal there is no history, and the record still has its reason.
    let mut operations = call.store.log(Some(holder(id)), PAGE_LENGTH).unwrap_or_default();
    operations.retain(|operation| notable(&operation.changes).next().is_some());
    if card.is_null() && operations.is_empty() {
        let problem = Problem::new(format!("no record has the id `{}`", line(id, 80)));
        return Err(problem.with_hint("search for its words instead").into());
    }
    reading.answer(json!({"card": card, "operations": operations.iter().map(history::summary).collect::<Value>()}))
}

/// The card as it is now, or null.
pub(crate) fn present(call: &Call<'_>, id: &str) -> Answer {
    card_of(call, &mut Reading::of(call)?, id)
}

fn card_of(call: &Call<'_>, reading: &mut Reading, id: &str) -> Answer {
    Ok(if let Some(record) = reading.memory.model.get(id) {
        card::of_record(reading, record)
    } else if let Some(candidate) = reading.candidates.iter().find(|candidate| candidate.record.id == id) {
        card::of_candidate(candidate)
    } else {
        let query = Query { id: Some(id), ..Query::default() };
        let recalled = forge_app::recall::recall(&mut reading.memory, call.context, &query, None)?;
        recalled.results.into_iter().next().map_or(Value::Null, |found| card::of_found(found, TEXT_BYTES))
    })
}
