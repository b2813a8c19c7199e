//! Every page of some docs, read at once.

use forge_base::Problem;
use jiff::Timestamp;

use crate::crawl::Freshness;
use crate::library::{Library, Origin, Source};
use crate::okf::Code;
use crate::okf::Summary;
use crate::okf::contents::{Concept, Contents};

pub struct Inspection {
    pub(super) sources: Vec<InspectedSource>,
    pub(super) has_several: bool,
    pub(super) now: Timestamp,
}

pub(super) struct InspectedSource {
    pub(super) source: Source,
    pub(super) origin: Origin,
    pub(super) freshness: Freshness,
    pub(super) is_available: bool,
    pub(super) summary: Summary,
    pub(super) concepts: Vec<Concept>,
    /// The name that its concepts' refs start with. A lone folder's go by their ids.
    pub(super) prefix: Option<String>,
}

impl Inspection {
    /// Fetches and writes nothing. A source that cannot be read is reported as unavailable.
    pub fn of(library: &Library, now: Timestamp) -> Self {
        let has_several = library.has_several();
        let read = |source: &Source| {
            let contents = Contents::read(&source.folder);
            let freshness = source.freshness(contents.as_ref().err());
            let is_available = contents.is_ok();
            let Contents { summary, concepts } = contents.unwrap_or_default();
            let prefix = (has_several || source.is_website()).then(|| source.name.clone());
            let origin = source.origin();
            InspectedSource { source: source.clone(), origin, freshness, is_available, summary, concepts, prefix }
        };
        Self { sources: library.sources().iter().map(read).collect(), has_several, now }
    }

    pub fn concept_count(&self) -> usize {
        self.sources.iter().map(|source| source.concepts.len()).sum()
    }

    /// `ready`, or what is wrong with the first source that is not.
    pub fn status(&self) -> &'static str {
        self.sources.iter().find(|source| !source.is_valid()).map_or("ready", InspectedSource::validation)
    }

    /// Names each source that cannot be read, has errors, or lacks pages.
    pub fn faults(&self) -> impl Iterator<Item = Problem> {
        self.sources.iter().filter_map(|inspected| {
            let has_gaps = inspected.summary.issues.iter().any(|issue| issue.code == Code::IncompleteCopy);
            let fault = if inspected.is_valid() { has_gaps.then_some("incomplete")? } else { inspected.validation() };
            Some(Problem::new(format!(
                "`{}` is {fault}; the Inspector's Readiness tab says why",
                inspected.source.name
            )))
        })
    }

    /// Source by source, in the order of their ids.
    pub(super) fn concepts(&self) -> Vec<(&InspectedSource, &Concept)> {
        let mut all = Vec::new();
        for source in &self.sources {
            let start = all.len();
            all.extend(source.concepts.iter().map(|concept| (source, concept)));
            all[start..].sort_by_key(|(_, concept)| &concept.card.id);
        }
        all
    }
}

impl InspectedSource {
    pub(super) fn reference(&self, id: &str) -> String {
        if self.prefix.is_some() { self.source.reference(id) } else { id.to_owned() }
    }

    pub(super) fn reference_at(&self, number: usize) -> String {
        self.reference(&self.concepts[number].card.id)
    }

    pub(super) fn is_valid(&self) -> bool {
        self.is_available && self.summary.is_valid()
    }

    pub(super) fn validation(&self) -> &'static str {
        match (self.is_available, self.summary.is_valid()) {
            (true, true) => "valid",
            (true, false) => "invalid",
            (false, _) => "unavailable",
        }
    }
}
