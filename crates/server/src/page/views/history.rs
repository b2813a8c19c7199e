//! History: the operations, and one of them with the brief that it left.

use forge_app::Memory;
use forge_app::history::{Difference, Headline, differences, notable};
use forge_base::budget::clip;
use forge_base::time;
use forge_store::{Change, Moment, Operation};
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, TITLE_BYTES, now, page};
use crate::page::call::{Answer, Call};

const HEADLINES_SHOWN: usize = 3;
const CHANGES_SHOWN: usize = 10;
const VALUE_BYTES: usize = 2_000;

/// A page of the timeline, and the operation that is named, or else the first on the page.
pub(crate) fn show(call: &Call<'_>) -> Answer {
    let reading = Reading::of(call)?;
    let mut operations = call.store.log_before(call.arguments.before, PAGE_LENGTH + 1)?;
    let has_older = operations.len() > PAGE_LENGTH;
    operations.truncate(PAGE_LENGTH);
    let named = call.arguments.operation.map(|number| call.store.operation(number)).transpose()?;
    let newest = operations.first().filter(|_| call.arguments.before.is_none()).map(|operation| operation.number);
    let chosen =
        named.as_ref().or(operations.first()).map(|operation| chosen(call, &reading, operation, newest)).transpose()?;
    let operations: Value = operations.iter().map(|operation| summary(&reading, operation)).collect();
    reading.answer(json!({"operations": operations, "length": PAGE_LENGTH, "hasOlder": has_older, "chosen": chosen}))
}

fn chosen(call: &Call<'_>, reading: &Reading, operation: &Operation, newest: Option<u64>) -> Answer {
    // A replay holds the store's lock far longer than a read, and an open page asks again after every change.
    let brief = match newest == Some(operation.number) {
        true => now::brief(&reading.memory),
        false => now::brief(&Memory::read_at(&call.store, &call.context.home, Moment::Operation(operation.number))?),
    };
    let changes: Vec<&Change> = notable(&operation.changes).collect();
    Ok(json!({
        "operation": summary(reading, operation),
        "changes": page(&changes, call.arguments.offset, CHANGES_SHOWN, |change| details(change)),
        "brief": brief,
    }))
}

pub(super) fn summary(reading: &Reading, operation: &Operation) -> Value {
    let headlines =
        notable(&operation.changes).take(HEADLINES_SHOWN).map(|change| Headline::of(change, TITLE_BYTES).text);
    json!({
        "number": operation.number,
        "time": time::format(operation.time),
        "kind": operation.kind.as_str(),
        "action": operation.action,
        "target": operation.target,
        "state": operation.state.as_str(),
        "undoneBy": reading.undone.get(&operation.number),
        "headlines": headlines.collect::<Value>(),
        "changes": notable(&operation.changes).count(),
    })
}

fn details(change: &Change) -> Value {
    let Headline { text, id } = Headline::of(change, TITLE_BYTES);
    let fields = differences(change).into_iter().take(PAGE_LENGTH).map(|Difference { field, before, after }| {
        let [before, after] = [before, after].map(|text| text.map(|text| clip(&text, VALUE_BYTES).into_owned()));
        json!({"field": field, "before": before, "after": after})
    });
    json!({"headline": text, "id": id, "fields": fields.collect::<Value>()})
}
