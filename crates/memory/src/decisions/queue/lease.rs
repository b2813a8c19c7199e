//! The turns that wait for a provider. A process leases one under the lock, so no other reads it meanwhile.

use std::collections::HashMap;
use std::time::Duration;

use forge_store::{Draft, Memo, MemoBody, Memos, NewMemo, Project, Result, Store};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::decisions::memos::{LIFETIME, Said, new_id};
use crate::decisions::transaction::Transaction;

/// A turn that the provider could not read this often is tried again only when the user asks.
pub const MAX_TRIES: u32 = 3;
const RETRY_AFTER: SignedDuration = SignedDuration::from_mins(10);
/// Before a turn's key, so that an entry expires even if its turn comes to back a record.
const KEY_PREFIX: &str = "queue:";
/// An empty file in `.forge/local/`, there while a turn may be waiting. It changes only under the lock.
const FLAG: &str = "queued";

/// The newest memo of a key holds the state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    /// Whether it was read, or needs no reading any more.
    done: bool,
    /// Whether the fast model has found something in it.
    matters: bool,
    tries: u32,
    /// The lease's token.
    holder: Option<String>,
    /// When the lease or the wait after a failure ends, in milliseconds since 1970.
    until: i64,
}

impl MemoBody for Entry {
    const KIND: &'static str = "queue";
}

impl Entry {
    fn memo(&self, turn: &str) -> NewMemo {
        NewMemo::new(&format!("{KEY_PREFIX}{turn}"), self).lasting(LIFETIME)
    }

    fn is_held_back(&self, now: Timestamp) -> bool {
        self.until > now.as_millisecond()
    }

    fn is_given_up(&self, now: Timestamp) -> bool {
        self.tries >= MAX_TRIES && !(self.holder.is_some() && self.is_held_back(now))
    }
}

pub(crate) fn enqueue(tx: &mut Transaction<'_>, turn: &str, project: &Project) {
    tx.remember(Entry::default().memo(turn));
    // Without the flag a server overlooks the turn, and the next command still finds it.
    let _ = forge_base::private::options().create_new(true).open(project.local_directory().join(FLAG));
}

/// A look that takes no lock and opens no database.
pub fn may_have_queue(project: &Project) -> bool {
    project.local_directory().join(FLAG).exists()
}

/// The turns that are not done, oldest first, by key. One that was undone is not read.
fn open_entries(memos: Memos<'_>) -> Result<Vec<(String, Entry)>> {
    let mut entries: HashMap<String, (usize, bool, Entry)> = HashMap::new();
    for (at, Memo { key, undone, body, .. }) in memos.newest::<Entry>(usize::MAX)?.into_iter().rev().enumerate() {
        entries.entry(key).or_insert((at, undone, Entry::default())).2 = body;
    }
    let mut open: Vec<_> = entries.into_iter().filter(|(_, (_, undone, entry))| !undone && !entry.done).collect();
    open.sort_by_key(|(_, (at, ..))| *at);
    Ok(open.into_iter().map(|(key, (.., entry))| (key.trim_start_matches(KEY_PREFIX).to_owned(), entry)).collect())
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub waiting: usize,
    /// Within the last 30 days.
    pub given_up: usize,
}

impl Backlog {
    pub fn read(memos: Memos<'_>) -> Result<Self> {
        let open = open_entries(memos)?;
        let given_up = open.iter().filter(|(_, entry)| entry.is_given_up(memos.now())).count();
        Ok(Self { waiting: open.len() - given_up, given_up })
    }
}

/// Which turn to lease: the oldest that all of this allows.
#[derive(Clone, Copy, Debug)]
pub struct Pick<'a> {
    /// Only one of the newest so many.
    pub among_newest: usize,
    /// Even one that failed a moment ago.
    pub is_impatient: bool,
    /// The keys of turns to pass over.
    pub except: &'a [String],
    /// The longest that reading it can take.
    pub duration: Duration,
}

/// One process's right to have a turn read.
#[derive(Clone, Debug)]
pub struct Lease {
    pub turn: Memo<Said>,
    /// Whether the fast model has found something in it. Set it, and a later try will not ask again.
    pub matters: bool,
    entry: Entry,
}

impl Lease {
    /// False once it has run out and another process has taken the turn.
    pub(super) fn stands(&self, memos: Memos<'_>) -> Result<bool> {
        let entries = memos.with_key::<Entry>(&format!("{KEY_PREFIX}{}", self.turn.key))?;
        let was_undone = entries.last().is_some_and(|first| first.undone);
        Ok(!was_undone && entries.first().is_some_and(|newest| newest.body.holder == self.entry.holder))
    }

    pub(super) fn fulfilled(&self) -> NewMemo {
        Entry { done: true, ..Entry::default() }.memo(&self.turn.key)
    }

    pub fn is_last_try(&self) -> bool {
        self.entry.tries >= MAX_TRIES
    }
}

pub fn lease_turn(store: &Store, pick: Pick<'_>) -> Result<Option<Lease>> {
    Ok(store.write(forge_store::Kind::Write, "lease turn", |draft| lease(draft, pick))?.value)
}

fn lease(draft: &mut Draft<'_>, pick: Pick<'_>) -> Result<Option<Lease>> {
    let (memos, now) = (draft.memos(), draft.time());
    if !memos.are_kept() {
        return Ok(None);
    }
    let mut waiting = open_entries(memos)?;
    let is_idle = waiting.iter().all(|(_, entry)| entry.is_given_up(now));
    waiting.retain(|(_, entry)| pick.is_impatient || !entry.is_given_up(now));
    if is_idle {
        let _ = std::fs::remove_file(draft.project().local_directory().join(FLAG));
    }
    waiting.retain(|(key, entry)| {
        !pick.except.contains(key) && (!entry.is_held_back(now) || pick.is_impatient && entry.holder.is_none())
    });
    for (key, entry) in &waiting[waiting.len().saturating_sub(pick.among_newest)..] {
        let Some(turn) = memos.last_with_key::<Said>(key)? else {
            // It expired, or was purged.
            draft.remember(Entry { done: true, ..Entry::default() }.memo(key));
            continue;
        };
        // The try counts from now, in case this process dies in it.
        let until = now.as_millisecond().saturating_add(pick.duration.as_millis().try_into().unwrap_or(i64::MAX));
        let entry = Entry { tries: entry.tries + 1, holder: Some(new_id("lease")), until, ..entry.clone() };
        draft.remember(entry.memo(key));
        return Ok(Some(Lease { turn, matters: entry.matters, entry }));
    }
    Ok(None)
}

/// Why a turn goes back into the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    /// The turn may be the cause, so the try counts.
    ThisTurn,
    /// Any turn would have fared the same.
    AnyTurn,
}

pub fn put_back(store: &Store, lease: &Lease, setback: Setback) -> Result<()> {
    let written = store.write(forge_store::Kind::Write, "put back turn", |draft| {
        let (tries, until) = match setback {
            Setback::ThisTurn => (lease.entry.tries, (draft.time() + RETRY_AFTER).as_millisecond()),
            Setback::AnyTurn => (lease.entry.tries - 1, 0),
        };
        if lease.stands(draft.memos())? {
            draft.remember(Entry { matters: lease.matters, tries, until, ..Entry::default() }.memo(&lease.turn.key));
        }
        Ok(())
    });
    written.map(drop)
}
