//! One record of any kind, whole, with its history.

use forge_app::history::{holder, notable};
use forge_app::recall::Query;
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, card, history, shape};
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
    let operations: Value = operations.iter().map(|operation| history::summary(&reading, operation)).collect();
    reading.answer(json!({"card": card, "operations": operations}))
}

/// The card as it is now, or null.
pub(crate) fn present(call: &Call<'_>, id: &str) -> Answer {
    let mut reading = Reading::of(call)?;
    reading.dismissed.clear();
    card_of(call, &mut reading, id)
}

fn card_of(call: &Call<'_>, reading: &mut Reading, id: &str) -> Answer {
    Ok(if let Some(record) = reading.memory.model.get(id) {
        card::of_record(reading, record)
    } else if let Some(candidate) = reading.candidates.iter().chain(&reading.dismissed).find(|it| it.record.id == id) {
        card::of_candidate(candidate)
    } else {
        // Entries of the shape may share an id.
        let query = Query { id: Some(id), kinds: Vec::from_iter(call.arguments.group.as_deref()), ..Query::default() };
        let recalled = forge_app::recall::recall(&mut reading.memory, call.context, &query, None)?;
        let mut card =
            recalled.results.into_iter().next().map_or(Value::Null, |found| card::of_found(found, TEXT_BYTES));
        shape::relate(&reading.memory.shelf, &mut card);
        card
    })
}
