//! What each view shows, as JSON. `web/types.js` describes the same shapes.

pub(crate) mod activity;
mod card;
pub(crate) mod decisions;
pub(crate) mod history;
pub(crate) mod now;
pub(crate) mod record;
pub(crate) mod review;
pub(crate) mod search;
pub(crate) mod shape;

use std::collections::HashMap;

use forge_app::Memory;
use forge_base::Problem;
use forge_memory::decisions::{Candidate, Fate, Provenance, Waiting};
use forge_store::{Memo, Memos};
use serde_json::{Value, json};

use crate::page::call::{Answer, Call};

pub(crate) const TITLE_BYTES: usize = 200;
const PAGE_LENGTH: usize = 50;
const WARNINGS_SHOWN: usize = 3;

/// The project at one moment.
struct Reading {
    /// Taken before the read, so that a change during it is noticed.
    revision: u64,
    memory: Memory,
    candidates: Vec<Candidate>,
    dismissed: Vec<Candidate>,
    quotes: Vec<Memo<Provenance>>,
    /// For each operation that is undone, its undo.
    undone: HashMap<u64, u64>,
}

impl Reading {
    fn of(call: &Call<'_>) -> Result<Self, Problem> {
        Ok(Self::with(call, |_| Ok(()))?.0)
    }

    fn with_quotes(call: &Call<'_>) -> Result<Self, Problem> {
        let (reading, quotes) = Self::with(call, |memos| forge_app::recall::quotes(memos, None))?;
        Ok(Self { quotes, ..reading })
    }

    /// With what `read` takes from the memos at the same moment.
    fn with<T>(call: &Call<'_>, read: impl Fn(Memos<'_>) -> forge_store::Result<T>) -> Result<(Self, T), Problem> {
        let revision = call.store.revision();
        let (memory, (unconfirmed, undone, value)) = Memory::read_with(&call.store, &call.context.home, |memos| {
            Ok((Candidate::unconfirmed(memos)?, memos.undone()?, read(memos)?))
        })?;
        let (candidates, dismissed) = unconfirmed.into_iter().partition(|candidate| candidate.fate == Fate::Pending);
        Ok((Self { revision, memory, candidates, dismissed, quotes: Vec::new(), undone }, value))
    }

    fn waiting(&self) -> Vec<Waiting<'_>> {
        forge_app::records::waiting(&self.memory, &self.candidates)
    }

    /// A view, with what the frame around every view shows.
    fn answer(&self, view: Value) -> Answer {
        self.answer_counted(view, self.waiting().len())
    }

    fn answer_counted(&self, view: Value, waiting: usize) -> Answer {
        let warnings = &self.memory.warnings;
        Ok(json!({
            "revision": self.revision.to_string(),
            "project": self.memory.name(),
            "waiting": waiting,
            "warnings": warnings[..warnings.len().min(WARNINGS_SHOWN)],
            "view": view,
        }))
    }
}

/// Up to `length` of `all`, from `offset` on. A list that shrank gives its last page.
fn page<T>(all: &[T], offset: usize, length: usize, mut show: impl FnMut(&T) -> Value) -> Value {
    let offset = if offset < all.len() { offset } else { all.len().saturating_sub(1) / length * length };
    let items: Value = all.iter().skip(offset).take(length).map(&mut show).collect();
    json!({"items": items, "offset": offset, "length": length, "total": all.len()})
}
