//! The automatic handoff: a prompt and its reply, as hooks saw them. It belongs to a conversation, on a branch.

use std::cmp::Reverse;
use std::collections::HashMap;

use forge_store::{Memo, Memos, Result};
use jiff::Timestamp;

use crate::decisions::conversation::Conversation;
use crate::decisions::memos::{Channel, Reply, Said};

/// How many turns are read, and then how many if the wanted one was not among them.
const REACHES: [usize; 3] = [100, 1_000, usize::MAX];

/// Whose last exchange is wanted.
#[derive(Clone, Copy, Debug)]
pub enum Whose<'a> {
    Conversation(&'a str),
    /// With every name that the branch has had, and none without Git.
    Branch(&'a [String]),
}

/// Where the work stopped, as far as hooks saw it.
#[derive(Clone, Debug)]
pub struct LastExchange {
    /// When the prompt came, or else the reply.
    pub time: Timestamp,
    pub prompt: Option<String>,
    pub reply: Option<String>,
    /// Where it ended: an agent may change branches in mid-turn.
    pub branch: Option<String>,
    conversation: String,
    ended: Timestamp,
}

/// What hooks saw lately.
#[derive(Debug, Default)]
pub struct Exchanges {
    pub last: Option<LastExchange>,
    /// When each branch was last worked on, newest first.
    pub branches: Vec<(String, Timestamp)>,
}

impl Exchanges {
    pub fn read(memos: Memos<'_>, whose: Whose<'_>) -> Result<Self> {
        // Only what is known to be there is worth a search through every turn.
        let is_known = match whose {
            Whose::Conversation(id) => memos.last_with_key::<Conversation>(id)?.is_some(),
            Whose::Branch(_) => false,
        };
        let mut found = Self::default();
        for reach in REACHES.into_iter().filter(|reach| is_known || *reach < usize::MAX) {
            let turns = memos.newest::<Said>(reach)?;
            let is_all = turns.len() < reach;
            found = Self::among(paired(turns, memos.newest(reach)?), whose);
            if is_all || found.last.as_ref().is_some_and(|last| last.prompt.is_some()) {
                break;
            }
        }
        Ok(found)
    }

    fn among(exchanges: Vec<LastExchange>, whose: Whose<'_>) -> Self {
        let mut branches: Vec<(String, Timestamp)> = Vec::new();
        for LastExchange { branch, ended, .. } in &exchanges {
            let new = branch.as_ref().filter(|branch| branches.iter().all(|(known, _)| known != *branch));
            branches.extend(new.map(|branch| (branch.clone(), *ended)));
        }
        let last = exchanges.into_iter().find(|exchange| match whose {
            Whose::Conversation(id) => exchange.conversation == id,
            Whose::Branch(names) => is_on(exchange.branch.as_ref(), names),
        });
        Self { last, branches }
    }
}

/// A turn for which no branch is known counts for each.
fn is_on(branch: Option<&String>, names: &[String]) -> bool {
    names.is_empty() || branch.is_none_or(|branch| names.contains(branch))
}

/// Each prompt with the last reply before its conversation's next one. What ended last comes first.
fn paired(mut turns: Vec<Memo<Said>>, replies: Vec<Memo<Reply>>) -> Vec<LastExchange> {
    let mut unpaired: HashMap<String, Vec<Memo<Reply>>> = HashMap::new();
    replies.into_iter().for_each(|reply| unpaired.entry(reply.key.clone()).or_default().push(reply));
    let words = |reply: Memo<Reply>| Some(reply.body.text).filter(|text| !text.is_empty());

    turns.retain(|turn| turn.body.channel == Channel::Hook);
    turns.sort_by_key(|turn| Reverse(turn.time));
    let mut exchanges = Vec::new();
    for Memo { time, body: Said { conversation, text, branch, .. }, .. } in turns {
        let replies = unpaired.entry(conversation.clone()).or_default();
        let later = replies.iter().take_while(|reply| reply.time >= time).count();
        let reply = replies.drain(..later).next();
        exchanges.push(LastExchange {
            time,
            prompt: Some(text),
            branch: reply.as_ref().and_then(|reply| reply.body.branch.clone()).or(branch),
            conversation,
            ended: reply.as_ref().map_or(time, |reply| reply.time),
            reply: reply.and_then(words),
        });
    }
    for (conversation, replies) in unpaired {
        let Some(reply) = replies.into_iter().find(|reply| !reply.body.text.is_empty()) else { continue };
        let time = reply.time;
        let branch = reply.body.branch.clone();
        exchanges.push(LastExchange { time, prompt: None, reply: words(reply), branch, conversation, ended: time });
    }
    exchanges.sort_by_key(|exchange| Reverse(exchange.ended));
    exchanges
}

impl Conversation {
    /// The latest one that was not last heard on another branch than the one with these `names`.
    pub fn latest_on(memos: Memos<'_>, names: &[String]) -> Result<Option<Self>> {
        let turns = memos.newest::<Said>(REACHES[0])?;
        let is_here = |memo: &Memo<Self>| {
            let last =
                turns.iter().find(|turn| turn.body.conversation == memo.key && turn.body.channel != Channel::Pick);
            last.is_none_or(|turn| is_on(turn.body.branch.as_ref(), names))
        };
        Ok(memos.newest(REACHES[0])?.into_iter().find(is_here).map(Self::of))
    }
}
