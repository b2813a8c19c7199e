//! Deleting a record or a text for good: from the files, the journal, its log and the cache.

use crate::document::{Change, Document, ROOT, id_of};
use crate::error::{Error, Problem, Result};
use crate::journal::{Kind, MemoVerdict, Verdict, remove_database};
use crate::json::{self, Raw};
use crate::layout::Format;
use crate::snapshot::read_file;
use crate::write::{Attempt, Draft, Intent};
use crate::{Store, slug, text};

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
            Self::Text(secret) => slug::scrub(text, secret),
            Self::Record(_) => None,
        }
    }

    /// Scrubs one string of the file at `path`.
    fn scrub_in(self, format: Option<Format>, path: &str, text: &str) -> Option<String> {
        let (Self::Text(secret), Some(Format::Record(folder))) = (self, format) else { return self.scrub(text) };
        // The string is a whole file: quoted values have escapes, and brackets at the start of one are syntax.
        let escaped = json::raw(secret);
        let with = |placeholder| text.replace(&escaped[1..escaped.len() - 1], secret).replace(secret, placeholder);
        let scrubbed = Some(with(PLACEHOLDER)).filter(|scrubbed| scrubbed != text)?;
        Some(if (folder.identify)(path, &scrubbed).is_ok() { scrubbed } else { with("(purged)") })
    }

    /// A new path for a record file whose name holds the text. A name is a slug, and then perhaps an id.
    fn rename(self, path: &str) -> Option<String> {
        let (folder, name) = path.rsplit_once('/')?;
        let end = name.rfind('_').and_then(|id| name[..id].rfind('-')).or(name.rfind('.'))?;
        Some(format!("{folder}/{}{}", self.scrub(&name[..end])?, &name[end..]))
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

            let scrub = |_: Option<&str>, text: &str| target.scrub(text);
            let memos = if let Purge::Record(id) = target {
                MemoVerdict::DeleteRecord(id)
            } else {
                MemoVerdict::Rewrite(&scrub)
            };
            let journal_entries = journal.erase(written.operation, memos, |mut change: Change, ours| {
                let (path, format) = (change.path.clone(), self.layout.format_of(&change.path));
                if ours && target.names(format, &change.list, &change.id) {
                    return Verdict::Delete;
                }
                change.path = target.rename(&path).unwrap_or(change.path);
                let rewritten = change.rewrite(&|_, text| target.scrub_in(format, &path, text));
                if rewritten || change.path != path { Verdict::Rewrite(change) } else { Verdict::Keep }
            })?;
            remove_database(&self.project.cache_file())?;
            if self.project.code_directory().exists() {
                fs_err::remove_dir_all(self.project.code_directory())?;
            }
            for copy in std::fs::read_dir(self.project.file("local/damaged")).into_iter().flatten().flatten() {
                if target.is_in(fs_err::read(copy.path())?) {
                    fs_err::remove_file(copy.path())?;
                }
            }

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
                    false => json::rewrite_strings(body, &|_, text| target.scrub_in(format, path, text))
                        .map(|body| (list, key, Some(body))),
                })
                .collect();
            let new_path = target.rename(path);
            if hits.is_empty() && new_path.is_none() {
                continue;
            }
            count += hits.len().max(1);
            let new = draft.edit(path)?;
            for (list, key, body) in hits {
                match body {
                    Some(body) => new.set(list, key, body),
                    None => drop(new.remove(list, key)),
                }
            }
            let unreadable = matches!(format, Some(format @ Format::Record(_)) if !new.is_empty() && format.parse(path, &format.render(new, false)).is_err());
            if unreadable || damage(path, new) > damage(path, old) {
                return Err(Error::PurgeWouldDamage(self.project.location(path)));
            }
            if let Some(new_path) = new_path {
                *draft.edit(&new_path)? = std::mem::take(draft.edit(path)?);
            }
        }
        Ok(count)
    }
}
