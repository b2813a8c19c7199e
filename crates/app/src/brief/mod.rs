//! The brief: what the next session needs to know, as Markdown, within a budget.

mod decisions;
mod shelf;
mod work;

use forge_base::budget::{Claim, allot, line};
use forge_base::text::count;
use forge_memory::decisions::Model;
use forge_memory::shelf::Record;
use forge_memory::shelf::kinds::{ABANDONED, ARCHITECTURE, DECISION, INTERPRETATION, NOTE, SHAPE_KINDS};
use jiff::Timestamp;

use self::shelf::{open_issues, plan, progress, record};
use self::work::{automatic_handoff, handoff, other_branches};
use crate::{Memory, fit};

pub const DEFAULT_BRIEF_BYTES: usize = 6_000;
pub const MAX_BRIEF_BYTES: usize = 9_000;
pub const MIN_BRIEF_BYTES: usize = 200;
const SUBAGENT_BYTES: usize = 3_000;

/// It heads every brief that has room for it.
const STANDING_INSTRUCTION: &str = "For the agent: when the user states or accepts something that should still hold next \
    month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with \
    their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.";
const PACKAGES: &str = "forge_recall with `package` searches a dependency's docs, at the version that is installed.\n";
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
    /// This many of its items are rules, which get their room before anything else.
    first_claim: usize,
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
            first_claim: 0,
            has_lead: false,
        }
    }

    fn text(heading: &str, noun: &'static str, text: String) -> Self {
        Self { has_lead: true, ..Self::new(heading, noun, vec![text], |text, _| text.clone()) }
    }

    fn line(&self, at: usize, bytes: usize) -> String {
        format!("{}{}\n", if at == 0 && self.has_lead { "" } else { "- " }, (self.render)(at, bytes))
    }

    fn claim(&self, items: std::ops::Range<usize>, bytes: usize) -> Claim<'_, String> {
        let overhead = if items.start == 0 { self.heading.len() } else { 0 };
        let sized =
            items.map(move |at| self.line(at, bytes)).map(|line| (line.len(), line)).map(|(size, line)| (line, size));
        Claim { items: Box::new(sized), overhead, per_round: self.per_round }
    }

    fn per_round(self, per_round: usize) -> Self {
        Self { per_round, ..self }
    }
}

/// `budget` falls back to the project's configuration, and is held within the limits.
pub fn brief(memory: &Memory, budget: Option<usize>) -> Brief {
    let budget = held_within_limits(memory, budget);
    fit_sections(memory, sections(memory, budget, false), budget, true)
}

/// Where the client's hooks see reads, a record that will come up with its files gives way to the others.
pub fn brief_for_hook(memory: &Memory, sees_reads: bool) -> Brief {
    let budget = held_within_limits(memory, None);
    fit_sections(memory, sections(memory, budget, sees_reads), budget, true)
}

/// What the rules may take before anything else has its turn. A small brief is for the handoff first.
fn room_of_rules(budget: usize) -> usize {
    if budget >= INSTRUCTED_FROM_BYTES { budget * 3 / 5 } else { 0 }
}

/// `forge://brief`: the brief, with the sections about sessions that GZOO Forge's readers expect.
pub fn session_brief(memory: &Memory, now: Timestamp) -> Brief {
    let budget = held_within_limits(memory, None);
    let mut sections = sections(memory, budget, false);
    if let Some(goal) = sections.iter_mut().find(|section| section.noun == "goal" && section.count == 0) {
        *goal = Section::text("Goal", "goal", "Not yet defined".to_owned());
    }
    sections.push(decisions::changes(&memory.model, memory.work.conversation.as_ref()));
    let session = decisions::session(&memory.model, now);
    let mut brief = fit_sections(memory, sections, budget.saturating_sub(session.len()).max(MIN_BRIEF_BYTES), true);
    if brief.text.len() + session.len() <= budget {
        brief.text += &session;
    }
    Brief { budget, ..brief }
}

/// For a subagent, which needs to know only what it must not do.
pub fn subagent_brief(memory: &Memory, sees_reads: bool) -> Option<Brief> {
    let mut sections = sections(memory, SUBAGENT_BYTES, sees_reads);
    sections.retain(|section| {
        ["constraints", "global constraints", "rejections"].contains(&section.noun) && section.count > 0
    });
    (!sections.is_empty()).then(|| fit_sections(memory, sections, SUBAGENT_BYTES, false))
}

fn held_within_limits(memory: &Memory, budget: Option<usize>) -> usize {
    budget.or(memory.config.brief_budget).unwrap_or(DEFAULT_BRIEF_BYTES).clamp(MIN_BRIEF_BYTES, MAX_BRIEF_BYTES)
}

