//! The first step of every read and write: take the lock, finish what a crash left, and take in outside changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use forge_base::Problem;
use forge_base::lock::Lock;
use jiff::Timestamp;

use crate::document::{ROOT, redacted_diff};
use crate::error::{Error, Result};
use crate::glance::{Look, Sight, places};
use crate::journal::{Journal, Kind, NewMemo, NewOperation, State, paths};
use crate::layout::Format;
use crate::memos::{Arrived, Durability, Memos};
use crate::resident::Kept;
use crate::scan::{News, Scan};
use crate::scope::Scope;
use crate::snapshot::{Fingerprint, Seen, Snapshot};
use crate::staging::{self, FileWrite, Manifest};
use crate::watch::Watch;
use crate::{Store, loss, share};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Carries on without the lock or the journal if it must.
    Read,
    Write,
}

/// A settled view of the store, for as long as the lock is held.
pub(crate) struct Session<'a> {
    pub(crate) store: &'a Store,
    pub(crate) snapshot: Snapshot,
    /// What the last settling found, if the journal has taken it in.
    kept: Option<Kept>,
    pub(crate) journal: Option<Journal>,
    lock: Option<Lock>,
}

/// The journal should be closed before the next process gets the lock.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.store.leave_journal(self.journal.take());
    }
}

impl<'a> Session<'a> {
    pub(crate) fn open(store: &'a Store, access: Access) -> Result<Self> {
        store.project.check_not_hidden()?;
        let mut notices = Vec::new();
        let lock = store.options.lock_project(&store.project);
        let lock = match lock.and_then(|lock| share::uphold(&store.project).map(|()| lock)) {
            Ok(lock) => Some(lock),
            Err(error) if access == Access::Write => return Err(error),
            Err(error @ Error::Busy(_)) => {
                notices.push(Problem::new(format!("{error}, so a write may be only partly shown")));
                None
            }
            Err(_) => None,
        };
        let mut session = Self { store, snapshot: Snapshot::default(), kept: None, journal: None, lock };
        let settled = store.open_journal(session.lock.is_some()).and_then(|journal| {
            session.journal = journal;
            session.settle()?;
            session.tend_worktrees()?;
            session.find_offers()
        });
        match settled {
            Ok(()) if access == Access::Write => staging::sweep(&store.project, store.layout),
            Ok(()) => {}
            Err(error) if access == Access::Read || error.is_broken_journal() => {
                notices.push(error.into());
                (session.journal, session.kept) = (None, None);
                if let Err(error) = session.recover()
                    && access == Access::Write
                {
                    return Err(error);
                }
                session.snapshot = Snapshot::scan(&store.project, store.layout);
            }
            Err(error) => return Err(error),
        }
        session.snapshot.notices.extend(notices);
        if let Some(mut kept) = session.kept.take() {
            kept.look.fingerprint = session.snapshot.fingerprint();
            kept.look.save(&store.project);
            if let Some(resident) = &store.options.resident {
                resident.keep(kept);
            }
        }
        Ok(session)
    }

    /// The journal, for work that means nothing without it.
    pub(crate) fn require_journal(&self) -> Result<&Journal> {
        match &self.journal {
            Some(journal) => Ok(journal),
            // Opening it again is the way to learn why it is not there.
            None => Journal::open(&self.store.project, self.lock.is_some(), self.store.options.lock_wait)
                .and(Err(Error::NoJournal(self.store.project.private_directory()))),
        }
    }

    pub(crate) fn writable_journal(&self) -> Option<&Journal> {
        self.journal.as_ref().filter(|journal| journal.takes_writes())
    }

    /// Damage to the journal that showed only after it was opened.
    pub(crate) fn late_damage(&self) -> Option<Problem> {
        self.journal.as_ref()?.damage.get().cloned()
    }

    pub(crate) fn into_snapshot(mut self) -> Snapshot {
        self.snapshot.notices.extend(self.late_damage());
        std::mem::take(&mut self.snapshot)
    }

