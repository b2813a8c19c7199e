//! The one write path.

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_base::files::{Fault, MAX_FILE_BYTES, replace_private_file};
use forge_base::lock::Lock;
use forge_base::{Problem, json, private};
use jiff::Timestamp;

use crate::Store;
use crate::document::{Change, Document, ROOT, hash, redacted_diff};
use crate::error::{Error, Result};
use crate::journal::{Kind, NewMemo, NewOperation, State};
use crate::layout::Format;
use crate::memos::Memos;
use crate::project::Project;
use crate::scope::Scope;
use crate::session::{Access, Session};
use crate::snapshot::{Content, File, Snapshot};
use crate::staging::{self, FileWrite, Manifest};

/// How often to start over when another program changes a file in mid-write.
const ATTEMPTS: usize = 3;
const DAMAGED: &str = "local/damaged";

/// The steps of a write, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The lock is held, a pending operation is finished and outside changes are journaled.
    Settled,
    /// The change is made in memory.
    Drafted,
    /// Each new file is on disk under a temporary name.
    Staged,
    /// The operation is in the journal as pending.
    Journaled,
    /// This many files are replaced.
    Replaced(usize),
    /// The operation is marked as applied.
    Applied,
}

/// The state that a write is about to replace, and the documents that it has changed so far.
pub struct Draft<'a> {
    session: &'a Session<'a>,
    snapshot: &'a Snapshot,
    time: Timestamp,
    edited: BTreeMap<String, Document>,
    memos: Vec<NewMemo>,
}

impl<'a> Draft<'a> {
    /// The files as they were before this write.
    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// The time of this write.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// A file's records with the edits so far.
    pub fn document(&self, path: &str) -> &Document {
        self.edited.get(path).unwrap_or_else(|| self.snapshot.document(path))
    }

    /// A file's records, to change. Emptying them deletes the file. Fails if the file cannot be read.
    pub fn edit(&mut self, path: &str) -> Result<&mut Document> {
        if let Some(fault) = self.snapshot.fault(path) {
            return Err(Error::Unreadable { path: self.snapshot.location(path), fault: fault.clone() });
        }
        Ok(self.edited.entry(path.to_owned()).or_insert_with(|| self.snapshot.document(path).clone()))
    }

    /// Sets the text of a record file.
    pub fn put(&mut self, path: &str, id: &str, text: &str) -> Result<()> {
        let document = self.edit(path)?;
        *document = Document::default();
        document.set(ROOT, id, json::raw(text));
        Ok(())
    }

    /// Deletes a record file.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        *self.edit(path)? = Document::default();
        Ok(())
    }

    pub fn project(&self) -> &'a Project {
        &self.session.store.project
    }

    /// The memos as they were before this write.
    pub fn memos(&self) -> Memos<'a> {
        self.session.memos(self.time)
    }

    /// Adds a memo with this write: both are kept, or neither.
    pub fn remember(&mut self, memo: NewMemo) {
        self.memos.push(memo);
    }

    /// Adds a memo at once, whatever becomes of this write.
    pub fn remember_now(&self, memo: NewMemo) -> Result<()> {
        self.session.writable_journal().map_or(Ok(()), |journal| journal.add_memos(&[memo], self.time, false))
    }

    /// Replaces a file whatever it holds. An unreadable one is first copied to `.forge/local/damaged/`.
    pub fn overwrite(&mut self, path: &str, document: Document) {
        self.edited.insert(path.to_owned(), document);
    }
}

/// A write that is on disk.
#[derive(Debug)]
pub struct Written<T> {
    pub value: T,
    /// `None` if nothing changed, or if the journal is out of reach.
    pub operation: Option<u64>,
    pub changes: Vec<Change>,
    pub warnings: Vec<Problem>,
}

/// How an operation is described in the journal.
pub(crate) struct Intent<'a> {
    pub(crate) kind: Kind,
    pub(crate) action: &'a str,
    pub(crate) target: Option<u64>,
}

