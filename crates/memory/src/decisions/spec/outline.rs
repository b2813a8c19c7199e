//! Which records a specification holds, and under which headings.

use std::collections::BTreeMap;

use forge_base::slug;
use forge_store::Scope;

use super::SECTION_PREFIX;
use crate::decisions::{Key, Kind, Model, Record};

const LONGEST_CATEGORY: usize = 30;

/// A section that is yet to be written.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: String,
    pub title: String,
    /// Oldest first.
    pub records: Vec<Record>,
}

/// Leanings and the agent's notes are left out: only the user commits.
pub(super) fn belongs(model: &Model, record: &Record) -> bool {
    let counts = match record.kind {
        Kind::Exploration | Kind::Tension => true,
        // The scope may be set before there is a goal.
        Kind::Goal => record.is_firm() || record.statement().is_empty(),
        Kind::Decision | Kind::Constraint | Kind::Rejection => record.is_firm(),
    };
    counts && record.scope == Scope::Team && record.is_own() && model.is_live(record)
}

/// The subjects of the `wanted` records, in the document's order.
pub(super) fn subjects(model: &Model, wanted: impl Fn(&Record) -> bool) -> Vec<Subject> {
    let mut groups: BTreeMap<(Kind, String), Vec<Record>> = BTreeMap::new();
    for record in model.all().filter(|record| wanted(record) && belongs(model, record)) {
        let category = || slug::ascii(record.text(Key::Category).unwrap_or("technical"), LONGEST_CATEGORY);
        let category = if record.kind == Kind::Decision { category() } else { String::new() };
        groups.entry((record.kind, category)).or_default().push(record.clone());
    }
    let subject = |((kind, category), mut records): ((Kind, String), Vec<Record>)| {
        records.sort_by(|a, b| a.text(Key::Created).cmp(&b.text(Key::Created)));
        let title = match (kind, category.split_at_checked(1)) {
            (Kind::Goal, _) => "Goal".to_owned(),
            (Kind::Decision, Some((first, rest))) => format!("{}{rest} decisions", first.to_uppercase()),
            (Kind::Decision, None) => "Decisions".to_owned(),
            (Kind::Constraint, _) => "Constraints".to_owned(),
            (Kind::Rejection, _) => "Ruled out".to_owned(),
            (Kind::Exploration, _) => "Open questions".to_owned(),
            (Kind::Tension, _) => "Open conflicts".to_owned(),
        };
        Subject { id: id_for(&title), title, records }
    };
    groups.into_iter().map(subject).collect()
}

/// It follows from the title, so that every branch and clone agrees on it.
pub(super) fn id_for(title: &str) -> String {
    match slug::ascii(title, 2 * LONGEST_CATEGORY) {
        name if name.is_empty() => format!("{SECTION_PREFIX}{:010x}", forge_language::hash(0, title) >> 24),
        name => format!("{SECTION_PREFIX}{name}"),
    }
}