    pub(crate) fn settle(&mut self) -> Result<()> {
        self.recover()?;
        let Store { project, layout, options, .. } = self.store;
        let top = Sight::of_top(project, layout, SystemTime::now());
        let (mut scan, snapshot) = self.scan(&top)?;
        self.snapshot = snapshot;
        let Some(journal) = &self.journal else { return Ok(()) };
        let broken = scan.news.iter().filter(|(path, _)| self.snapshot.files[path].is_broken());
        for (path, _) in broken.collect::<Vec<_>>() {
            let file = Arc::make_mut(&mut self.snapshot.files).get_mut(path).and_then(Arc::get_mut);
            if let Some(content) = file.and_then(|file| file.content.get_mut()) {
                content.document = journal.replay(path, None)?;
            }
        }
        if journal.writable {
            self.take_in(journal, &scan.news, std::mem::take(&mut scan.seen))?;
            let newest = options.resident.as_ref().map(|_| journal.newest()).transpose()?.flatten();
            self.kept = Some(Kept {
                look: Look {
                    places: places(project, layout),
                    top,
                    folders: scan.sights,
                    fingerprint: Fingerprint::default(),
                },
                files: self.snapshot.files.clone(),
                written: Vec::new(),
                watch: scan.watch,
                newest: newest.map(|operation| (operation.number, operation.time)),
            });
        }
        Ok(())
    }

    fn scan(&mut self, top: &[Sight]) -> Result<(Scan<'a>, Snapshot)> {
        let Store { project, layout, options, .. } = self.store;
        let journal = self.journal.as_ref();
        let resident = options.resident.as_ref().filter(|_| journal.is_some_and(|journal| journal.writable));
        let mut kept = self.kept.take().or_else(|| resident?.take());
        if let Some(followed) = kept
            .as_mut()
            .zip(journal)
            .map(|(kept, journal)| kept.follow(project, layout, journal, top))
            .transpose()?
            .flatten()
        {
            return Ok(followed);
        }
        let (earlier, watch) = kept.map(|kept| (kept.files, kept.watch)).unwrap_or_default();
        let mut scan = Scan::new(project, layout, journal.map(Journal::seen).transpose()?.unwrap_or_default());
        scan.watch = resident.and_then(|_| Watch::start(watch));
        let snapshot = scan.all(&earlier);
        Ok((scan, snapshot))
    }

    fn find_offers(&mut self) -> Result<()> {
        if let Some(journal) = &self.journal {
            self.snapshot.offers = loss::offers(&self.store.project, journal, &self.snapshot)?;
        }
        Ok(())
    }

    fn recover(&self) -> Result<()> {
        if self.lock.is_none() {
            return Ok(());
        }
        let project = &self.store.project;
        let roll_forward = |writes: &[FileWrite]| {
            writes.iter().map(|write| self.roll_forward(write)).try_fold(true, |all, done| done.map(|done| all && done))
        };
        if let Some(journal) = &self.journal {
            for number in journal.pending()? {
                let state = if roll_forward(&journal.writes(number)?)? { State::Applied } else { State::Interrupted };
                if journal.writable {
                    journal.finish(number, state)?;
                }
            }
        }
        if let Some(manifest) = Manifest::load(project) {
            roll_forward(&manifest.writes)?;
            Manifest::clear(project);
        }
        Ok(())
    }

    /// For a write with its path as stored, which a process in any worktree may have begun.
    fn roll_forward(&self, write: &FileWrite) -> std::io::Result<bool> {
        let (project, (worktree, path)) = (&self.store.project, paths::split(&write.path));
        if self.store.layout.format_of(path).is_none() {
            return Ok(true);
        }
        let writer = match worktree {
            Some(name) => project.in_worktree(name).map(|other| other.carrying(true)),
            None => Some(project.carrying(false)),
        };
        writer.map_or(Ok(false), |writer| FileWrite { path: path.to_owned(), ..write.clone() }.roll_forward(&writer))
    }

