//! The model's ADRs and rules from rule files, and the annotations that give them cues and checks.
//!
//! An annotation is a record in the store. While it lives, it stands for the one that it annotates.

use std::collections::{HashMap, HashSet};

use forge_base::Problem;

use super::Model;
use crate::decisions::letters::holds;
use crate::decisions::model::documents::{self, Documents};
use crate::decisions::{Key, Kind, Record};

#[derive(Debug, Default)]
pub(super) struct InPlace {
    /// In the order of their files.
    records: Vec<Record>,
    by_id: HashMap<String, usize>,
    /// For each annotation's id, what it annotates.
    origins: HashMap<String, usize>,
    /// The annotations whose words their files no longer have.
    lost: HashSet<String>,
    digest: u64,
    problems: Vec<Problem>,
    summary: Option<String>,
}

impl InPlace {
    pub(super) fn get(&self, id: &str) -> Option<&Record> {
        self.by_id.get(id).map(|at| &self.records[*at])
    }

    pub(super) fn replacing(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.text(Key::Supersedes).is_some())
    }

    /// The ADR at `path`, or its rule that has these words.
    fn find(&self, path: &str, words: &str) -> Option<usize> {
        let of_file = || {
            self.records
                .iter()
                .enumerate()
                .filter(|(_, record)| record.path.starts_with(path) && record.document() == Some(path))
        };
        let found = of_file().find(|(_, record)| record.kind == Kind::Decision || record.statement().contains(words));
        found.or_else(|| of_file().find(|(_, record)| holds(record.statement(), words))).map(|(at, _)| at)
    }
}

impl Model {
    pub fn with_documents(mut self, documents: Documents) -> Self {
        let (digest, problems, summary) = (documents.digest, documents.problems(), documents.summary());
        let records = documents.into_records();
        let by_id = records.iter().enumerate().map(|(at, record)| (record.id.clone(), at)).collect();
        self.in_place = InPlace { records, by_id, digest, problems, summary, ..InPlace::default() };
        let is_annotation =
            |record: &&Record| record.text(Key::Annotates).is_some() && record.state.is_live() && record.is_own();
        for annotation in self.linking().filter(is_annotation).cloned().collect::<Vec<_>>() {
            self.link_annotation(&annotation);
        }
        if self.in_place.replacing().next().is_some() {
            self.link();
        }
        self
    }

    pub(crate) fn link_annotation(&mut self, annotation: &Record) {
        let path = annotation.text(Key::Annotates).unwrap_or_default();
        let words = annotation.text(Key::Excerpt).unwrap_or(annotation.statement());
        self.in_place.origins.extend(self.in_place.find(path, words).map(|at| (annotation.id.clone(), at)));
        if !self.document_holds(path, words) {
            self.in_place.lost.insert(annotation.id.clone());
        }
    }

    /// Whether one of the project's ADRs or rule files is at `path`, and has these words.
    pub(crate) fn document_holds(&self, path: &str, words: &str) -> bool {
        let has_them = |record: &Record| holds(record.statement(), words) || holds(record.reason(), words);
        let text = || documents::read_text(self.project.as_ref()?.root(), path).ok()?;
        let is_known = || self.in_place.records.iter().any(|record| record.document() == Some(path));
        self.find_in_place(path, words).is_some_and(has_them)
            || is_known() && text().is_some_and(|text| holds(&text, words))
    }

    pub(crate) fn find_in_place(&self, path: &str, words: &str) -> Option<&Record> {
        self.in_place.find(path, words).map(|at| &self.in_place.records[at])
    }

    /// The ADRs and rules for which no annotation stands.
    pub fn in_place(&self) -> impl Iterator<Item = &Record> {
        let is_standing = |(id, _): &(&String, &usize)| self.get(id).is_some_and(|it| it.state.is_live());
        let hidden: HashSet<usize> = self.in_place.origins.iter().filter(is_standing).map(|(_, at)| *at).collect();
        self.in_place.records.iter().enumerate().filter(move |(at, _)| !hidden.contains(at)).map(|(_, record)| record)
    }

    /// [`Self::all`], and [`Self::in_place`].
    pub fn everything(&self) -> impl Iterator<Item = &Record> {
        self.all().chain(self.in_place())
    }

    /// What an annotation annotates.
    pub fn origin(&self, annotation: &Record) -> Option<&Record> {
        self.in_place.origins.get(&annotation.id).map(|at| &self.in_place.records[*at])
    }

    /// The live annotation of a record that is read in place.
    pub fn annotation_of(&self, record: &Record) -> Option<&Record> {
        let at = self.in_place.by_id.get(&record.id)?;
        let ids = self.in_place.origins.iter().filter(|(_, origin)| *origin == at).map(|(id, _)| id);
        ids.filter_map(|id| self.get(id)).filter(|annotation| self.is_live(annotation)).min_by_key(|it| &it.id)
    }

    /// `PATH` or `PATH:LINE`, for a record whose words are in an ADR or a rule file.
    pub fn source<'a>(&'a self, record: &'a Record) -> Option<&'a str> {
        let origin = if record.is_in_place() { Some(record) } else { self.origin(record) };
        origin.map(|origin| origin.path.as_str()).or(record.text(Key::Annotates))
    }

    pub fn has_lost_its_words(&self, annotation: &Record) -> bool {
        self.in_place.lost.contains(&annotation.id)
    }

    /// Changes whenever a record that is read in place does. 0 if there is none.
    pub fn documents_digest(&self) -> u64 {
        self.in_place.digest
    }

    /// See [`Documents::problems`].
    pub fn documents_problems(&self) -> &[Problem] {
        &self.in_place.problems
    }

    /// See [`Documents::summary`].
    pub fn documents_summary(&self) -> Option<&str> {
        self.in_place.summary.as_deref()
    }
}
