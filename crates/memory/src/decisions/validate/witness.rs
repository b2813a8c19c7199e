//! What counts as the user's words when an item is checked.

use std::collections::HashSet;

use forge_store::{Memo, Memos, Result};
use jiff::Timestamp;

use crate::decisions::letters::holds;
use crate::decisions::memos::{Channel, Reply, Said, Speaker};

/// Nearly every quote is in the newest few turns, so the others are read only if it is not.
const RECENT_TURNS: usize = 50;
pub(crate) const MOST_TURNS: usize = 5_000;

/// The agent behind a call.
#[derive(Clone, Copy, Debug)]
pub struct Agent<'a> {
    /// The server's own conversation, for calls that no hook saw.
    pub conversation: &'a str,
    /// Whether its client's hooks run here. Only where they do not is its word taken.
    pub hooks_run: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Witness<'a> {
    /// The prompts and picks that hooks captured.
    Hooks,
    /// One turn, which a provider read or an agent passed on.
    Turn(&'a Memo<Said>),
    /// Only the agent's quote.
    Agent,
    /// The words are known not to be the user's.
    Nobody,
}

/// One of the user's turns.
#[derive(Clone, Debug)]
pub(crate) struct Heard {
    pub(crate) turn: Memo<Said>,
    /// It is the latest prompt of a conversation that is going on, or a pick since then.
    pub(crate) is_latest: bool,
}

impl Witness<'_> {
    /// The first turn, from the newest back, for which `judge` gives a value. It sees only those that may hold `quote`.
    pub(crate) fn find<T>(
        self,
        memos: Memos<'_>,
        quote: &str,
        mut judge: impl FnMut(Heard) -> Option<T>,
    ) -> Result<Option<T>> {
        match self {
            Self::Agent | Self::Nobody => Ok(None),
            Self::Turn(turn) => Ok(judge(Heard { turn: turn.clone(), is_latest: true })),
            Self::Hooks => {
                // A quote may leave words out, so only its start is looked for here.
                let mut parts = quote.split('…').flat_map(|part| part.split("..."));
                let start = parts.find(|part| part.contains(char::is_alphanumeric)).unwrap_or_default();
                let start = start.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
                let mut seen = HashSet::new();
                for limit in [RECENT_TURNS, MOST_TURNS] {
                    let mut turns = users_turns(memos, limit)?;
                    turns.retain(|heard| seen.insert(heard.turn.key.clone()) && holds(&heard.turn.body.text, start));
                    if let Some(value) = turns.into_iter().find_map(&mut judge) {
                        return Ok(Some(value));
                    }
                }
                Ok(None)
            }
        }
    }
}

/// The prompts and picks that hooks captured among the newest `limit` turns, newest first.
///
/// A server stays in the directory where it started while its client's hooks follow the agent, so every worktree counts.
pub(crate) fn users_turns(memos: Memos<'_>, limit: usize) -> Result<Vec<Heard>> {
    let mut turns = memos.newest::<Said>(limit)?;
    turns.retain(|turn| {
        matches!(turn.body.channel, Channel::Hook | Channel::Pick) && turn.body.speaker == Speaker::User
    });
    let newest = turns.first().map(|turn| turn.body.conversation.clone());
    let mut overtaken = HashSet::new();
    let mut heard = Vec::with_capacity(turns.len());
    for turn in turns {
        let conversation = &turn.body.conversation;
        // A server does not know its conversation, but the agent of one whose turn has ended is not the caller.
        let is_latest = !overtaken.contains(conversation)
            && (newest.as_ref() == Some(conversation) || !has_ended_since(memos, conversation, turn.time)?);
        if turn.body.channel == Channel::Hook || !is_latest {
            overtaken.insert(conversation.clone());
        }
        heard.push(Heard { turn, is_latest });
    }
    Ok(heard)
}

fn has_ended_since(memos: Memos<'_>, conversation: &str, time: Timestamp) -> Result<bool> {
    Ok(memos.last_with_key::<Reply>(conversation)?.is_some_and(|reply| reply.time > time))
}