    /// Journals, as one operation, every record that differs from what the journal last saw.
    fn take_in(&self, journal: &Journal, news: &[(String, News)], gone: HashMap<String, Seen>) -> Result<()> {
        let mut updates = Vec::new();
        let mut writes = Vec::new();
        for (path, news) in news {
            let file = &self.snapshot.files[path];
            if file.is_broken() {
                continue;
            }
            let hash = file.hash.as_deref().map(str::to_owned);
            updates.push((path.clone(), hash.clone().map(|hash| Seen { hash, stamp: file.stamp })));
            if let News::Changed(before) = news {
                writes.push(FileWrite { path: path.clone(), before: before.clone(), after: hash });
            }
        }
        for (path, seen) in gone.into_iter().filter(|(path, _)| self.store.layout.format_of(path).is_some()) {
            updates.push((path.clone(), None));
            writes.push(FileWrite { path, before: Some(seen.hash), after: None });
        }
        if updates.is_empty() {
            return Ok(());
        }
        writes.sort_by(|a, b| a.path.cmp(&b.path));
        let arrived = self.arrived(&writes);
        // Each project that looked would keep a copy of what the user changed in another.
        writes.retain(|write| Scope::of(&write.path) != Scope::Everywhere);

        let mut changes = Vec::new();
        for FileWrite { path, .. } in &writes {
            let mut document = self.snapshot.document(path).clone();
            changes.extend(redacted_diff(&journal.replay(path, None)?, &mut document, path));
        }
        // Where a hash is unknown, the journal may hold versions that were never in the file.
        let was_in_file = |path: &str| {
            let write = writes.binary_search_by(|write| write.path.as_str().cmp(path)).map(|at| &writes[at]);
            write.is_ok_and(|write| write.before.as_ref().is_some_and(|hash| !hash.is_empty()))
        };
        let is_first_look = match self.store.project.scope().0 {
            "" => journal.newest()?.is_none(),
            name => !journal.worktrees()?.contains_key(name),
        };
        // Git takes away only the team's files.
        let lost =
            loss::find(self.store, journal, &changes, |path| Scope::of(path) == Scope::Team && was_in_file(path))?;
        let action = if is_first_look { "first seen" } else { "outside change" };
        let entry = NewOperation {
            time: self.store.now(),
            kind: Kind::External,
            action,
            target: None,
            writes: &writes,
            changes: &changes,
            memos: arrived.as_slice(),
        };
        journal.take_in(&entry, &lost, &updates)
    }

    fn arrived(&self, writes: &[FileWrite]) -> Option<NewMemo> {
        let is_record =
            |write: &&FileWrite| matches!(self.store.layout.format_of(&write.path), Some(Format::Record(_)));
        let records = writes.iter().filter(is_record).flat_map(|write| self.snapshot.document(&write.path).list(ROOT));
        let ids: Vec<String> = records.map(|(id, _)| id.to_owned()).collect();
        (!ids.is_empty()).then(|| Arrived { ids }.memo(&self.store.project))
    }
}

impl Session<'_> {
    pub(crate) fn memos(&self, now: Timestamp) -> Memos<'_> {
        Memos::of(self.journal.as_ref(), now)
    }
}

impl Store {
    /// The present state, and what `read` takes from it and from the memos at the same moment.
    pub fn read_with<T>(&self, read: impl FnOnce(&Snapshot, Memos<'_>) -> Result<T>) -> Result<(Snapshot, T)> {
        let session = Session::open(self, Access::Read)?;
        let value = read(&session.snapshot, session.memos(self.now()))?;
        Ok((session.into_snapshot(), value))
    }

    /// Adds the memos that `change` puts in its list. No file is looked at, so this is quick in a project of any size.
    pub fn remember<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(Memos<'_>, &mut Vec<NewMemo>) -> Result<T>,
    ) -> Result<T> {
        let _lock = self.options.lock_project(&self.project)?;
        let journal = match self.open_journal(true) {
            Err(error) if error.is_broken_journal() => None,
            opened => opened?,
        };
        let mut new = Vec::new();
        let now = self.now();
        let value = change(Memos::of(journal.as_ref(), now), &mut new)?;
        if let Some(journal) = journal.as_ref().filter(|journal| journal.takes_writes() && !new.is_empty()) {
            journal.add_memos(&new, now, durability == Durability::PowerCut)?;
        }
        self.leave_journal(journal);
        Ok(value)
    }
}
