//! Looking back and going back: log, past states, undo and restore.

use std::collections::BTreeMap;
use std::collections::HashSet;

use forge_base::time;
use jiff::Timestamp;

use crate::Project;
use crate::Store;
use crate::document::{Change, Document, LIST, ROOT, Version, id_of, is_version};
use crate::error::{Error, Result};
use crate::journal::{Journal, Kind, Operation, State};
use crate::merge::{self, Rules};
use crate::scope::Scope;
use crate::session::{Access, Session};
use crate::snapshot::Snapshot;
use crate::write::{Draft, Intent, Written};

/// A point in a project's history.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// Just after this operation.
    Operation(u64),
    Time(Timestamp),
}

/// An undo or a restore; the value is the operation that it named.
pub type Reverted = Written<Operation>;

impl Store {
    /// The newest `limit` operations, or the newest that changed the record whose id starts with `id`.
    pub fn log(&self, id: Option<&str>, limit: usize) -> Result<Vec<Operation>> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        let numbers = match id {
            Some(id) => journal.operations_on(id)?,
            None => journal.notable_operations_before(None, limit)?.iter().map(|operation| operation.number).collect(),
        };
        let operations = numbers.into_iter().take(limit).map(|number| {
            let mut operation = journal.operation(number)?;
            operation.changes.retain(|change| id.is_none_or(|id| change.id.starts_with(id)));
            Ok(operation)
        });
        operations.collect()
    }

    /// The `limit` operations before `number`, or the newest ones, newest first.
    pub fn log_before(&self, number: Option<u64>, limit: usize) -> Result<Vec<Operation>> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        journal
            .notable_operations_before(number, limit)?
            .iter()
            .map(|operation| journal.operation(operation.number))
            .collect()
    }

    /// The newest `limit` operations that changed a record file, with those changes alone.
    pub fn log_of_records(&self, limit: usize) -> Result<Vec<Operation>> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        let operations = journal.operations_on_record_files(limit)?.into_iter().map(|number| {
            let mut operation = journal.operation(number)?;
            operation.changes.retain(|change| change.path.contains('/'));
            Ok(operation)
        });
        operations.collect()
    }

    pub fn operation(&self, number: u64) -> Result<Operation> {
        Session::open(self, Access::Read)?.require_journal()?.operation(number)
    }

    /// The ids, past or present, that start with `prefix`.
    pub fn ids_from(&self, prefix: &str) -> Result<Vec<String>> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        // Only the project that wrote such a record has journaled it.
        let everywhere = session.snapshot.files().filter(|(path, _)| Scope::of(path) == Scope::Everywhere);
        let present = everywhere.flat_map(|(path, _)| session.snapshot.document(path).list(ROOT).map(|(id, _)| id));
        let present = present.filter(|id| id.starts_with(prefix)).map(str::to_owned).collect();
        let keys = [journal.ids_from(prefix)?, journal.memo_keys_from(prefix)?, present].concat();
        let ids: std::collections::BTreeSet<&str> = keys.iter().map(|key| id_of(key)).collect();
        Ok(ids.into_iter().map(str::to_owned).collect())
    }

    /// The files as they were at `moment`, replayed from the journal.
    pub fn read_at(&self, moment: Moment) -> Result<Snapshot> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        let number = match moment {
            Moment::Operation(number) => journal.operation(number)?.number,
            Moment::Time(at) => journal.newest_at(at)?.ok_or_else(|| Error::BeforeHistory(time::format(at)))?,
        };
        Ok(Snapshot::of(journal.replay_all(number)?, self.layout))
    }

    /// The team's record files as a commit has them. One that cannot be read is left out.
    pub fn read_commit(&self, commit: &str) -> Result<Snapshot> {
        let mut documents = BTreeMap::new();
        if let Some(git) = self.project.repository() {
            let folder = Project::display(Scope::Team.folder());
            let listed = git.run(&["ls-tree", "-r", "-z", "--name-only", commit, "--", &folder])?;
            let mut blobs = git.blobs()?;
            for file in String::from_utf8_lossy(&listed).split_terminator('\0') {
                let Some((_, path)) = file.split_once('/') else { continue };
                let mut read =
                    || self.layout.format_of(path)?.decode(path, blobs.read(&format!("{commit}:./{file}"))?).ok();
                documents.extend(read().map(|(document, _)| (path.to_owned(), document)));
            }
        }
        Ok(Snapshot::of(documents, self.layout))
    }

    /// Reverses an operation, by default the newest of Forge's own that still stands.
    pub fn undo(&self, number: Option<u64>) -> Result<Reverted> {
        self.revert(Kind::Undo, number, |draft, journal, operation| {
            if let Some(worktree) = operation.place() {
                return Err(Error::Elsewhere { number: operation.number, worktree });
            }
            let changes = with_changes(operation)?;
            let changed = changes
                .iter()
                .filter(|change| !is_list_marker(change))
                .find(|change| !is_version(draft.document(&change.path).get(&change.list, &change.id), change.after()));
            if let Some(change) = changed {
                let number = operation.number;
                let action = operation.action.clone();
                let record = id_of(&change.id).to_owned();
                return Err(match later_change(journal, number, change)? {
                    Some(Operation { kind: Kind::External, number: later, .. }) => {
                        Error::ChangedOutside { number, action, record, later }
                    }
                    later => Error::ChangedSince { number, action, record, later: later.map(|later| later.number) },
                });
            }
            put_all(draft, changes.iter().map(|change| (change, change.before.clone())).collect())
        })
    }

    /// Brings back the records that an operation wrote or took away, and removes nothing.
    pub fn restore(&self, number: u64, rules: &Rules) -> Result<Reverted> {
        self.revert(Kind::Restore, Some(number), |draft, journal, operation| {
            let lost = journal.changes(number, true)?;
            let changes = if lost.is_empty() { with_changes(operation)? } else { &lost };
            let took_away = matches!(operation.kind, Kind::External | Kind::Reset | Kind::Undo);
            let versions = changes.iter().filter(|change| !change.is_only_a_move()).filter_map(|change| {
                let present = draft.document(&change.path).get(&change.list, &change.id);
                let index = change.before.as_ref().or(change.after.as_ref())?.index;
                Some((change, Some(Version { index, body: merge::restored(change, present, took_away, rules)? })))
            });
            put_all(draft, versions.collect())
        })
    }

    /// Sets every file to what it held just after an operation.
    pub fn restore_all(&self, number: u64) -> Result<Reverted> {
        self.revert(Kind::Restore, Some(number), |draft, journal, _| {
            // What applies everywhere is also the other projects' present.
            let is_own = |path: &str| self.layout.format_of(path).is_some() && Scope::of(path) != Scope::Everywhere;
            for (path, _) in draft.snapshot().files().filter(|(path, _)| is_own(path)) {
                draft.overwrite(path, Document::default());
            }
            let tracked = journal.replay_all(number)?.into_iter().filter(|(path, _)| is_own(path));
            tracked.for_each(|(path, document)| draft.overwrite(&path, document));
            Ok(())
        })
    }

    fn revert(
        &self,
        kind: Kind,
        number: Option<u64>,
        change: impl Fn(&mut Draft<'_>, &Journal, &Operation) -> Result<()>,
    ) -> Result<Reverted> {
        self.with_session(|session| {
            let journal = session.require_journal()?;
            // A read-only journal lacks the newest writes, and would not record this one.
            session.writable_journal().ok_or_else(|| Error::NoJournal(self.project.private_directory()))?;
            let operation = journal.operation(number.map_or_else(|| newest_standing(journal), Ok)?)?;
            let intent = Intent { kind, action: kind.as_str(), target: Some(operation.number) };
            session.write(&intent, |draft| change(draft, journal, &operation).map(|()| operation))
        })
    }
}

