//! The specification: one document made from the committed records, in sections that are approved one by one.
//!
//! A section notes how each of its records read when it was written. Whether it is outdated is worked out from that,
//! so a change to a record never touches this file.

mod edit;
mod file;

mod outline;
mod wording;

use std::collections::HashSet;

use crate::decisions::error::{Error, Result};
use crate::decisions::{Key, Model, Record};

pub use self::edit::{Drafted, approve_sections, draft_spec};
pub use self::outline::Subject;
pub use self::wording::{Paragraph, Prose};

pub const SPEC_PATH: &str = "model/specs/specification.md";
/// What every section's id starts with.
pub const SECTION_PREFIX: &str = "sec_";

#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub id: String,
    pub title: String,
    /// The frontmatter and whatever comes before the first section, as the file has them.
    head: String,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub id: String,
    pub title: String,
    pub body: String,
    pub version: u32,
    pub is_approved: bool,
    /// Whether GZOO Forge wrote it. It guessed at a section's records, and cited no rejection or question.
    pub(crate) is_imported: bool,
    /// Empty in a section that was written by hand.
    pub(crate) sources: Vec<Source>,
}

/// A record as a section saw it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    id: String,
    digest: String,
}

impl Source {
    pub(crate) fn of(record: &Record) -> Self {
        const SHOWN: [Key; 11] = [
            Key::Category,
            Key::Hardness,
            Key::RejectionType,
            Key::RevivalCondition,
            Key::ResolutionCondition,
            Key::Alternatives,
            Key::OpenQuestions,
            Key::SuccessCriteria,
            Key::InScope,
            Key::OutOfScope,
            Key::AntiGoals,
        ];
        let fields = SHOWN.into_iter().flat_map(|key| record.texts(key).flat_map(move |text| [key.as_str(), text]));
        let text: Vec<&str> = [record.statement(), record.reason()].into_iter().chain(fields).collect();
        // A checkout may change a reason's line endings.
        let hash = forge_language::hash(0, &text.join("\n").replace('\r', ""));
        Self { id: cited_id(record), digest: format!("{:08x}", hash >> 32) }
    }

    /// For a record that is known to have read otherwise.
    pub(crate) fn changed_since(record: &Record) -> Self {
        Self { id: cited_id(record), digest: "0".repeat(8) }
    }
}

/// An id that was written by hand may hold anything, and the marker is a comment of words.
fn cited_id(record: &Record) -> String {
    record.id.replace('%', "%25").replace(' ', "%20").replace('>', "%3E")
}

fn record_id(source: &Source) -> String {
    source.id.replace("%3E", ">").replace("%20", " ").replace("%25", "%")
}

/// How a section stands to the records of today.
#[derive(Clone, Debug, Default)]
pub struct Drift {
    /// The ids of its records that changed or no longer stand.
    pub changed: Vec<String>,
    /// The ids of the records that belong in it and that no section cites.
    pub missing: Vec<String>,
}

impl Drift {
    pub fn is_outdated(&self) -> bool {
        !self.changed.is_empty() || !self.missing.is_empty()
    }
}

/// How the whole specification stands.
#[derive(Clone, Debug)]
pub struct Progress {
    /// One for each section.
    pub drifts: Vec<Drift>,
    /// Sections that are approved and not outdated.
    pub approved: usize,
    pub outdated: usize,
    /// Records that would need a section which is not there.
    pub uncovered: usize,
}

impl Progress {
    pub fn is_complete(&self) -> bool {
        self.approved == self.drifts.len() && self.approved > 0 && self.uncovered == 0
    }

    pub fn status(&self) -> &'static str {
        if self.is_complete() { "approved" } else { "draft" }
    }
}

impl Section {
    pub fn record_ids(&self) -> impl Iterator<Item = String> {
        self.sources.iter().map(record_id)
    }

    fn changed(&self, model: &Model) -> Vec<String> {
        let stands = |source: &Source| {
            model.get(&record_id(source)).is_some_and(|now| outline::belongs(model, now) && Source::of(now) == *source)
        };
        self.sources.iter().filter(|source| !stands(source)).map(record_id).collect()
    }
}

impl Spec {
    pub fn progress(&self, model: &Model) -> Progress {
        let cited: HashSet<String> = self.sections.iter().flat_map(Section::record_ids).collect();
        let mut uncited = outline::subjects(model, |record| !cited.contains(&record.id));
        let drift = |section: &Section| {
            let own = uncited.extract_if(.., |subject| subject.id == section.id).flat_map(|subject| subject.records);
            Drift { changed: section.changed(model), missing: own.map(|record| record.id).collect() }
        };
        let drifts: Vec<Drift> = self.sections.iter().map(drift).collect();
        let current = self.sections.iter().zip(&drifts).filter(|(_, drift)| !drift.is_outdated());
        Progress {
            approved: current.filter(|(section, _)| section.is_approved).count(),
            outdated: drifts.iter().filter(|drift| drift.is_outdated()).count(),
            uncovered: uncited.iter().map(|subject| subject.records.len()).sum(),
            drifts,
        }
    }

    /// The place of the section that has this id or title, or the only one whose id starts so.
    fn position(&self, wanted: &str) -> Result<usize> {
        let places = |fits: &dyn Fn(&Section) -> bool| -> Vec<usize> {
            (0..self.sections.len()).filter(|at| fits(&self.sections[*at])).collect()
        };
        let whole = places(&|section| section.id == wanted || section.title.eq_ignore_ascii_case(wanted));
        match (&whole[..], &places(&|section| section.id.starts_with(wanted))[..]) {
            ([at, ..], _) | (_, [at]) => Ok(*at),
            _ => Err(Error::NoSection {
                wanted: forge_base::budget::line(wanted, 80),
                known: self.sections.iter().map(|section| section.id.clone()).collect(),
            }),
        }
    }
}
