//! The journal's changes in words, field by field.

use forge_base::budget::line;
use forge_base::json;
use forge_memory::decisions::{Event, SPEC_PATH};
use forge_memory::shelf::kinds;
use forge_store::{Change, ROOT, id_of};
use serde_json::Value;

/// Leaves out the scaffolding of a file, and the time at which the shape changed.
pub fn notable(changes: &[Change]) -> impl Iterator<Item = &Change> {
    let is_default = |change: &Change| {
        [None, Some("\"\""), Some("\"unknown\""), Some("\"low\"")].contains(&change.after()) && change.before.is_none()
    };
    changes.iter().filter(move |change| {
        !change.is_structural() && !(change.list == ROOT && (change.id == "updated_at" || is_default(change)))
    })
}

/// The stored record that holds what `forge recall` names: a step's phase, or the session.
pub fn holder(id: &str) -> &str {
    match id.split('/').next().unwrap_or(id) {
        "handoff" => "session",
        id => id,
    }
}

/// `added decision: Use Redis`, and the id of the record if it has one.
pub struct Headline {
    pub text: String,
    pub id: Option<String>,
}

impl Headline {
    /// `bytes` is the most that the record's title may take.
    pub fn of(change: &Change, bytes: usize) -> Self {
        if let Some(event) = Event::of(change) {
            return Self { text: event.headline(bytes), id: Some(event.record().id.clone()) };
        }
        let verb = match (&change.before, &change.after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ if change.is_only_a_move() => "moved",
            _ => "changed",
        };
        if change.path == SPEC_PATH {
            return Self { text: format!("{verb} the specification"), id: None };
        }
        let body: Value =
            change.after().filter(|body| *body != "{}").or(change.before()).and_then(json::parse).unwrap_or_default();
        let kind = kinds::ALL.into_iter().find(|kind| kind.file == change.path && kind.list == change.list);
        let (noun, title, id) = match (kind, change.list.as_str(), id_of(&change.id)) {
            (Some(kind), _, id) => (kind.name.to_owned(), &body[kind.title], Some(id)),
            (None, ROOT, "session") => {
                ("the handoff".to_owned(), body.get("nextStep").unwrap_or(&body["summary"]), None)
            }
            (None, ROOT, key) => (format!("{} {key}", forge_memory::shelf::domain(&change.path)), &body, None),
            (None, list, id) => (format!("{list} item"), &body, (body.is_object() && !id.is_empty()).then_some(id)),
        };
        let title = title.as_str().map(|title| format!(": {}", line(title, bytes)));
        Self { text: format!("{verb} {}{}", line(&noun, bytes), title.unwrap_or_default()), id: id.map(str::to_owned) }
    }
}

/// One value that a change set, altered or took away.
pub struct Difference {
    /// Names joined by dots; empty if the record is a plain value.
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

pub fn differences(change: &Change) -> Vec<Difference> {
    let ([before, after], mut found) = (versions(change).map(Option::unwrap_or_default), Vec::new());
    compare(&mut found, "", &before, &after);
    found
}

fn compare(found: &mut Vec<Difference>, name: &str, before: &Value, after: &Value) {
    let (old, new) = (parts(before), parts(after));
    if old.is_empty() && new.is_empty() && before != after {
        let [before, after] = [before, after].map(|value| match value {
            Value::Null => None,
            Value::Array(items) if items.is_empty() => None,
            Value::String(text) => Some(text.clone()),
            value => Some(value.to_string()),
        });
        if before.is_some() || after.is_some() {
            found.push(Difference { field: name.to_owned(), before, after });
        }
    }
    let nested = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
    let find = |parts: &[(&str, &Value)], key: &str| {
        parts.iter().find(|part| part.0 == key).map_or(Value::Null, |part| part.1.clone())
    };
    for (key, _) in old
        .iter()
        .chain(new.iter().filter(|(key, _)| old.iter().all(|part| part.0 != *key)))
        .filter(|(key, _)| *key != "id")
    {
        compare(found, &nested(key), &find(&old, key), &find(&new, key));
    }
}

/// An object's fields, or a list's items by their ids.
fn parts(value: &Value) -> Vec<(&str, &Value)> {
    match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.as_str(), value)).collect(),
        Value::Array(items) => {
            items.iter().map(|item| Some((item["id"].as_str()?, item))).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// A change's two versions as JSON. A record file is journaled as text, and shown by its fields.
pub fn versions(change: &Change) -> [Option<Value>; 2] {
    match Event::of(change) {
        Some(event) => [event.before, event.after].map(|record| record.map(|record| record.stored_fields().into())),
        None => [change.before(), change.after()].map(|body| body.and_then(json::parse)),
    }
}
