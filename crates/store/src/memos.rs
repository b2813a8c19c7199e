//! Memos: what a project remembers privately, in the journal alone. They are only ever added, and some expire.

use std::time::Duration;

use forge_base::json::{self, Raw};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Store;
use crate::error::Result;
use crate::journal::Journal;
use crate::project::Project;
use crate::session::{Access, Session};
use crate::snapshot::Snapshot;

/// The content of one kind of memo. It is stored as JSON, so a field may be added if it has a default.
pub trait MemoBody: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

#[derive(Clone, Debug)]
pub struct Memo<T = String> {
    pub key: String,
    pub parent: Option<String>,
    pub time: Timestamp,
    /// The operation that it came with, if a file changed.
    pub operation: Option<u64>,
    pub undone: bool,
    pub body: T,
}

#[derive(Clone, Debug)]
pub struct NewMemo {
    pub(crate) kind: &'static str,
    pub(crate) key: String,
    pub(crate) parent: Option<String>,
    pub(crate) lifetime: Option<Duration>,
    pub(crate) time: Option<Timestamp>,
    pub(crate) body: Raw,
}

impl NewMemo {
    pub fn new<T: MemoBody>(key: &str, body: &T) -> Self {
        Self { kind: T::KIND, key: key.to_owned(), parent: None, lifetime: None, time: None, body: json::raw(body) }
    }

    /// Names the memo that this one came from. If this one never expires, nor does that.
    pub fn from_parent(self, key: Option<&str>) -> Self {
        Self { parent: key.map(str::to_owned), ..self }
    }

    /// For something that happened before this write. Memos are still read in the order of their writing.
    pub fn dated(self, time: Option<Timestamp>) -> Self {
        Self { time, ..self }
    }

    pub fn lasting(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }
}

/// The record files that another program added or changed, as a merge does. A memo with no ids settles those before it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Arrived {
    pub ids: Vec<String>,
}

impl MemoBody for Arrived {
    const KIND: &'static str = "arrived";
}

impl Arrived {
    const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
    const MEMOS_READ: usize = 100;

    /// Each worktree has its own files, and so its own list.
    fn key(project: &Project) -> String {
        format!("{} {}", Self::KIND, project.scope().0).trim_end().to_owned()
    }

    pub fn memo(&self, project: &Project) -> NewMemo {
        NewMemo::new(&Self::key(project), self).lasting(Self::LIFETIME)
    }

    pub fn any(memos: Memos<'_>, project: &Project) -> Result<bool> {
        Ok(memos.last_with_key::<Self>(&Self::key(project))?.is_some_and(|memo| !memo.body.ids.is_empty()))
    }

    /// All that nobody has settled yet.
    pub fn unsettled(memos: Memos<'_>, project: &Project) -> Result<Vec<String>> {
        let lists =
            memos.select::<Self>(Some(&Self::key(project)), Self::MEMOS_READ)?.into_iter().map(|memo| memo.body.ids);
        Ok(lists.take_while(|ids| !ids.is_empty()).flatten().collect())
    }
}

/// The worst that a memo must outlive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    Crash,
    PowerCut,
}

pub(crate) struct Selection<'a> {
    pub(crate) kind: &'static str,
    pub(crate) key: Option<&'a str>,
    pub(crate) limit: usize,
}

/// Reads the project's memos, newest first. Without a journal there are none.
#[derive(Clone, Copy)]
pub struct Memos<'a> {
    journal: Option<&'a Journal>,
    now: Timestamp,
}

impl Memos<'_> {
    pub fn newest<T: MemoBody>(&self, limit: usize) -> Result<Vec<Memo<T>>> {
        self.select(None, limit)
    }

    pub fn with_key<T: MemoBody>(&self, key: &str) -> Result<Vec<Memo<T>>> {
        self.select(Some(key), usize::MAX)
    }

    pub fn last_with_key<T: MemoBody>(&self, key: &str) -> Result<Option<Memo<T>>> {
        Ok(self.select(Some(key), 1)?.pop())
    }

    /// Whether new memos will be kept. They are not where the journal is read-only.
    pub fn are_kept(&self) -> bool {
        self.journal.is_some_and(Journal::takes_writes)
    }

    /// How many operations the journal holds.
    pub fn operations(&self) -> Result<u64> {
        let Some(journal) = self.journal else { return Ok(0) };
        Ok(journal.unless_damaged(journal.newest())?.map_or(0, |operation| operation.number))
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    fn select<T: MemoBody>(&self, key: Option<&str>, limit: usize) -> Result<Vec<Memo<T>>> {
        let Some(journal) = self.journal else { return Ok(Vec::new()) };
        let selection = Selection { kind: T::KIND, key, limit };
        let memos = journal.unless_damaged(journal.memos(&selection, self.now))?;
        let typed = memos.into_iter().filter_map(|Memo { key, parent, time, operation, undone, body }| {
            Some(Memo { key, parent, time, operation, undone, body: json::parse(&body)? })
        });
        Ok(typed.collect())
    }
}

impl Session<'_> {
    pub(crate) fn memos(&self, now: Timestamp) -> Memos<'_> {
        Memos { journal: self.journal.as_ref(), now }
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
        let journal = match Journal::open(&self.project, true, self.options.lock_wait) {
            Err(error) if error.is_broken_journal() => None,
            opened => opened?,
        };
        let (mut new, now) = (Vec::new(), self.now());
        let value = change(Memos { journal: journal.as_ref(), now }, &mut new)?;
        if let Some(journal) = journal.filter(|journal| journal.takes_writes() && !new.is_empty()) {
            journal.add_memos(&new, now, durability == Durability::PowerCut)?;
        }
        Ok(value)
    }
}
