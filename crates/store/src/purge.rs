//! Deleting a record or a text for good: from the files, the journal, its log and the cache.

use crate::document::{Change, Document, ROOT, id_of};
use crate::error::{Error, Problem, Result};
use crate::journal::{Kind, Verdict, remove_database};
use crate::json::{self, Raw};
use crate::layout::Format;
use crate::project::Project;
use crate::snapshot::read_file;
use crate::write::{Attempt, Draft, Intent};
use crate::{Store, text};

const PLACEHOLDER: &str = "[purged]";

#[derive(Clone, Copy, Debug)]
pub enum Purge<'a> {
    /// Every version of the record with exactly this id.
    Record(&'a str),
    /// Each occurrence of this text, which `[purged]` replaces.
    Text(&'a str),
}

#[derive(Debug)]
pub struct Purged {
    /// Records changed or removed in the files.
    pub records: usize,
    /// Rows changed or removed in the journal.
    pub journal_entries: usize,
    pub warnings: Vec<Problem>,
}

impl Purge<'_> {
    fn names(self, format: Option<Format>, list: &str, key: &str) -> bool {
        // A JSON file's top-level keys are its structure, not records with ids.
        let is_record = list != ROOT || !matches!(format, Some(Format::Json(_)));
        matches!(self, Self::Record(id) if is_record && id == id_of(key))
    }

    fn scrub(self, text: &str) -> Option<String> {
        match self {
            Self::Text(secret) if text.contains(secret) => Some(text.replace(secret, PLACEHOLDER)),
            _ => None,
        }
    }

    /// Whether bytes that cannot be parsed hold the target.
    fn is_in(self, bytes: Vec<u8>) -> bool {
        let (Self::Record(needle) | Self::Text(needle)) = self;
        let (text, escaped) = (text::decode(bytes).text, json::raw(needle));
        text.contains(needle) || text.contains(&escaped[1..escaped.len() - 1])
    }
}

impl Store {
    /// Purges `target`. `damage` counts what is wrong with a file's records: a purge must not add to it.
    pub fn purge(&self, target: Purge<'_>, damage: impl Fn(&str, &Document) -> usize) -> Result<Purged> {
        self.with_session(|session| {
            let journal = session.require_journal()?;
            session.writable_journal().ok_or_else(|| Error::NoJournal(self.project.private_directory()))?;
            let intent = Intent { kind: Kind::Purge, action: "purge", target: None };
            let written = match session.write(&intent, |draft| self.purge_files(draft, target, &damage))? {
                Attempt::Done(written) => written,
                Attempt::Raced(path) => return Ok(Attempt::Raced(path)),
            };

            let erased = journal.erase(|mut change: Change, ours| {
                if ours && target.names(self.layout.format_of(&change.path), &change.list, &change.id) {
                    Verdict::Delete
                } else if change.rewrite(&|text| target.scrub(text)) {
                    Verdict::Rewrite(change)
                } else {
                    Verdict::Keep
                }
            })?;
            remove_database(&self.project.cache_file())?;
            for copy in std::fs::read_dir(self.project.file("local/damaged")).into_iter().flatten().flatten() {
                if target.is_in(fs_err::read(copy.path())?) {
                    fs_err::remove_file(copy.path())?;
                }
            }
            let journal_entries = erased.saturating_sub(written.changes.len());
            Ok(Attempt::Done(Purged { records: written.value, journal_entries, warnings: written.warnings }))
        })
    }

    fn purge_files(
        &self,
        draft: &mut Draft<'_>,
        target: Purge<'_>,
        damage: impl Fn(&str, &Document) -> usize,
    ) -> Result<usize> {
        let snapshot = draft.snapshot();
        let mut count = 0;
        for (path, _) in snapshot.files() {
            if snapshot.fault(path).is_some() {
                if read_file(&self.project.file(path)).ok().flatten().is_some_and(|bytes| target.is_in(bytes)) {
                    // Refuses, and names the fault.
                    draft.edit(path)?;
                }
                continue;
            }
            let (old, format) = (snapshot.document(path), self.layout.format_of(path));
            let records = old.list_names().flat_map(|list| old.list(list).map(move |(key, body)| (list, key, body)));
            let hits: Vec<(&str, &str, Option<Raw>)> = records
                .filter_map(|(list, key, body)| match target.names(format, list, key) {
                    true => Some((list, key, None)),
                    false => {
                        json::rewrite_strings(body, &|text| target.scrub(text)).map(|body| (list, key, Some(body)))
                    }
                })
                .collect();
            if hits.is_empty() {
                continue;
            }
            count += hits.len();
            let new = draft.edit(path)?;
            for (list, key, body) in hits {
                match body {
                    Some(body) => new.set(list, key, body),
                    None => drop(new.remove(list, key)),
                }
            }
            if damage(path, new) > damage(path, old) {
                return Err(Error::PurgeWouldDamage(Project::display(path)));
            }
        }
        Ok(count)
    }
}
