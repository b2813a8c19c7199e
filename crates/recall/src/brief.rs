//! The brief: what the next session needs to know, as Markdown, within a budget.

use forge_search::budget::{Claim, allot, line};
use forge_shelf::kinds::{ABANDONED, ARCHITECTURE, DECISION, INTERPRETATION, ISSUE, NOTE, PHASE, SHAPE_KINDS};
use forge_shelf::{Record, Shelf, short_id};
use serde_json::Value;

use crate::{Memory, fit};

pub const DEFAULT_BRIEF_BYTES: usize = 6_000;
pub const MAX_BRIEF_BYTES: usize = 9_000;
pub const MIN_BRIEF_BYTES: usize = 200;

/// What one item's text may take once not everything fits.
const ITEM_BYTES: usize = 280;
/// The steps of a phase that are named once not everything fits.
const OPEN_STEPS: usize = 5;

#[derive(Debug)]
pub struct Brief {
    pub text: String,
    pub budget: usize,
    /// How many items of each section did not fit.
    pub omitted: Vec<(&'static str, usize)>,
}

type Render<'a> = Box<dyn Fn(usize, usize) -> String + 'a>;

struct Section<'a> {
    heading: String,
    /// What the last line calls the items that were left out.
    noun: &'static str,
    count: usize,
    /// Gives an item's line from its index and the bytes that its text may take.
    render: Render<'a>,
    per_round: usize,
}

impl<'a> Section<'a> {
    fn new<T: 'a>(heading: &str, noun: &'static str, items: Vec<T>, render: impl Fn(&T, usize) -> String + 'a) -> Self {
        let count = items.len();
        Self {
            heading: format!("\n## {heading}\n"),
            noun,
            count,
            render: Box::new(move |at, bytes| render(&items[at], bytes)),
            per_round: 1,
        }
    }

    fn per_round(self, per_round: usize) -> Self {
        Self { per_round, ..self }
    }
}

/// `budget` falls back to the project's configuration, and is held within the limits.
pub fn brief(memory: &Memory, budget: Option<usize>) -> Brief {
    let budget =
        budget.or(memory.config.brief_budget).unwrap_or(DEFAULT_BRIEF_BYTES).clamp(MIN_BRIEF_BYTES, MAX_BRIEF_BYTES);
    let title = format!("# Project: {}\n", line(&memory.name(), (budget / 8).min(100)));
    let sections = sections(memory, budget);
    if sections.iter().all(|section| section.count == 0) {
        return Brief { text: format!("{title}\nNothing is recorded yet.\n"), budget, omitted: Vec::new() };
    }

    let select = |room: usize, item_bytes: usize| {
        let claims = sections.iter().map(|section| {
            let lines = (0..section.count).map(move |at| format!("- {}\n", (section.render)(at, item_bytes)));
            let sized = lines.map(|line| (line.len(), line)).map(|(size, line)| (line, size));
            Claim { items: Box::new(sized), overhead: section.heading.len(), per_round: section.per_round }
        });
        allot(room.saturating_sub(title.len()), claims.collect())
    };
    let left_out = |chosen: &[Vec<String>]| -> Vec<(&'static str, usize)> {
        let counts = sections.iter().zip(chosen).map(|(section, lines)| (section.noun, section.count - lines.len()));
        counts.filter(|(_, count)| *count > 0).collect()
    };
    let (mut chosen, mut last_line) = (select(budget, budget), String::new());
    if !left_out(&chosen).is_empty() {
        let longest = closing(&left_out(&vec![Vec::new(); sections.len()]), budget).len();
        chosen = select(budget - longest, ITEM_BYTES.min(budget / 5));
        last_line = closing(&left_out(&chosen), longest * 4);
    }

    let mut text = title.clone();
    for (section, lines) in sections.iter().zip(&chosen).filter(|(_, lines)| !lines.is_empty()) {
        text += &section.heading;
        text.extend(lines.iter().map(String::as_str));
    }
    Brief { text: text + &last_line, budget, omitted: left_out(&chosen) }
}

