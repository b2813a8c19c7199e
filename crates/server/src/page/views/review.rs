//! Review: what `forge review` goes through, in the same order.

use forge_memory::decisions::Waiting;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, card, page};
use crate::page::call::{Answer, Call};

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let reading = Reading::with_quotes(call)?;
    let waiting = reading.waiting();
    let states = waiting.chunk_by(|a, b| a.state() == b.state());
    let states: Value = states.map(|same| json!({"name": same[0].state(), "total": same.len()})).collect();
    let wanted = call.arguments.group.as_deref();
    let chosen: Vec<&Waiting<'_>> =
        waiting.iter().filter(|item| wanted.is_none_or(|name| item.state() == name)).collect();
    let mut view = page(&chosen, call.arguments.offset, PAGE_LENGTH, |item| of_item(&reading, item));
    view["states"] = states;
    reading.answer_counted(view, waiting.len())
}

fn of_item(reading: &Reading, item: &Waiting<'_>) -> Value {
    let mut card = match item {
        Waiting::Candidate(candidate) => card::of_candidate(candidate),
        Waiting::Duplicate(sides) => json!({
            "id": sides[1].id,
            "kind": "duplicate",
            "statement": "Two records say nearly the same",
            "version": reading.memory.model.version(sides[1]),
            "fields": {},
            "sides": sides.map(|side| card::of_record(reading, side)),
        }),
        _ => card::of_record(reading, item.record()),
    };
    if matches!(item, Waiting::Stale(..) | Waiting::Waived(..)) {
        card["doubt"] = item.cause().into();
    }
    (card["waits"], card["cause"]) = (item.state().into(), item.cause().into());
    card
}
