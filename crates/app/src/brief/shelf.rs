//! The shelf's sections of the brief.

use forge_base::budget::line;
use forge_memory::shelf::kinds::{ISSUE, PHASE};
use forge_memory::shelf::{Record, Shelf, short_id};
use serde_json::Value;

use super::{ITEM_BYTES, Section};

/// The steps of a phase that are named once not everything fits.
const OPEN_STEPS: usize = 5;

/// Unfinished phases with their open steps, those under way first, then one line for the finished ones.
pub(super) fn progress(shelf: &Shelf) -> Section<'_> {
    let with_status = |status: &'static str| shelf.records(PHASE).iter().filter(move |phase| phase.status() == status);
    let finished: Vec<&str> = with_status("done").map(Record::title).collect();
    let mut items: Vec<Option<&Record>> = with_status("in_progress").chain(with_status("todo")).map(Some).collect();
    if !finished.is_empty() {
        items.push(None);
    }
    let render = move |item: &Option<&Record>, bytes| match item {
        Some(record) => phase(record, bytes),
        None => format!("Done: {}", line(&finished.join("; "), bytes)),
    };
    Section::new("Progress", "phases", items, render).per_round(2)
}

fn phase(phase: &Record, bytes: usize) -> String {
    let steps = phase.items("steps");
    let text = |step: &Value, key: &str| line(step[key].as_str().unwrap_or_default(), bytes / 2);
    let open: Vec<&Value> = steps.iter().filter(|step| step["status"] != "done").collect();
    let status = if phase.status() == "todo" { "To do" } else { "In progress" };
    let mut out = format!("{status}: {} [{}]", line(phase.title(), bytes / 2), line(phase.id(), bytes / 2));
    if !steps.is_empty() {
        out += &format!(", {} of {} steps done", steps.len() - open.len(), steps.len());
    }
    let shown = match phase.status() {
        _ if bytes > ITEM_BYTES => open.len(),
        "todo" => 0,
        _ => OPEN_STEPS * bytes / ITEM_BYTES,
    };
    for step in open.iter().take(shown) {
        let mark = if step["status"] == "in_progress" { "In progress" } else { "To do" };
        let notes = Some(text(step, "notes")).filter(|notes| !notes.is_empty()).map(|notes| format!(" — {notes}"));
        out += &format!("\n  - {mark}: {}{} [{}]", text(step, "title"), notes.unwrap_or_default(), text(step, "id"));
    }
    if shown > 0 && open.len() > shown {
        out += &format!("\n  - and {} more", open.len() - shown);
    }
    out
}

pub(super) fn open_issues(shelf: &Shelf) -> Vec<&Record> {
    let mut issues = shelf.live(&[ISSUE]);
    issues.sort_by_key(|issue| issue.status() == "dormant");
    issues
}

pub(super) fn plan(shelf: &Shelf) -> Section<'_> {
    let list = |name| shelf.plan.texts(name).collect::<Vec<_>>().join("; ");
    let kind = shelf.outline.text("project_type");
    let items = [
        ("Summary", shelf.outline.text("summary").to_owned()),
        ("Stack", list("stack")),
        ("Core features", list("coreFeatures")),
        ("Planned features", list("plannedFeatures")),
        ("Design style", list("designStyle")),
        ("Type", if kind == "unknown" { String::new() } else { kind.to_owned() }),
    ];
    let items = items.into_iter().filter(|(_, text)| !text.trim().is_empty()).collect();
    Section::new("The project", "plan lines", items, |(label, text), bytes| format!("{label}: {}", line(text, bytes)))
        .per_round(2)
}

/// A record as one line: a label if its section does not say it all, its words, and its id.
pub(super) fn record(record: &&Record, bytes: usize) -> String {
    let label = match (record.kind.name, record.text("kind"), record.status()) {
        (_, "milestone", _) => record.time().map(|time| time.strftime("%Y-%m-%d").to_string()),
        ("note", kind, _) => Some(kind.replace('_', " ")),
        ("surface" | "capability" | "part", _, "draft") => Some(format!("{}, draft", record.kind.name)),
        ("surface" | "capability" | "part", ..) => Some(record.kind.name.to_owned()),
        (_, _, "" | "open" | "working") => None,
        (_, _, status) => Some(status.to_owned()),
    };
    let words =
        [record.title()].into_iter().chain(record.details().take(1)).map(|text| line(text, bytes)).collect::<Vec<_>>();
    let label = label.map(|label| format!("({label}) ")).unwrap_or_default();
    format!("{label}{} [{}]", line(&words.join(" — "), bytes), line(short_id(record.id()), 80))
}