/// Says what was left out and how to get it, in at most a quarter of `budget` if it can.
fn closing(omitted: &[(&str, usize)], budget: usize) -> String {
    const HOW: &str = "`forge recall` or forge_recall finds any record by words, id or file.";
    let counts: Vec<String> = omitted.iter().map(|(noun, count)| format!("{noun} ({count})")).collect();
    let long = match counts.is_empty() {
        true => format!("\nLong records are cut. {HOW}\n"),
        false => format!("\nLeft out: {}. {HOW}\n", counts.join(", ")),
    };
    let short = format!("\n{} left out: `forge recall`\n", omitted.iter().map(|(_, count)| count).sum::<usize>());
    if long.len() <= budget / 4 { long } else { short }
}

fn sections(memory: &Memory, budget: usize) -> Vec<Section<'_>> {
    let shelf = &memory.shelf;
    let plain = |text: &&String, bytes| line(text, bytes);
    let (milestones, notes) = shelf.live(&[NOTE]).into_iter().partition(|note| note.text("kind") == "milestone");
    let entries = SHAPE_KINDS.iter().flat_map(|kind| shelf.records(kind)).filter(|entry| entry.is_live()).collect();
    vec![
        handoff(shelf, budget),
        Section::new("Warnings", "warnings", fit::warnings(&memory.warnings), |warning, _| warning.clone())
            .per_round(2),
        Section::new("Global constraints", "constraints", memory.global.constraints.iter().collect(), plain)
            .per_round(10),
        progress(shelf),
        Section::new("Open issues", "issues", open_issues(shelf), record).per_round(2),
        Section::new("Decisions", "decisions", shelf.live(&[DECISION, ARCHITECTURE]), record).per_round(2),
        Section::new("Tried and abandoned", "abandoned attempts", shelf.live(&[ABANDONED]), record).per_round(2),
        Section::new("Working interpretations", "interpretations", shelf.live(&[INTERPRETATION]), record),
        Section::new("Notes", "notes", notes, record),
        Section::new("Recent milestones", "milestones", milestones, record),
        plan(shelf),
        Section::new("Shape", "shape entries", entries, record),
        Section::new("Global preferences", "preferences", memory.global.preferences.iter().collect(), plain)
            .per_round(2),
    ]
}

fn handoff(shelf: &Shelf, budget: usize) -> Section<'_> {
    let session = &shelf.session;
    let minute =
        |key| forge_store::time::parse(session.text(key)).map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string());
    let closed = minute("closedAt").map(|_| "session closed".to_owned());
    let facts: Vec<String> = minute("updatedAt").into_iter().chain(closed).filter(|_| budget >= 500).collect();
    let heading = if facts.is_empty() { "Handoff".to_owned() } else { format!("Handoff ({})", facts.join(", ")) };
    let parts = [("Where it stands", session.text("summary")), ("Next step", session.text("nextStep"))];
    let parts = parts.into_iter().filter(|(_, text)| !text.trim().is_empty()).collect();
    // The handoff is worth more room than any other item, but not all of it.
    Section::new(&heading, "handoff", parts, move |(label, text), bytes| {
        format!("{label}: {}", line(text, bytes.max(budget / 5)))
    })
    .per_round(2)
}

/// Unfinished phases with their open steps, those under way first, then one line for the finished ones.
fn progress(shelf: &Shelf) -> Section<'_> {
    let with_status = |status: &'static str| shelf.records(PHASE).iter().filter(move |phase| phase.status() == status);
    let finished: Vec<&str> = with_status("done").map(Record::title).collect();
    let mut items: Vec<Option<&Record>> = with_status("in_progress").chain(with_status("todo")).map(Some).collect();
    items.extend((!finished.is_empty()).then_some(None));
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

fn open_issues(shelf: &Shelf) -> Vec<&Record> {
    let mut issues = shelf.live(&[ISSUE]);
    issues.sort_by_key(|issue| issue.status() == "dormant");
    issues
}

fn plan(shelf: &Shelf) -> Section<'_> {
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
fn record(record: &&Record, bytes: usize) -> String {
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