impl Store {
    /// Makes one change to any number of files: all of it or none, and durable before this returns.
    ///
    /// `change` runs under the lock, so it must be quick. It runs again if another program edits a file meanwhile.
    pub fn write<T, E: From<Error>>(
        &self,
        kind: Kind,
        action: &str,
        change: impl FnMut(&mut Draft<'_>) -> Result<T, E>,
    ) -> Result<Written<T>, E> {
        Ok(self.read_and_write(kind, action, change)?.1)
    }

    /// As [`Self::write`], with the files as they were before it, for slow work that needs no lock.
    pub fn read_and_write<T, E: From<Error>>(
        &self,
        kind: Kind,
        action: &str,
        mut change: impl FnMut(&mut Draft<'_>) -> Result<T, E>,
    ) -> Result<(Snapshot, Written<T>), E> {
        self.with_session(|session| {
            let attempt = session.write(&Intent { kind, action, target: None }, &mut change)?;
            Ok(attempt.map(|written| (std::mem::take(&mut session.snapshot), written)))
        })
    }

    /// Runs `attempt` under the lock until no other program gets in its way.
    pub(crate) fn with_session<T, E: From<Error>>(
        &self,
        mut attempt: impl FnMut(&mut Session<'_>) -> Result<Attempt<T>, E>,
    ) -> Result<T, E> {
        let mut raced = String::new();
        for _ in 0..ATTEMPTS {
            match attempt(&mut Session::open(self, Access::Write)?)? {
                Attempt::Done(value) => return Ok(value),
                Attempt::Raced(path) => raced = path,
            }
        }
        Err(Error::Raced(self.project.location(&raced)).into())
    }
}

pub(crate) enum Attempt<T> {
    Done(T),
    /// Another program changed this file after it was read. Nothing was written.
    Raced(String),
}

impl<T> Attempt<T> {
    pub(crate) fn map<U>(self, map: impl FnOnce(T) -> U) -> Attempt<U> {
        match self {
            Self::Done(value) => Attempt::Done(map(value)),
            Self::Raced(path) => Attempt::Raced(path),
        }
    }
}

impl Session<'_> {
    pub(crate) fn write<T, E: From<Error>>(
        &self,
        intent: &Intent<'_>,
        change: impl FnOnce(&mut Draft<'_>) -> Result<T, E>,
    ) -> Result<Attempt<Written<T>>, E> {
        self.step(Step::Settled);
        let mut draft = Draft {
            session: self,
            snapshot: &self.snapshot,
            time: self.store.now(),
            edited: BTreeMap::new(),
            memos: Vec::new(),
        };
        let value = change(&mut draft)?;
        self.step(Step::Drafted);
        let attempt = self.write_draft(intent, draft)?;
        Ok(attempt.map(|Written { operation, changes, warnings, .. }| Written { value, operation, changes, warnings }))
    }

    /// Apart from [`Self::write`], which is compiled again for each caller.
    fn write_draft(&self, intent: &Intent<'_>, mut draft: Draft<'_>) -> Result<Attempt<Written<()>>> {
        let mut warnings = Vec::new();
        let mut writes = Vec::new();
        let mut changes = Vec::new();
        let staged = draft.edited.iter_mut().try_for_each(|(path, document)| {
            writes.extend(self.stage(intent.kind, path.clone(), document, &mut changes, &mut warnings)?);
            Ok(())
        });
        let &Intent { kind, action, target } = intent;
        let entry = NewOperation {
            time: draft.time,
            kind,
            action,
            target,
            writes: &writes,
            changes: &changes,
            memos: &draft.memos,
        };
        let committed = staged.and_then(|()| self.commit(&entry));
        if !matches!(committed, Ok(Attempt::Done(_)) | Err(Error::Unfinished(_))) {
            writes.iter().for_each(|write| write.discard(&self.store.project));
        }
        let committed = committed?;
        if let Some(resident) = self.store.options.resident.as_ref().filter(|_| matches!(committed, Attempt::Done(_))) {
            resident.wrote(writes.iter().filter_map(|write| self.parsed(write, &mut draft.edited)).collect());
        }
        warnings.extend(self.warnings_after(&writes));
        warnings.extend(self.set_up_merge_driver());
        Ok(committed.map(|operation| Written { value: (), operation, changes, warnings }))
    }

    /// A JSON file as it was just written. One can be large, whereas a record's file is soon parsed again.
    fn parsed(&self, write: &FileWrite, edited: &mut BTreeMap<String, Document>) -> Option<(String, Arc<File>)> {
        let format = self.store.layout.format_of(&write.path).filter(|format| matches!(format, Format::Json(_)))?;
        let crlf = self.snapshot.content(&write.path).is_some_and(|old| old.crlf);
        let content = Content { document: edited.remove(&write.path)?, crlf, fault: None };
        Some((write.path.clone(), File::parsed(&write.path, format, Some(write.after.clone()?), content)))
    }

    fn step(&self, step: Step) {
        (self.store.options.on_step)(step);
    }

    /// Writes one document to a temporary file, unless no record changed.
    fn stage(
        &self,
        kind: Kind,
        path: String,
        document: &mut Document,
        changes: &mut Vec<Change>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Option<FileWrite>> {
        let format = self.store.layout.format_of(&path).ok_or_else(|| Error::Untracked(path.clone()))?;
        let project = &self.store.project;
        let file = self.snapshot.files.get(&path);
        project.safe_file(&path).map_err(|fault| Error::Unreadable { path: project.location(&path), fault })?;
        if project.carries(&path) && project.own_local_directory() != project.local_directory() {
            crate::local::prepare_local_directory(&project.own_local_directory())?;
        }
        let nothing = Default::default();
        let old = self.snapshot.content(&path).unwrap_or(&nothing);
        let found = redacted_diff(&old.document, document, &path);
        match &old.fault {
            None if found.is_empty() => return Ok(None),
            None => {}
            Some(fault) => {
                let refusal = || Error::Unreadable { path: self.snapshot.location(&path), fault: fault.clone() };
                let copy = keep_copy(project, &path)?.ok_or_else(refusal)?;
                // Only a merge writes over conflict markers, and it has read both sides.
                if !matches!((kind, fault), (Kind::Write, Fault::Conflict { .. })) {
                    warnings.push(Problem::new(format!(
                        "the old `{}`, which could not be read, is kept as `{copy}`",
                        self.snapshot.location(&path)
                    )));
                }
            }
        }
        changes.extend(found);

        let text = (!document.is_empty()).then(|| format.render(document, old.crlf));
        if text.as_ref().is_some_and(|text| text.len() as u64 > MAX_FILE_BYTES) {
            return Err(Error::TooLarge(self.snapshot.location(&path)));
        }
        let before = file.and_then(|file| file.hash.as_deref()).map(str::to_owned);
        let write = FileWrite { path, before, after: text.as_deref().map(str::as_bytes).map(hash) };
        if let Some(text) = text {
            write.stage(project, text.as_bytes())?;
        }
        Ok(Some(write))
    }

    /// Journals the operation, replaces the files and marks it applied. Returns its number.
    fn commit(&self, entry: &NewOperation<'_>) -> Result<Attempt<Option<u64>>> {
        let project = &self.store.project;
        let writes = entry.writes;
        if writes.is_empty() {
            if let Some(journal) = self.writable_journal().filter(|_| !entry.memos.is_empty()) {
                journal.add_memos(entry.memos, entry.time, true)?;
            }
            return Ok(Attempt::Done(None));
        }
        if writes.len() > 1 {
            // After a power cut, one file's rename must not have outlived another's temporary file.
            staging::sync_staged(project, writes)?;
        }
        self.step(Step::Staged);
        let is_for_everywhere = writes.iter().any(|write| Scope::of(&write.path) == Scope::Everywhere);
        let _lock = is_for_everywhere.then(|| self.lock_everywhere()).transpose()?;

        let pending = match self.writable_journal() {
            Some(journal) => journal.unless_damaged(journal.begin(entry).map(|number| Some((journal, number))))?,
            None => None,
        };
        if pending.is_none() {
            Manifest::save(project, writes)?;
        }
        self.step(Step::Journaled);

        // If this fails the operation stays pending, and the next call settles it.
        let finish = |state| match pending {
            Some((journal, number)) => drop(journal.finish(number, state)),
            None => Manifest::clear(project),
        };
        if let Some(write) = writes.iter().find(|write| !write.is_unchanged(project)) {
            finish(State::Dropped);
            return Ok(Attempt::Raced(write.path.clone()));
        }
        for (done, write) in writes.iter().enumerate() {
            match write.replace(project) {
                Ok(()) => self.step(Step::Replaced(done + 1)),
                Err(error) if done == 0 && write.is_unchanged(project) => {
                    finish(State::Dropped);
                    return Err(error.into());
                }
                Err(error) => return Err(Error::Unfinished(error)),
            }
        }
        finish(State::Applied);
        self.step(Step::Applied);
        Ok(Attempt::Done(pending.map(|(_, number)| number)))
    }

    /// Other projects write to the user's own folder too, each under a lock of its own.
    pub(crate) fn lock_everywhere(&self) -> Result<Lock> {
        self.store.options.lock(self.store.project.directory_of(Scope::Everywhere).join("model.lock"))
    }

    /// What a reader would be warned of, less the files that were just replaced. Offers wait for a brief.
    fn warnings_after(&self, writes: &[FileWrite]) -> Vec<Problem> {
        let untouched = |path: &str| writes.iter().all(|write| write.path != path);
        self.snapshot.faults(untouched).chain(self.snapshot.notices.iter().cloned()).chain(self.late_damage()).collect()
    }

    fn set_up_merge_driver(&self) -> Option<Problem> {
        self.writable_journal()?;
        let git = self.store.project.repository()?;
        let program = self.store.options.program.as_ref()?;
        let error = git.set_up_merge_driver(program, self.store.layout).err()?;
        Some(
            Problem::new(format!("cannot set up the merge driver: {error}"))
                .with_hint("after a conflict, run `forge merge`"),
        )
    }
}

/// Copies a file that is about to be overwritten unread, and says where to. A link is refused: it could lead to any file.
pub(crate) fn keep_copy(project: &Project, path: &str) -> Result<Option<String>> {
    let Some(bytes) = project.read_file(path).ok().flatten().filter(|_| !project.file(path).is_symlink()) else {
        return Ok(None);
    };
    let folder = project.file(DAMAGED);
    if folder.is_symlink() {
        fs_err::remove_file(&folder)?;
    }
    private::create_directory(&folder)?;
    let copy = format!("{DAMAGED}/{}-{}", &hash(&bytes)[..8], path.replace('/', "-"));
    replace_private_file(&project.file(&copy), &bytes)?;
    Ok(Some(project.location(&copy)))
}
