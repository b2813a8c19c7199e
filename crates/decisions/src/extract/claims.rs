//! The calling agent's `records`: their form, and the checks that need no turn.

use std::path::{Component, Path};

use forge_schema::{Arguments, Field, Shape};
use forge_search::budget::line;

use super::{MAX_REASON_BYTES, MAX_STATEMENT_BYTES, built_in};
use crate::error::{Error, Result};
use crate::{Key, Kind, Record};

const TEXTS: Shape = Shape::list(&Shape::Text, 20);
const IDS: Shape = Shape::list(&Shape::Key, 20);
const CATEGORIES: &[&str] = &[
    "technical",
    "product",
    "market",
    "business",
    "operational",
    "brand",
    "financial",
    "timeline",
    "aesthetic",
    "ethical",
    "regulatory",
    "strategic",
];

/// One item of `records`.
pub const CLAIM_FIELDS: &[Field] = &[
    Field::required("kind", Shape::choice(&["decision", "constraint", "rejection", "exploration", "goal"])),
    Field::required("statement", Shape::Text).help("One sentence that stands alone"),
    Field::required("quote", Shape::Text).help("The user's exact words for it"),
    Field::optional("commitment", Shape::choice(&["exploring", "leaning", "decided"])),
    Field::optional("reason", Shape::AnyText).help("Only if the user gave one"),
    Field::optional("category", Shape::choice(CATEGORIES)),
    Field::optional("certainty", Shape::choice(&["assumed", "uncertain", "evidenced", "validated"])),
    Field::optional("hardness", Shape::choice(&["hard", "soft"])),
    Field::optional("rejectionType", Shape::choice(&["categorical", "conditional", "deferred"])),
    Field::optional("topic", Shape::AnyText).help("The slot it fills, such as: orders database"),
    Field::optional("choice", Shape::AnyText).help("What fills it"),
    Field::optional("alternatives", TEXTS),
    Field::optional("openQuestions", TEXTS),
    Field::optional("corrects", Shape::AnyText).help("Id of a record that stated it wrongly"),
    Field::optional("supersedes", IDS).help("Ids of records that the user gave up for it"),
    Field::optional("conflictsWith", IDS),
    Field::optional("dependsOn", IDS),
    Field::optional("relatedFiles", TEXTS),
    Field::optional("forbids", TEXTS).help("Text or /regex/ that code must not contain"),
];

/// What an extractor other than the built-in one says that the user said.
#[derive(Clone, Debug)]
pub struct Claim {
    pub(crate) record: Record,
    pub(crate) quote: String,
    pub(crate) claims_commitment: bool,
    pub(crate) corrects: Option<String>,
    pub(crate) conflicts_with: Vec<String>,
    pub(crate) clash: Option<String>,
}

impl Claim {
    /// Reads an item that fits [`CLAIM_FIELDS`]. `root` is the project's.
    pub fn read(given: &Arguments, root: &Path) -> Result<Self> {
        let kind = Kind::parse(given.required("kind")).expect("a listed kind");
        let (statement, reason) = (given.required("statement"), given.text("reason"));
        check_lengths(statement, reason)?;
        let mut record = built_in::record(kind, statement, reason, &forge_classifier::read_statement(statement));
        let singles = [Key::Category, Key::Certainty, Key::Hardness, Key::RejectionType, Key::Topic, Key::Choice];
        for key in singles {
            given.text(key.as_str()).into_iter().for_each(|value| record.set(key, line(value, MAX_STATEMENT_BYTES)));
        }
        for key in [Key::Alternatives, Key::OpenQuestions, Key::Supersedes, Key::DependsOn] {
            record.add(key, given.texts(key.as_str()).into_iter().map(|text| line(text, MAX_STATEMENT_BYTES)));
        }
        add_guards(&mut record, given.texts("relatedFiles"), given.texts("forbids"), root)?;
        Ok(Self {
            record,
            quote: given.required("quote").to_owned(),
            claims_commitment: kind != Kind::Exploration && matches!(given.text("commitment"), None | Some("decided")),
            corrects: given.text("corrects").map(str::to_owned),
            conflicts_with: given.texts("conflictsWith").into_iter().map(str::to_owned).collect(),
            clash: None,
        })
    }

    /// With a sentence on why it cannot hold together with the records that it conflicts with.
    pub fn with_clash(self, sentence: &str) -> Self {
        Self { clash: Some(line(sentence, 300)).filter(|sentence| !sentence.is_empty()), ..self }
    }
}

pub(crate) fn check_lengths(statement: &str, reason: Option<&str>) -> Result<()> {
    if statement.len() > MAX_STATEMENT_BYTES {
        return Err(Error::TooLong { what: "statement", limit: "1,000 bytes" });
    }
    if reason.is_some_and(|reason| reason.len() > MAX_REASON_BYTES) {
        return Err(Error::TooLong { what: "reason", limit: "16,000 bytes" });
    }
    if line(statement, MAX_STATEMENT_BYTES).is_empty() { Err(Error::Empty) } else { Ok(()) }
}

/// Adds the files that a record concerns, and the patterns that it forbids in them.
pub(crate) fn add_guards(record: &mut Record, files: Vec<&str>, patterns: Vec<&str>, root: &Path) -> Result<()> {
    if files.iter().chain(&patterns).any(|text| text.len() > MAX_STATEMENT_BYTES) {
        return Err(Error::TooLong { what: "path or pattern", limit: "1,000 bytes" });
    }
    for file in files {
        record.add(Key::RelatedFiles, [project_path(file, root)?]);
    }
    for pattern in &patterns {
        let expression = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        if let Some(Err(error)) = expression.map(regex_lite::Regex::new) {
            return Err(Error::BadPattern { pattern: line(pattern, 200), reason: error.to_string() });
        }
    }
    record.add(Key::Forbids, patterns);
    Ok(())
}

/// A path as Git may get it: relative to the project, with `/` between its parts.
pub fn project_path(file: &str, root: &Path) -> Result<String> {
    relative(file, root).ok_or_else(|| Error::OutsideProject(line(file, 200)))
}

fn relative(file: &str, root: &Path) -> Option<String> {
    let (path, mut parts) = (root.join(file.replace('\\', "/")), Vec::new());
    for component in path.strip_prefix(root).ok()?.components() {
        match component {
            Component::ParentDir => drop(parts.pop()?),
            Component::Normal(name) => parts.push(name.to_string_lossy()),
            _ => {}
        }
    }
    Some(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
