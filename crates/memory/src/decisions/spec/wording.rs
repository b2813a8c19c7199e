//! A section's text: a list of its records, or a model's paragraphs that cite them all.

use forge_base::budget::line;

use super::{Source, Subject};
use crate::decisions::{Key, Kind, Model, Record};

const LINK_TARGET: &str = ": ../";
const REASON_BYTES: usize = 600;
const PARAGRAPH_BYTES: usize = 2_000;
const LISTS: [(Key, &str); 8] = [
    (Key::SuccessCriteria, "Success"),
    (Key::InScope, "In scope"),
    (Key::OutOfScope, "Out of scope"),
    (Key::AntiGoals, "Not a goal"),
    (Key::Alternatives, "Considered"),
    (Key::OpenQuestions, "Open"),
    (Key::RevivalCondition, "To be reconsidered if"),
    (Key::ResolutionCondition, "Settled by"),
];

#[derive(Clone, Debug)]
pub struct Paragraph {
    pub text: String,
    /// The ids of the records that it states.
    pub cites: Vec<String>,
}

/// A model's wording of one subject.
#[derive(Clone, Debug)]
pub struct Prose {
    sources: Vec<Source>,
    body: String,
}

impl Prose {
    /// Refuses, with the reason, paragraphs that leave a record out or that rest on none.
    pub fn new(subject: &Subject, paragraphs: &[Paragraph]) -> Result<Self, String> {
        let is_cited = |record: &&Record| paragraphs.iter().any(|paragraph| paragraph.cites.contains(&record.id));
        if let Some(record) = subject.records.iter().find(|record| !is_cited(record)) {
            return Err(format!("it leaves out {}", record.cited()));
        }
        let write = |paragraph: &Paragraph| {
            let cited = subject.records.iter().filter(|record| paragraph.cites.contains(&record.id));
            let links: Vec<String> = cited.map(link).collect();
            let text = inline(&paragraph.text, PARAGRAPH_BYTES);
            let is_grounded = !links.is_empty() && !text.is_empty();
            is_grounded.then(|| format!("{text} ({})", links.join(", "))).ok_or("a paragraph of it rests on no record")
        };
        let body = paragraphs.iter().map(write).collect::<Result<Vec<_>, _>>()?.join("\n\n");
        Ok(Self { sources: subject.sources(), body: subject.with_link_targets(&body) })
    }

    /// Its text, if the subject's records are still the ones that it was written from.
    pub(super) fn body_for(&self, subject: &Subject) -> Option<&str> {
        (self.sources == subject.sources()).then_some(&self.body)
    }
}

impl Subject {
    pub(super) fn sources(&self) -> Vec<Source> {
        self.records.iter().map(Source::of).collect()
    }

    pub(super) fn plain_body(&self, model: &Model) -> String {
        self.with_link_targets(&self.records.iter().map(|record| item(model, record)).collect::<Vec<_>>().join("\n"))
    }

    /// The paths go below the text, which keeps its lines readable in a diff.
    fn with_link_targets(&self, text: &str) -> String {
        let target = |record: &Record| {
            let escaped = |c: char| match c.is_ascii_control() || "% ()".contains(c) {
                true => format!("%{:02X}", u32::from(c)),
                false => c.to_string(),
            };
            let path: String = record.path.trim_start_matches("model/").chars().map(escaped).collect();
            format!("\n{}{LINK_TARGET}{path}", link(record))
        };
        format!("{text}\n{}", self.records.iter().map(target).collect::<String>())
    }
}

impl Record {
    /// What a specification says of it beyond its statement, each with a label.
    pub fn particulars(&self) -> Vec<(&'static str, String)> {
        let reason =
            (if self.kind == Kind::Exploration { "Direction" } else { "Why" }, line(self.reason(), REASON_BYTES));
        let lists = LISTS.map(|(key, label)| (label, self.texts(key).collect::<Vec<_>>().join("; ")));
        let caveat = match self.text(Key::RejectionType) {
            Some("deferred") => "put off, not ruled out for good",
            _ if self.is_soft() => "a preference, not a hard limit",
            _ => "",
        };
        let all = [reason, ("Note", caveat.to_owned())].into_iter().chain(lists);
        all.filter(|(_, text)| !text.is_empty()).collect()
    }
}

fn item(model: &Model, record: &Record) -> String {
    let statement = Some(model.describe(record)).filter(|text| !text.is_empty());
    let statement = inline(statement.as_deref().unwrap_or("The goal is not yet defined"), usize::MAX);
    let details = record.particulars().into_iter();
    let details = details.map(|(label, text)| format!("\n  - {label}: {}", inline(&text, usize::MAX)));
    format!("- {statement} ({}){}", link(record), details.collect::<String>())
}

fn link(record: &Record) -> String {
    format!("[{}]", inline(&record.id, 80).replace(']', "\\]"))
}

/// A section's text for a terminal, where a path is no link.
pub(super) fn without_link_targets(body: &str) -> String {
    let is_target = |line: &&str| line.starts_with('[') && line.contains(LINK_TARGET);
    body.lines().filter(|line| !is_target(line)).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

/// One line that cannot open a heading, a fence, a link or HTML. Code spans stay as they are.
fn inline(text: &str, bytes: usize) -> String {
    let text = line(text, bytes);
    let has_spans = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut escaped = String::new();
    let mut in_span = false;
    for (at, c) in text.char_indices() {
        in_span ^= has_spans && c == '`';
        if !in_span && ("\\<[".contains(c) || c == '`' && !has_spans || at == 0 && "#>~=|".contains(c)) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
