//! The model's sections of the brief. The headings are GZOO Forge's, where it has them.

use forge_base::budget::line;
use forge_base::time;
use forge_memory::decisions::{Commitment, Conversation, Key, Kind, Model, Record, SPEC_PATH, Spec, noun};
use forge_store::Scope;
use jiff::{SignedDuration, Timestamp};

use super::Section;
use crate::Memory;

/// A correction is recent for this long, counted from the last change to any record.
const RECENT: SignedDuration = SignedDuration::from_hours(14 * 24);
const CORRECTIONS_SHOWN: usize = 5;
const CHANGES_SHOWN: usize = 5;
const FILES_BYTES: usize = 80;
/// Where not all rules fit, this many of the newest come first, and then the oldest, which have stood longest.
const NEWEST_RULES: usize = 5;
/// What a line takes beyond its statement and reason.
const LINE_BYTES: usize = 24;

/// A record's reason and id, to follow its statement.
fn tail(model: &Model, record: &Record, bytes: usize) -> String {
    let reason = Some(line(record.reason(), bytes)).filter(|reason| !reason.is_empty() && bytes > 0);
    let files = Some(record.texts(Key::RelatedFiles).collect::<Vec<_>>().join(", ")).filter(|files| !files.is_empty());
    let marks = [files.map(|files| format!("in {}", line(&files, FILES_BYTES))), model.stale(record)];
    let marks: String = marks.into_iter().flatten().map(|mark| format!(" [{mark}]")).collect();
    format!("{}{marks} ({})", reason.map(|reason| format!(" — {reason}")).unwrap_or_default(), id(record))
}

/// With its scope, unless that is the team's.
fn id(record: &Record) -> String {
    match record.scope {
        Scope::Team => line(&record.id, 80),
        scope => format!("{}, scope: {scope}", line(&record.id, 80)),
    }
}

/// How the rules share the brief.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// They do not all fit, so they go without their reasons.
    is_tight: bool,
    /// One that is limited to files comes up with those.
    sees_reads: bool,
}

impl Rules {
    pub(super) fn within(model: &Model, room: usize, sees_reads: bool) -> Self {
        let is_rule =
            |record: &&Record| matches!(record.kind, Kind::Constraint | Kind::Rejection) && is_briefed(model, record);
        let size =
            |record: &Record| record.statement().len() + record.reason().len().min(super::ITEM_BYTES) + LINE_BYTES;
        Self { is_tight: model.all().filter(is_rule).map(size).sum::<usize>() > room, sees_reads }
    }

    fn gives_way(self, record: &Record) -> bool {
        self.sees_reads && record.text(Key::RelatedFiles).is_some()
    }

    /// With how many of them have first claim to the room.
    fn of_kind(self, model: &Model, kind: Kind) -> (Vec<&Record>, usize) {
        let mut rules: Vec<&Record> = model.live(kind).into_iter().filter(|record| is_briefed(model, record)).collect();
        if self.is_tight && rules.len() > NEWEST_RULES {
            rules[NEWEST_RULES..].reverse();
        }
        rules.sort_by_key(|rule| (self.gives_way(rule), rule.is_soft()));
        let first = rules.iter().filter(|rule| !self.gives_way(rule)).count();
        (rules, first)
    }

    fn reason_bytes(self, bytes: usize) -> usize {
        if self.is_tight { 0 } else { bytes }
    }
}

/// The client loads a rule file itself.
fn is_briefed(model: &Model, record: &Record) -> bool {
    let is_in_rule_file = record.text(Key::Annotates).is_some() && model.stale(record).is_none();
    record.is_firm() && !is_in_rule_file && model.is_live(record)
}

pub(super) fn goal(model: &Model) -> Section<'_> {
    let mut items: Vec<(&str, String)> = Vec::new();
    let goal = model.goal();
    if let Some(goal) = goal {
        let statement = Some(goal.statement()).filter(|statement| !statement.is_empty()).unwrap_or("Not yet defined");
        // A paragraph has no dash before it to keep it from posing as a heading.
        items.push((
            if goal.is_firm() { "" } else { "(leaning) " },
            statement.trim_start_matches(['#', ' ']).to_owned(),
        ));
        let lists = [
            (Key::SuccessCriteria, "Success: "),
            (Key::InScope, "In scope: "),
            (Key::OutOfScope, "Out of scope: "),
            (Key::AntiGoals, "Not a goal: "),
        ];
        let lists = lists.into_iter().map(|(key, label)| (label, goal.texts(key).collect::<Vec<_>>().join("; ")));
        items.extend(lists.filter(|(_, list)| !list.is_empty()));
    }
    let own = model.live(Kind::Goal).into_iter().filter(|other| goal.is_some_and(|goal| goal.id != other.id));
    items.extend(own.map(|other| ("This user's own: ", other.statement().to_owned())));
    let section = Section::new("Goal", "goal", items, |(label, text), bytes| format!("{label}{}", line(text, bytes)));
    Section { has_lead: true, ..section.per_round(4) }
}

