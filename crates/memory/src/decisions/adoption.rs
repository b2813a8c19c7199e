//! How far `forge adopt` has come.

use std::collections::HashSet;

use forge_store::{Durability, MemoBody, Memos, NewMemo, Result, Store};
use serde::{Deserialize, Serialize};

use crate::decisions::letters::holds;
use crate::decisions::memos::LIFETIME;

const KEY: &str = "adopt";
/// An agent may answer a page after it has asked for the next.
const PAGES_HEARD: usize = 50;

/// A page that was handed to an agent.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handed {
    /// A digest of each item.
    pub items: Vec<u64>,
    /// The items that are from earlier conversations, and may no longer hold.
    pub past_words: Vec<String>,
}

impl MemoBody for Handed {
    const KIND: &'static str = "handed";
}

/// The items of a page that the agent is through with. One with none starts afresh.
#[derive(Serialize, Deserialize)]
struct Adopted {
    items: Vec<u64>,
}

impl MemoBody for Adopted {
    const KIND: &'static str = "adopted";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advance {
    /// The page that is open, again.
    Stay,
    Next,
    Restart,
}

/// Returns the items that are done with.
pub fn advance(store: &Store, advance: Advance) -> Result<HashSet<u64>> {
    store.remember(Durability::PowerCut, |memos, new| {
        let open = memos.last_with_key::<Handed>(KEY)?.map(|page| page.body.items).unwrap_or_default();
        let pages = memos.with_key::<Adopted>(KEY)?.into_iter().map(|memo| memo.body.items);
        let mut done: HashSet<u64> = pages.take_while(|items| !items.is_empty()).flatten().collect();
        if advance == Advance::Restart {
            new.push(NewMemo::new(KEY, &Adopted { items: Vec::new() }));
            done.clear();
        } else if advance == Advance::Next && !open.is_empty() {
            done.extend(&open);
            new.push(NewMemo::new(KEY, &Adopted { items: open }));
        }
        Ok(done)
    })
}

pub fn hand(store: &Store, page: &Handed) -> Result<()> {
    store.remember(Durability::PowerCut, |memos, new| {
        if memos.last_with_key::<Handed>(KEY)?.is_none_or(|open| open.body != *page) {
            new.push(NewMemo::new(KEY, page).lasting(LIFETIME));
        }
        Ok(())
    })
}

pub(crate) fn is_past(memos: Memos<'_>, quote: &str) -> Result<bool> {
    let pages = memos.newest::<Handed>(PAGES_HEARD)?;
    Ok(pages.iter().flat_map(|page| &page.body.past_words).any(|words| holds(words, quote)))
}
