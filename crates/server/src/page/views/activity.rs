//! Activity: what Forge did for the agents, day by day and one by one, and who is at work.

use forge_app::name_branch;
use forge_app::stats::{self, Journaled, MOST_DAYS};
use forge_base::budget::{clip, line};
use forge_base::time;
use forge_memory::decisions::{Use, UseKind};
use forge_store::Memo;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, TITLE_BYTES, page};
use crate::page::call::{Answer, Call};

const USUAL_DAYS: u16 = 30;
const HANDOFF_BYTES: usize = 600;
const RECORDS_NAMED: usize = 5;

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let (reading, journaled) = Reading::with(call, Journaled::read)?;
    let memory = &reading.memory;
    let days = given.days.unwrap_or(USUAL_DAYS).clamp(1, MOST_DAYS);
    let now = call.store.now().to_zoned_datetime(TimeZone::get(&given.zone).unwrap_or(TimeZone::UTC));
    let age = |used: &Memo<Use>| (now.date() - now.time_zone().to_datetime(used.time).date()).get_days();
    // A brief, or a prompt's hint to remember, is about no record.
    let is_listed = |used: &&Memo<Use>| {
        (used.body.kind == UseKind::Refusal || !used.body.records.is_empty())
            && given.group.as_deref().is_none_or(|kind| used.body.kind.as_str() == kind)
            && age(used) < days.into()
    };
    let listed: Vec<&Memo<Use>> = journaled.uses.iter().filter(is_listed).collect();

    let handoff = |from: String, summary: &str, next: &str, time: &str| {
        let [summary, next] = [summary, next].map(|text| clip(text, HANDOFF_BYTES));
        json!({"from": from, "summary": summary, "nextStep": next, "time": time})
    };
    let session = &memory.shelf.session;
    let here = memory.work.branch.as_deref().map_or("this project".to_owned(), name_branch);
    let own = handoff(here, session.text("summary"), session.text("nextStep"), session.text("updatedAt"));
    let others = memory.work.handoffs.iter().take(PAGE_LENGTH).map(|other| {
        handoff(name_branch(&other.branch), other.text("summary"), other.text("nextStep"), other.text("updatedAt"))
    });
    let has_words = |handoff: &Value| handoff["summary"] != "" || handoff["nextStep"] != "";
    reading.answer(json!({
        "stats": stats::count(memory, &journaled, days, now.clone()),
        "events": page(&listed, given.offset, PAGE_LENGTH, |used| event(&reading, used)),
        "handoffs": std::iter::once(own).chain(others).filter(has_words).collect::<Value>(),
        "active": memory.work.active,
    }))
}

fn event(reading: &Reading, used: &Memo<Use>) -> Value {
    let memory = &reading.memory;
    let named = |id: &String| {
        let on_shelf = || memory.shelf.all().find(|record| record.id() == id).map(|record| record.title());
        let statement = memory.model.get(id).map(|record| record.statement()).or_else(on_shelf);
        json!({"id": id, "statement": statement.map(|text| line(text, TITLE_BYTES))})
    };
    let Use { kind, records, occasion, .. } = &used.body;
    json!({
        "kind": kind,
        "time": time::format(used.time),
        "occasion": occasion,
        "records": records.iter().take(RECORDS_NAMED).map(named).collect::<Value>(),
        "more": records.len().saturating_sub(RECORDS_NAMED),
    })
}
