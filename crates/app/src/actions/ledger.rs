//! What became of each action, kept in the journal.

use forge_base::Problem;
use forge_store::{Kind, MemoBody, Memos, NewMemo, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// Journaled before a write leaves.
    Sent,
    Completed {
        result: Value,
    },
    Failed {
        error: String,
        /// When a write left whose outcome nobody saw, in milliseconds.
        unconfirmed: Option<i64>,
        /// When GitHub's rate limit ends, in milliseconds.
        limited_until: Option<i64>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    #[serde(skip)]
    pub(crate) id: String,
    #[serde(skip)]
    pub(crate) time: Timestamp,
    pub(crate) action_type: String,
    pub(crate) description: String,
    /// Purging one of these takes the entry too.
    pub(crate) sources: Vec<String>,
    pub(crate) edition: String,
    pub(crate) stage: Stage,
}

/// The format is read apart from the rest, so that a newer entry is refused and not passed over.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    entry: Value,
}

impl MemoBody for Stored {
    const KIND: &'static str = "action";
}

impl Attempt {
    pub(crate) fn unconfirmed(&self) -> Option<Timestamp> {
        match self.stage {
            Stage::Sent => Some(self.time),
            Stage::Failed { unconfirmed, .. } => Timestamp::from_millisecond(unconfirmed?).ok(),
            Stage::Completed { .. } => None,
        }
    }

    pub(crate) fn limited_until(&self) -> Option<Timestamp> {
        let Stage::Failed { limited_until, .. } = self.stage else { return None };
        Timestamp::from_millisecond(limited_until?).ok()
    }
}

/// Every entry, newest first.
pub(crate) fn read(store: &Store) -> Result<Vec<Attempt>, Problem> {
    let (_, memos) = store.read_with(|_, memos: Memos<'_>| memos.newest::<Stored>(usize::MAX))?;
    let entries = memos.into_iter().map(|memo| {
        let Stored { format, entry } = memo.body;
        let entry: Option<Attempt> = serde_json::from_value(entry).ok().filter(|_| format <= FORMAT);
        let unknown = || {
            Problem::new(format!("the journal holds actions of format {format}, which this Forge does not know"))
                .with_hint("upgrade Forge")
        };
        Ok(Attempt { id: memo.key, time: memo.time, ..entry.ok_or_else(unknown)? })
    });
    entries.collect()
}

/// Returns once the entry is on disk.
pub(crate) fn add(store: &Store, entry: Attempt) -> Result<Attempt, Problem> {
    let stored = Stored { format: FORMAT, entry: serde_json::json!(entry) };
    store.write(Kind::Write, "execute", |draft| {
        if !draft.memos().are_kept() {
            return Err(forge_store::Error::NoJournal(store.project().private_directory()));
        }
        draft.remember(NewMemo::new(&entry.id, &stored));
        Ok(())
    })?;
    Ok(entry)
}
