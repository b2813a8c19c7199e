//! Operations and their changes in words and as JSON, for `log`, `undo` and `restore`.

use forge_decisions::{Event, SPEC_PATH};
use forge_search::budget::line;
use forge_shelf::{kinds, short_id};
use forge_store::{Change, Operation, Project, ROOT, Reverted, id_of, json, time};
use serde_json::{Value, json};

use crate::ui::{FAINT, Ui, count};

/// The changes that a summary names before it counts the rest.
const SUMMARY_LINES: usize = 5;
const TITLE_BYTES: usize = 80;

pub(super) fn operation_json(operation: &Operation) -> Value {
    json!({
        "operation": operation.number,
        "time": time::format(operation.time),
        "kind": operation.kind.as_str(),
        "action": operation.action,
        "target": operation.target,
        "state": operation.state.as_str(),
        "changes": changes_json(&operation.changes),
    })
}

fn changes_json(changes: &[Change]) -> Value {
    let change = |change: &Change| {
        let [before, after] = versions(change);
        let list = (change.list != ROOT).then_some(&change.list);
        json!({"file": Project::display(&change.path), "list": list, "id": id_of(&change.id), "before": before, "after": after})
    };
    notable(changes).map(change).collect()
}

/// Leaves out the scaffolding of a file, and the time at which the shape changed.
fn notable(changes: &[Change]) -> impl Iterator<Item = &Change> {
    let is_default = |change: &Change| {
        [None, Some("\"\""), Some("\"unknown\""), Some("\"low\"")].contains(&change.after()) && change.before.is_none()
    };
    changes.iter().filter(move |change| {
        !change.is_structural() && !(change.list == ROOT && (change.id == "updated_at" || is_default(change)))
    })
}

/// A line for each of the first few changes.
pub(super) fn summary(changes: &[Change]) -> String {
    let mut out: String =
        notable(changes).take(SUMMARY_LINES).map(|change| format!("    {}\n", headline(change))).collect();
    if let Some(rest @ 1..) = notable(changes).count().checked_sub(SUMMARY_LINES) {
        out += &format!("    and {}\n", count(rest, "more change"));
    }
    out
}

/// Every change, with the old and new value of each field.
pub(super) fn details(changes: &[Change]) -> String {
    let mut out = String::new();
    for change in notable(changes) {
        out += &format!("    {}\n", headline(change));
        let [before, after] = versions(change).map(Option::unwrap_or_default);
        differences(&mut out, "", &before, &after);
    }
    out
}

fn differences(out: &mut String, name: &str, before: &Value, after: &Value) {
    let nested = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
    let (old, new) = (parts(before), parts(after));
    if old.is_empty() && new.is_empty() {
        for (sign, value) in [("-", before), ("+", after)]
            .into_iter()
            .filter(|(_, value)| before != after && !value.is_null() && **value != json!([]))
        {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *out += &format!(
                "        {sign} {}\n",
                line(&if name.is_empty() { text } else { format!("{name}: {text}") }, usize::MAX)
            );
        }
    }
    let find = |parts: &[(&str, &Value)], key: &str| {
        parts.iter().find(|part| part.0 == key).map_or(Value::Null, |part| part.1.clone())
    };
    for (key, _) in old
        .iter()
        .chain(new.iter().filter(|(key, _)| old.iter().all(|part| part.0 != *key)))
        .filter(|(key, _)| *key != "id")
    {
        differences(out, &nested(key), &find(&old, key), &find(&new, key));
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
fn versions(change: &Change) -> [Option<Value>; 2] {
    match Event::of(change) {
        Some(event) => [event.before, event.after].map(|record| record.map(|record| record.stored_fields().into())),
        None => [change.before(), change.after()].map(|body| body.and_then(json::parse)),
    }
}

pub(super) fn headline(change: &Change) -> String {
    if let Some(event) = Event::of(change) {
        return format!("{} {FAINT}[{}]{FAINT:#}", event.headline(TITLE_BYTES), line(&event.record().id, TITLE_BYTES));
    }
    let verb = match (&change.before, &change.after) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if change.is_only_a_move() => "moved",
        _ => "changed",
    };
    if change.path == SPEC_PATH {
        return format!("{verb} the specification");
    }
    let body: Value =
        change.after().filter(|body| *body != "{}").or(change.before()).and_then(json::parse).unwrap_or_default();
    let kind = kinds::ALL.into_iter().find(|kind| kind.file == change.path && kind.list == change.list);
    let (noun, title, id) = match (kind, change.list.as_str(), id_of(&change.id)) {
        (Some(kind), _, id) => (kind.name.to_owned(), &body[kind.title], Some(short_id(id))),
        (None, ROOT, "session") => ("the handoff".to_owned(), body.get("nextStep").unwrap_or(&body["summary"]), None),
        (None, ROOT, key) => (format!("{} {key}", forge_shelf::domain(&change.path)), &body, None),
        (None, list, id) => (format!("{list} item"), &body, (body.is_object() && !id.is_empty()).then_some(id)),
    };
    let title = title.as_str().map(|title| format!(": {}", line(title, TITLE_BYTES)));
    let id = id.map(|id| format!(" {FAINT}[{}]{FAINT:#}", line(id, TITLE_BYTES)));
    format!("{verb} {}{}{}", line(&noun, TITLE_BYTES), title.unwrap_or_default(), id.unwrap_or_default())
}

/// Reports an undo or a restore. `verb` is what was done to the operation that it named.
pub(super) fn report(ui: &Ui, verb: &str, done: &Reverted) {
    let target = &done.value;
    ui.warn(&done.warnings);
    ui.report(
        || json!({"operation": done.operation, "target": target.number, "action": target.action, "changes": changes_json(&done.changes)}),
        || match done.operation {
            Some(_) => format!("{verb} operation {} ({})\n{}", target.number, target.action, summary(&done.changes)),
            None => format!("Nothing changed: the files already agree with operation {} ({})\n", target.number, target.action),
        },
    );
    if let Some(number) = done.operation {
        ui.hint(&format!("`forge undo {number}` takes this back"));
    }
}
