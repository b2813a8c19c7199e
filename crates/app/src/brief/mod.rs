//! The brief: what the next session needs to know, as Markdown, within a budget.

mod decisions;
mod shelf;
mod work;

use forge_base::budget::{Claim, allot, line};
use forge_memory::shelf::Record;
use forge_memory::shelf::kinds::{ABANDONED, ARCHITECTURE, DECISION, INTERPRETATION, NOTE, SHAPE_KINDS};
use jiff::Timestamp;

use self::shelf::{open_issues, plan, progress, record};
use self::work::{automatic_handoff, handoff, other_branches};
use crate::{Memory, fit};

pub const DEFAULT_BRIEF_BYTES: usize = 6_000;
pub const MAX_BRIEF_BYTES: usize = 9_000;
pub const MIN_BRIEF_BYTES: usize = 200;
const SUBAGENT_BYTES: usize = 1_500;

/// It heads every brief that has room for it.
const STANDING_INSTRUCTION: &str = "For the agent: when the user states or accepts something that should still hold next \
    month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with \
    their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.";
const INSTRUCTED_FROM_BYTES: usize = 2_000;
/// A smaller brief has no room for the branch or the handoff's time.
const DETAILED_FROM_BYTES: usize = 500;

/// What one item's text may take once not everything fits.
const ITEM_BYTES: usize = 280;
/// What the names of the attached docs may take.
const DOCS_BYTES: usize = 120;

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
    /// Its first item is a paragraph, not part of a list.
    has_lead: bool,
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
            has_lead: false,
        }
    }

    fn text(heading: &str, noun: &'static str, text: String) -> Self {
        Self { has_lead: true, ..Self::new(heading, noun, vec![text], |text, _| text.clone()) }
    }

    fn line(&self, at: usize, bytes: usize) -> String {
        format!("{}{}\n", if at == 0 && self.has_lead { "" } else { "- " }, (self.render)(at, bytes))
    }

    fn per_round(self, per_round: usize) -> Self {
        Self { per_round, ..self }
    }
}

/// `budget` falls back to the project's configuration, and is held within the limits.
pub fn brief(memory: &Memory, budget: Option<usize>) -> Brief {
    let budget = held_within_limits(memory, budget);
    fit_sections(memory, sections(memory, budget), budget)
}

/// `forge://brief`: the brief, with the sections about sessions that GZOO Forge's readers expect.
pub fn session_brief(memory: &Memory, now: Timestamp) -> Brief {
    let budget = held_within_limits(memory, None);
    let mut sections = sections(memory, budget);
    if let Some(goal) = sections.iter_mut().find(|section| section.noun == "goal" && section.count == 0) {
        *goal = Section::text("Goal", "goal", "Not yet defined".to_owned());
    }
    sections.push(decisions::changes(&memory.model, memory.work.conversation.as_ref()));
    let session = decisions::session(&memory.model, now);
    let mut brief = fit_sections(memory, sections, budget.saturating_sub(session.len()).max(MIN_BRIEF_BYTES));
    if brief.text.len() + session.len() <= budget {
        brief.text += &session;
    }
    Brief { budget, ..brief }
}

/// For a subagent, which needs to know only what it must not do.
pub fn subagent_brief(memory: &Memory) -> Option<Brief> {
    let mut sections = sections(memory, SUBAGENT_BYTES);
    sections.retain(|section| {
        ["constraints", "global constraints", "rejections"].contains(&section.noun) && section.count > 0
    });
    (!sections.is_empty()).then(|| fit_sections(memory, sections, SUBAGENT_BYTES))
}

fn held_within_limits(memory: &Memory, budget: Option<usize>) -> usize {
    budget.or(memory.config.brief_budget).unwrap_or(DEFAULT_BRIEF_BYTES).clamp(MIN_BRIEF_BYTES, MAX_BRIEF_BYTES)
}

fn fit_sections(memory: &Memory, sections: Vec<Section<'_>>, budget: usize) -> Brief {
    let mut title = format!("# Project: {}\n", line(&memory.name(), (budget / 8).min(100)));
    if let Some(branch) = memory.work.branch.as_ref().filter(|_| budget >= DETAILED_FROM_BYTES) {
        title += &format!("Branch: {}\n", line(branch, budget / 8));
    }
    if budget >= INSTRUCTED_FROM_BYTES {
        title += &format!("\n{STANDING_INSTRUCTION}\n");
    }
    if sections.iter().all(|section| section.count == 0) {
        return Brief { text: format!("{title}\nNothing is recorded yet.\n"), budget, omitted: Vec::new() };
    }

    let select = |room: usize, item_bytes: usize| {
        let claims = sections.iter().map(|section| {
            let lines = (0..section.count).map(move |at| section.line(at, item_bytes));
            let sized = lines.map(|line| (line.len(), line)).map(|(size, line)| (line, size));
            Claim { items: Box::new(sized), overhead: section.heading.len(), per_round: section.per_round }
        });
        allot(room.saturating_sub(title.len()), claims.collect())
    };
    let left_out = |chosen: &[Vec<String>]| -> Vec<(&'static str, usize)> {
        let counts = sections.iter().zip(chosen).map(|(section, lines)| (section.noun, section.count - lines.len()));
        counts.filter(|(_, count)| *count > 0).collect()
    };
    let mut chosen = select(budget, budget);
    let mut last_line = String::new();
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
    let model = &memory.model;
    let noted = |kinds| -> Vec<&Record> {
        shelf.live(kinds).into_iter().filter(|record| model.replacement(record.id()).is_none()).collect()
    };
    let [locked, decided, pending] = decisions::by_level(model);
    vec![
        handoff(memory, budget),
        automatic_handoff(&memory.work, budget),
        Section::new("Warnings", "warnings", fit::warnings(&memory.warnings), |warning, _| warning.clone())
            .per_round(2),
        decisions::goal(model),
        decisions::constraints(model),
        Section::new("Global constraints", "global constraints", memory.global.constraints.iter().collect(), plain)
            .per_round(10),
        decisions::corrections(model),
        decisions::tensions(model),
        locked,
        decided,
        decisions::rejections(model),
        pending,
        decisions::artifacts(memory),
        other_branches(&memory.work),
        progress(shelf),
        Section::new("Open issues", "issues", open_issues(shelf), record).per_round(2),
        Section::new("Decisions noted by the agent", "noted decisions", noted(&[DECISION, ARCHITECTURE]), record)
            .per_round(2),
        Section::new("Tried and abandoned", "abandoned attempts", noted(&[ABANDONED]), record).per_round(2),
        Section::new("Working interpretations", "interpretations", shelf.live(&[INTERPRETATION]), record),
        Section::new("Notes", "notes", notes, record),
        Section::new("Recent milestones", "milestones", milestones, record),
        plan(shelf),
        Section::new("Shape", "shape entries", entries, record),
        Section::new("Global preferences", "preferences", memory.global.preferences.iter().collect(), plain)
            .per_round(2),
        attached_docs(&memory.config.docs),
    ]
}

/// One line, from the configuration alone.
fn attached_docs(entries: &[String]) -> Section<'static> {
    let names = line(&entries.join(", "), DOCS_BYTES);
    let text = format!("Attached docs: {names}. search_concepts or forge_recall searches them.");
    Section {
        heading: "\n".to_owned(),
        count: usize::from(!entries.is_empty()),
        ..Section::text("", "attached docs", text)
    }
}