pub(super) fn constraints(model: &Model, rules: Rules) -> Section<'_> {
    let (constraints, first_claim) = rules.of_kind(model, Kind::Constraint);
    let render = move |record: &&Record, bytes| {
        let soft = if record.is_soft() { " (soft)" } else { "" };
        format!("{}{soft}{}", line(record.statement(), bytes), tail(model, record, rules.reason_bytes(bytes / 2)))
    };
    Section { first_claim, ..Section::new("Constraints", "constraints", constraints, render).per_round(2) }
}

/// The ADRs that are in force, the newest first.
pub(super) fn adrs(model: &Model) -> Section<'_> {
    let is_in_force = |record: &&Record| record.kind == Kind::Decision && record.is_firm() && model.is_live(record);
    let annotated = model.all().filter(is_in_force).filter_map(|record| model.origin(record));
    let mut adrs: Vec<&Record> = model.in_place().filter(is_in_force).chain(annotated).collect();
    adrs.sort_by(|a, b| (b.changed(), &b.path).cmp(&(a.changed(), &a.path)));
    let render = |record: &&Record, bytes: usize| {
        let decision = record.reason().lines().next().unwrap_or_default();
        format!(
            "{} — {} ({})",
            line(record.statement(), bytes),
            line(decision, bytes.min(super::ITEM_BYTES) / 2),
            record.id
        )
    };
    Section::new("Decided in ADRs", "ADRs", adrs, render).per_round(3)
}

/// Records that were mended, and those that took the place of a commitment.
pub(super) fn corrections(model: &Model) -> Section<'_> {
    let last_change = model.all().map(Record::changed).max().and_then(time::parse);
    let since = last_change.and_then(|time| time.checked_sub(RECENT).ok()).map(time::format).unwrap_or_default();
    let replaced =
        |record: &Record| record.texts(Key::Supersedes).filter_map(|id| model.get(id)).find(|old| old.is_firm());
    let mut recent: Vec<(&Record, Option<&Record>)> = (model.all())
        .filter(|record| record.text(Key::Corrected).is_some() || record.text(Key::Supersedes).is_some())
        .map(|record| (record, replaced(record)))
        .filter(|(record, old)| {
            let time = record.text(Key::Corrected).or(old.map(|_| record.changed()));
            time.is_some_and(|time| *time >= *since) && model.is_live(record)
        })
        .collect();
    recent.sort_by_key(|(record, _)| std::cmp::Reverse(record.changed()));
    recent.truncate(CORRECTIONS_SHOWN);
    let render = |(record, old): &(&Record, Option<&Record>), bytes| {
        let before = old.map(|old| format!(" — in place of: {}", line(old.statement(), bytes / 2))).unwrap_or_default();
        let leaning = if record.is_firm() { "" } else { "(leaning) " };
        format!("{leaning}{}{before} ({})", line(record.statement(), bytes), line(&record.id, 80))
    };
    Section::new("Recent Corrections", "corrections", recent, render).per_round(3)
}

pub(super) fn tensions(model: &Model) -> Section<'_> {
    let mut tensions = model.live(Kind::Tension);
    tensions.sort_by_key(|tension| std::cmp::Reverse(tension.severity()));
    let render = |tension: &&Record, bytes: usize| {
        let description = line(&model.describe(tension), bytes.saturating_mul(2));
        format!("[{}] {description} ({})", tension.severity(), line(&tension.id, 80))
    };
    Section::new("Active Tensions", "tensions", tensions, render).per_round(3)
}

