//! One record, in the form that every view shows.

use forge_app::recall::Found;
use forge_base::budget::{clip, line};
use forge_base::time;
use forge_memory::decisions::{Candidate, Fate, Key, Kind, Record};
use serde_json::{Value, json};

use super::{Reading, TITLE_BYTES};

const RELATIONS_SHOWN: usize = 30;
const QUOTES_SHOWN: usize = 3;
const QUOTE_BYTES: usize = 1_000;

/// Anything that a search finds. Its first line is its title.
pub(super) fn of_found(found: Found, text_bytes: usize) -> Value {
    let (title, rest) = found.text.split_once('\n').unwrap_or((&found.text, ""));
    json!({
        "id": found.id,
        "kind": found.kind,
        "statement": clip(title, text_bytes),
        "detail": clip(rest.trim(), text_bytes),
        "source": found.source,
        "fields": found.fields,
    })
}

pub(super) fn of_record(reading: &Reading, record: &Record) -> Value {
    let mut card = without_sides(reading, record);
    if record.kind == Kind::Tension {
        let sides = reading.memory.model.sides(record).into_iter().flatten();
        card["sides"] = sides.map(|side| without_sides(reading, side)).collect();
    }
    card
}

fn without_sides(reading: &Reading, record: &Record) -> Value {
    let memory = &reading.memory;
    let model = &memory.model;
    let mut found = Found::of_record(memory, record);
    if record.is_noted() && model.is_live(record) {
        found.fields.insert("status".to_owned(), "noted".into());
    }
    let mut card = json!({
        "id": record.id,
        "kind": record.kind,
        "statement": record.statement(),
        "reason": record.reason(),
        "version": model.version(record),
        "source": found.source,
        "fields": found.fields,
        "isLive": model.is_live(record),
        "isEditable": model.is_live(record) && record.is_own() && record.kind != Kind::Tension,
        "isRestorable": model.can_reinstate(record),
        "document": model.source(record),
        "scope": record.is_own().then_some(record.scope),
        "checks": checks(record),
    });

    let mut related = forge_app::recall::relations(memory, &record.id);
    related.retain(|(how, _)| *how != "Between");
    card["moreRelations"] = related.len().saturating_sub(RELATIONS_SHOWN).into();
    let related = related.into_iter().take(RELATIONS_SHOWN).filter_map(|(how, id)| {
        let other = model.get(id)?;
        Some(json!({"how": how, "id": id, "statement": line(other.statement(), TITLE_BYTES), "isLive": model.is_live(other)}))
    });
    card["relations"] = related.collect();

    let said: Vec<_> = reading.quotes.iter().filter(|memo| memo.key == record.id).collect();
    let newest = said[said.len().saturating_sub(QUOTES_SHOWN)..].iter();
    card["quotes"] = newest.map(|memo| quote(&memo.body.quote, &time::format(memo.time))).collect();
    card
}

pub(super) fn of_candidate(candidate: &Candidate) -> Value {
    let record = &candidate.record;
    let created = record.text(Key::Created).unwrap_or_default();
    let mut fields = record.stored_fields();
    let is_pending = candidate.fate == Fate::Pending;
    let status = if is_pending { "candidate" } else { "dismissed" };
    fields.extend([("status".to_owned(), status.into()), ("changedAt".to_owned(), created.into())]);
    let quotes = Some(&candidate.quote).filter(|text| !text.is_empty()).map(|text| quote(text, created));
    json!({
        "id": record.id,
        "kind": record.kind,
        "statement": record.statement(),
        "reason": record.reason(),
        "version": candidate.version(),
        "fields": fields,
        "quotes": quotes.into_iter().collect::<Value>(),
        "isLive": is_pending,
        "isEditable": is_pending,
        "scope": record.scope,
        "checks": checks(record),
        "doubt": candidate.doubt,
        "becomes": candidate.level(),
    })
}

/// Each as it is written, and in words or with its fault.
fn checks(record: &Record) -> Value {
    let check = |(text, check): (&str, Value)| match forge_app::guard::in_words(record, &check) {
        Ok(words) => json!({"text": text, "words": words}),
        Err(fault) => json!({"text": text, "fault": fault}),
    };
    record.texts(Key::Checks).zip(record.values(Key::Checks)).map(check).collect()
}

fn quote(text: &str, time: &str) -> Value {
    json!({"text": clip(text, QUOTE_BYTES), "time": time})
}