/// The newest operation that Forge made and that is not undone, so that repeated undos walk back in time.
fn newest_standing(journal: &Journal) -> Result<u64> {
    let mut undone = HashSet::new();
    for operation in journal.operations_before(None, usize::MAX)? {
        match operation.kind {
            _ if operation.state == State::Dropped || undone.contains(&operation.number) => {}
            Kind::Undo => undone.extend(operation.target),
            Kind::External | Kind::Purge => {}
            _ if operation.elsewhere.is_some() => {}
            // A purge can leave an operation with no changes.
            _ if journal.changes(operation.number, false)?.is_empty() => {}
            Kind::Write | Kind::Reset | Kind::Restore => return Ok(operation.number),
        }
    }
    Err(Error::NothingToUndo)
}

/// The newest operation after `number` that changed the same record and is not undone.
fn later_change(journal: &Journal, number: u64, change: &Change) -> Result<Option<Operation>> {
    let is_same = |other: &Change| (&other.path, &other.list, &other.id) == (&change.path, &change.list, &change.id);
    let mut undone = HashSet::new();
    for later in journal.operations_on(&change.id)?.into_iter().take_while(|later| *later > number) {
        let operation = journal.operation(later)?;
        match operation.kind {
            _ if operation.state == State::Dropped || undone.contains(&later) => {}
            Kind::Undo if operation.target > Some(number) => undone.extend(operation.target),
            _ if operation.elsewhere.is_none() && operation.changes.iter().any(is_same) => return Ok(Some(operation)),
            _ => {}
        }
    }
    Ok(None)
}

fn with_changes(operation: &Operation) -> Result<&[Change]> {
    match operation.changes.as_slice() {
        [] => Err(Error::EmptyOperation(operation.number)),
        changes => Ok(changes),
    }
}

fn is_list_marker(change: &Change) -> bool {
    change.is_structural() && [change.before(), change.after()].contains(&Some(LIST))
}

/// Sets each record to a version, or removes it. A record that is present stays where it is, unless it was moved.
fn put_all(draft: &mut Draft<'_>, mut versions: Vec<(&Change, Option<Version>)>) -> Result<()> {
    // Removals go first and from the end, which is cheap; insertions ascend, so that each index is right.
    versions.reverse();
    versions.sort_by_key(|(_, version)| version.as_ref().map(|version| version.index));
    for (change, _) in versions.iter().filter(|(change, version)| version.is_none() || change.moved) {
        draft.edit(&change.path)?.remove(&change.list, &change.id);
    }
    for (change, version) in versions {
        if let Some(Version { index, body }) = version {
            let document = draft.edit(&change.path)?;
            document.set_at(
                &change.list,
                &change.id,
                document.position(&change.list, &change.id).unwrap_or(index),
                body,
            );
        }
    }
    Ok(())
}
