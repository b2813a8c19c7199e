//! Decisions: the model's records, in groups by kind and commitment.

use forge_base::Problem;
use forge_memory::decisions::{Commitment, Kind, Model, Record};
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, card, page};
use crate::page::call::{Answer, Call};

const GROUPS: [&str; 12] = [
    "goal",
    "tensions",
    "locked",
    "decided",
    "leaning",
    "open",
    "constraints",
    "rejections",
    "adrs",
    "rules",
    "noted",
    "closed",
];
/// How many of each group the overview shows.
const SAMPLE: usize = 6;

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let wanted = call.arguments.group.as_deref();
    if wanted.is_some_and(|name| !GROUPS.contains(&name)) {
        return Err(Problem::new("there is no such group").with_hint(format!("they are {}", GROUPS.join(", "))).into());
    }
    let reading = Reading::with_quotes(call)?;
    let model = &reading.memory.model;
    let mut records: Vec<(&str, &Record)> = model.everything().map(|record| (group(model, record), record)).collect();
    records.sort_by_cached_key(|(_, record)| std::cmp::Reverse(record.changed()));

    let groups = GROUPS.into_iter().map(|name| {
        let members: Vec<&Record> =
            records.iter().filter(|(group, _)| *group == name).map(|(_, record)| *record).collect();
        let show = |record: &&Record| card::of_record(&reading, record);
        let records = match wanted {
            None if name != "closed" => page(&members, 0, SAMPLE, show),
            Some(wanted) if wanted == name => page(&members, call.arguments.offset, PAGE_LENGTH, show),
            _ => Value::Null,
        };
        json!({"name": name, "total": members.len(), "records": records})
    });
    reading.answer(json!({"groups": groups.collect::<Value>()}))
}

fn group(model: &Model, record: &Record) -> &'static str {
    match record.kind {
        _ if !model.is_live(record) => "closed",
        _ if record.is_noted() => "noted",
        Kind::Constraint if model.source(record).is_some() => "rules",
        _ if model.source(record).is_some() => "adrs",
        Kind::Goal => "goal",
        Kind::Tension => "tensions",
        Kind::Exploration => "open",
        _ if !record.is_firm() => "leaning",
        Kind::Constraint => "constraints",
        Kind::Rejection => "rejections",
        Kind::Decision if model.level(record) == Commitment::Locked => "locked",
        Kind::Decision => "decided",
    }
}
