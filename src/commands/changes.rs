//! Operations and their changes in words and as JSON, for `log`, `undo` and `restore`.

use forge_app::Project;
use forge_app::history::{
    Change, Difference, Headline, Operation, ROOT, Reverted, differences, id_of, notable, versions,
};
use forge_app::recall::short_id;
use forge_base::budget::line;
use forge_base::time;
use serde_json::{Value, json};

use crate::ui::{FAINT, Ui, count};

/// The changes that a summary names before it counts the rest.
const SUMMARY_LINES: usize = 5;
const TITLE_BYTES: usize = 80;

pub(super) fn operation_json(operation: &Operation, project: &Project) -> Value {
    json!({
        "operation": operation.number,
        "elsewhere": operation.place(),
        "time": time::format(operation.time),
        "kind": operation.kind.as_str(),
        "action": operation.action,
        "target": operation.target,
        "state": operation.state.as_str(),
        "changes": changes_json(&operation.changes, project),
    })
}

fn changes_json(changes: &[Change], project: &Project) -> Value {
    let change = |change: &Change| {
        let [before, after] = versions(change);
        let list = (change.list != ROOT).then_some(&change.list);
        json!({"file": project.location(&change.path), "list": list, "id": id_of(&change.id), "before": before, "after": after})
    };
    notable(changes).map(change).collect()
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
        for Difference { field, before, after } in differences(change) {
            for (sign, text) in [("-", before), ("+", after)] {
                let text = text.map(|text| if field.is_empty() { text } else { format!("{field}: {text}") });
                out.extend(text.map(|text| format!("        {sign} {}\n", line(&text, usize::MAX))));
            }
        }
    }
    out
}

pub(super) fn headline(change: &Change) -> String {
    let Headline { text, id } = Headline::of(change, TITLE_BYTES);
    let id = id.map(|id| format!(" {FAINT}[{}]{FAINT:#}", line(short_id(&id), TITLE_BYTES)));
    text + &id.unwrap_or_default()
}

/// Reports an undo or a restore. `verb` is what was done to the operation that it named.
pub(super) fn report(ui: &Ui, verb: &str, done: &Reverted, project: &Project) {
    let target = &done.value;
    ui.warn(&done.warnings);
    ui.report(
        || json!({"operation": done.operation, "target": target.number, "action": target.action, "changes": changes_json(&done.changes, project)}),
        || match done.operation {
            Some(_) => format!("{verb} operation {} ({})\n{}", target.number, target.action, summary(&done.changes)),
            None => format!("Nothing changed: the files already agree with operation {} ({})\n", target.number, target.action),
        },
    );
    if let Some(number) = done.operation {
        let has_removed = notable(&done.changes).any(|change| change.after().is_none());
        let effect = if has_removed { "brings back what this removed" } else { "takes this back" };
        ui.hint(&format!("`forge undo {number}` {effect}"));
    }
}
