//! Conversations: which one a turn belongs to, and the counters that outlive each process.

use forge_base::time;
use forge_store::{Memo, MemoBody, Memos, NewMemo, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::decisions::memos::{LIFETIME, new_id};
use crate::decisions::notice::Shown;

/// A conversation that is silent for this long is over.
const SILENCE: SignedDuration = SignedDuration::from_hours(4);
const RECENT_TURNS: usize = 40;
const COMMAND_PREFIX: &str = "cli";

/// Its key is the client's session id, or an id that Forge made up. The newest memo holds the state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    #[serde(skip)]
    pub id: String,
    pub started: String,
    pub turns: u32,
    pub corrections: u32,
    /// Turns in a row that changed the model.
    pub(crate) productive_turns: u32,
    pub shown: Vec<Shown>,
    pub suppressed: u32,
    /// The records that a hook has brought back.
    pub(crate) recalled: Vec<String>,
    /// The key and time of the last prompt event.
    pub(crate) delivery: Option<(String, String)>,
    /// Context for a client that takes none with a prompt.
    pub(crate) undelivered: Option<String>,
    /// The id of a tension that a provider found after its prompt was answered.
    pub(crate) late_tension: Option<String>,
    /// The reason why it ended.
    pub ended: Option<String>,
}

impl MemoBody for Conversation {
    const KIND: &'static str = "conversation";
}

impl Conversation {
    /// The state of a conversation that is going on. One that is over starts afresh.
    pub(crate) fn resume(memos: Memos<'_>, id: &str) -> Result<Self> {
        let fresh = || Self { id: id.to_owned(), started: time::format(memos.now()), ..Self::default() };
        Ok(memos.last_with_key(id)?.filter(|memo| is_going_on(memo, memos.now())).map_or_else(fresh, Self::of))
    }

    /// Turns typed as commands make one conversation until there is a long pause.
    pub(crate) fn of_commands(memos: Memos<'_>) -> Result<Self> {
        let among = |count| -> Result<_> {
            Ok(memos.newest::<Self>(count)?.into_iter().find(|memo| memo.key.starts_with(COMMAND_PREFIX)))
        };
        let recent = if let Some(last) = among(1)? { Some(last) } else { among(RECENT_TURNS)? };
        let id = recent.filter(|memo| is_going_on(memo, memos.now())).map(|memo| memo.key);
        Self::resume(memos, &id.unwrap_or_else(|| new_id(COMMAND_PREFIX)))
    }

    pub fn latest(memos: Memos<'_>) -> Result<Option<Self>> {
        Ok(memos.newest(1)?.pop().map(Self::of))
    }

    pub(crate) fn of(memo: Memo<Self>) -> Self {
        Self { id: memo.key, ..memo.body }
    }

    pub(crate) fn memo(&self) -> NewMemo {
        NewMemo::new(&self.id, self).lasting(LIFETIME)
    }
}

fn is_going_on(memo: &Memo<Conversation>, now: Timestamp) -> bool {
    memo.body.ended.is_none() && now.duration_since(memo.time) < SILENCE
}