fn fit_sections(memory: &Memory, sections: Vec<Section<'_>>, budget: usize, is_instructed: bool) -> Brief {
    let mut title = format!("# Project: {}\n", line(&memory.name(), (budget / 8).min(100)));
    if let Some(branch) = memory.work.branch.as_ref().filter(|_| budget >= DETAILED_FROM_BYTES) {
        title += &format!("Branch: {}\n", line(branch, budget / 8));
    }
    if is_instructed && budget >= INSTRUCTED_FROM_BYTES {
        title += &format!("\n{STANDING_INSTRUCTION}\n");
        if forge_docs::packages::has_manifest(memory.project.root()) {
            title += PACKAGES;
        }
    }
    if sections.iter().all(|section| section.count == 0) {
        return Brief { text: format!("{title}\nNothing is recorded yet.\n"), budget, omitted: Vec::new() };
    }

    let select = |room: usize, item_bytes: usize| {
        let room = room.saturating_sub(title.len());
        let mut chosen = allot(
            room.min(room_of_rules(budget)),
            sections.iter().map(|section| section.claim(0..section.first_claim, item_bytes)).collect(),
        );
        let taken = sections.iter().zip(&chosen).filter(|(_, lines)| !lines.is_empty());
        let used: usize =
            taken.map(|(section, lines)| section.heading.len() + lines.iter().map(String::len).sum::<usize>()).sum();
        let rest =
            sections.iter().zip(&chosen).map(|(section, lines)| section.claim(lines.len()..section.count, item_bytes));
        let rest = allot(room - used, rest.collect());
        chosen.iter_mut().zip(rest).for_each(|(lines, more)| lines.extend(more));
        chosen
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

fn sections(memory: &Memory, budget: usize, sees_reads: bool) -> Vec<Section<'_>> {
    let shelf = &memory.shelf;
    let plain = |text: &&String, bytes| line(text, bytes);
    let (milestones, notes) = shelf.live(&[NOTE]).into_iter().partition(|note| note.text("kind") == "milestone");
    let entries = SHAPE_KINDS.iter().flat_map(|kind| shelf.records(kind)).filter(|entry| entry.is_live()).collect();
    let model = &memory.model;
    let noted = |kinds| -> Vec<&Record> {
        shelf.live(kinds).into_iter().filter(|record| model.replacement(record.id()).is_none()).collect()
    };
    let rules = decisions::Rules::within(model, room_of_rules(budget).max(budget / 2), sees_reads);
    let [locked, decided, pending] = decisions::by_level(model, rules);
    vec![
        handoff(memory, budget),
        automatic_handoff(&memory.work, budget),
        Section::new("Warnings", "warnings", fit::warnings(&memory.warnings), |warning, _| warning.clone())
            .per_round(2),
        for_review(memory),
        decisions::goal(model),
        decisions::constraints(model, rules),
        Section::new("Global constraints", "global constraints", memory.global.constraints.iter().collect(), plain)
            .per_round(10),
        decisions::corrections(model),
        decisions::tensions(model),
        locked,
        decided,
        decisions::rejections(model, rules),
        decisions::adrs(model),
        pending,
        decisions::artifacts(memory),
        other_branches(&memory.work),
        work::active(&memory.work),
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
        in_place(model),
    ]
}

/// A line with no heading, if there is one.
fn remark(noun: &'static str, text: Option<String>) -> Section<'static> {
    Section {
        heading: "\n".to_owned(),
        count: usize::from(text.is_some()),
        ..Section::text("", noun, text.unwrap_or_default())
    }
}

/// From the configuration alone.
fn attached_docs(entries: &[String]) -> Section<'static> {
    let names = entries.first().map(|_| line(&entries.join(", "), DOCS_BYTES));
    remark(
        "attached docs",
        names.map(|names| format!("Attached docs: {names}. search_concepts or forge_recall searches them.")),
    )
}

fn in_place(model: &Model) -> Section<'static> {
    remark(
        "documents",
        model.documents_summary().map(|found| format!("The project has {found}. forge_recall searches them too.")),
    )
}

/// Leanings and tensions have sections of their own, and finding duplicates would take too long.
fn for_review(memory: &Memory) -> Section<'static> {
    let counts =
        [(memory.upkeep.candidates, "candidate"), (memory.upkeep.in_doubt(&memory.model).len(), "doubtful record")];
    let counts: Vec<String> =
        counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
    remark(
        "review",
        counts.first().map(|_| format!("Waiting for the user in `forge review`: {}.", counts.join(" and "))),
    )
}