/// The locked decisions, the decided ones, and whatever is still open.
pub(super) fn by_level(model: &Model, rules: Rules) -> [Section<'_>; 3] {
    let own = model.live(Kind::Decision).into_iter().filter(|record| model.origin(record).is_none());
    let (mut firm, mut open): (Vec<_>, Vec<_>) = own.partition(|record| record.is_firm());
    firm.sort_by_key(|record| rules.gives_way(record));
    let (locked, decided) = firm.into_iter().partition(|record| model.level(record) == Commitment::Locked);
    let decision = |stress: &'static str| {
        move |record: &&Record, bytes| {
            let category = line(record.text(Key::Category).unwrap_or("technical"), 20);
            format!(
                "{stress}{}{stress} [{category}]{}",
                line(record.statement(), bytes),
                tail(model, record, bytes / 2)
            )
        }
    };
    let is_open = |record: &&Record| match record.kind {
        Kind::Constraint | Kind::Rejection => !record.is_firm() && !record.is_noted(),
        Kind::Exploration => true,
        Kind::Goal | Kind::Decision | Kind::Tension => false,
    };
    open.extend(model.all().filter(is_open).filter(|record| model.is_live(record)));
    open.sort_by_cached_key(|record| std::cmp::Reverse(record.changed()));
    [
        Section::new("Locked Decisions", "locked decisions", locked, decision("**")).per_round(3),
        Section::new("Decided", "decisions", decided, decision("")).per_round(3),
        Section::new("Pending Explorations", "open questions and leanings", open, |record, bytes| {
            pending(model, record, bytes)
        })
        .per_round(2),
    ]
}

fn pending(model: &Model, record: &Record, bytes: usize) -> String {
    let label = match record.kind {
        Kind::Exploration => "",
        Kind::Rejection => "(leaning against, not decided) ",
        _ => "(leaning, not decided) ",
    };
    let questions =
        record.texts(Key::OpenQuestions).take(3).map(|question| format!("\n  - {}", line(question, bytes / 2)));
    format!(
        "{label}{}{}{}",
        line(record.statement(), bytes),
        tail(model, record, bytes / 2),
        questions.collect::<String>()
    )
}

pub(super) fn rejections(model: &Model, rules: Rules) -> Section<'_> {
    let (rejections, first_claim) = rules.of_kind(model, Kind::Rejection);
    let render = move |record: &&Record, bytes: usize| {
        let kind = line(record.text(Key::RejectionType).unwrap_or("categorical"), 20);
        let revival = record.text(Key::RevivalCondition).map(|condition| format!(": {}", line(condition, bytes / 2)));
        format!(
            "{} ({kind}{}){}",
            line(record.statement(), bytes),
            revival.unwrap_or_default(),
            tail(model, record, rules.reason_bytes(bytes))
        )
    };
    Section { first_claim, ..Section::new("Rejections", "rejections", rejections, render).per_round(2) }
}

/// The specification, until all of it is approved and up to date.
pub(super) fn artifacts(memory: &Memory) -> Section<'_> {
    let spec = Spec::read(&memory.snapshot).map(|spec| (spec.progress(&memory.model), spec));
    let unfinished = Vec::from_iter(spec.filter(|(progress, _)| !progress.is_complete()));
    Section::new("Artifacts In Progress", "specification", unfinished, |(progress, spec), bytes| {
        let approved = progress.approved;
        let total = spec.sections.len();
        let outdated =
            if progress.outdated > 0 || progress.uncovered > 0 { "; records have changed since" } else { "" };
        format!("[draft] {} ({approved}/{total} sections{outdated}) in .forge/{SPEC_PATH}", line(&spec.title, bytes))
    })
}

/// What changed since the latest conversation began.
pub(super) fn changes<'a>(model: &'a Model, latest: Option<&Conversation>) -> Section<'a> {
    let started = latest.map(|conversation| conversation.started.clone());
    let is_since = move |time: &str| started.as_deref().is_some_and(|started| time >= started);
    let mut changed: Vec<&Record> = model
        .all()
        .filter(|record| is_since(record.changed()) && record.kind != Kind::Tension && model.is_live(record))
        .collect();
    changed.sort_by_cached_key(|record| std::cmp::Reverse(record.changed()));
    changed.truncate(CHANGES_SHOWN);
    Section::new("Changes Since Last Session", "changes", changed, move |record, bytes| {
        let verb = match record {
            _ if record.text(Key::Created).is_some_and(&is_since) => "New",
            _ if record.text(Key::Committed).is_some_and(&is_since) => "Promoted",
            _ => "Updated",
        };
        let statement = line(record.statement(), bytes.min(80));
        format!("{verb} {}: {statement} ({})", noun(record.kind, record.commitment()), line(record.short_id(), 80))
    })
}

pub(super) fn session(model: &Model, now: Timestamp) -> String {
    format!("\n## Session\n- Previous outcome: {}\n- Generated: {}\n", model.tally(), time::format(now))
}
