//! Memos: what a project remembers privately, in the journal alone. They are only ever added, and some expire.

use std::collections::HashMap;
use std::time::Duration;

use forge_base::json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::journal::{Journal, Memo, MemoBody, NewMemo, Selection};
use crate::project::Project;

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

    /// All that nobody has settled yet.
    pub fn unsettled(memos: Memos<'_>, project: &Project) -> Result<Vec<String>> {
        // Nearly always there is none, and one memo shows that. Without a journal they could never be settled.
        let last = memos.last_with_key::<Self>(&Self::key(project))?;
        if !memos.are_kept() || last.is_none_or(|memo| memo.body.ids.is_empty()) {
            return Ok(Vec::new());
        }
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

/// Reads the project's memos, newest first. Without a journal there are none.
#[derive(Clone, Copy)]
pub struct Memos<'a> {
    journal: Option<&'a Journal>,
    now: Timestamp,
}

impl<'a> Memos<'a> {
    pub(crate) fn of(journal: Option<&'a Journal>, now: Timestamp) -> Self {
        Self { journal, now }
    }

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

    /// For each operation that is undone, the number of its undo.
    pub fn undone(&self) -> Result<HashMap<u64, u64>> {
        self.journal.map_or(Ok(HashMap::new()), |journal| journal.unless_damaged(journal.undone()))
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
