//! What each view shows, as JSON. `web/types.js` describes the same shapes.

mod card;
pub(crate) mod decisions;
pub(crate) mod history;
pub(crate) mod now;
pub(crate) mod record;
pub(crate) mod review;
pub(crate) mod search;
pub(crate) mod shape;

use forge_app::Memory;
use forge_base::Problem;
use forge_memory::decisions::{Candidate, Provenance, Waiting};
use forge_store::Memo;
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
    quotes: Vec<Memo<Provenance>>,
}

impl Reading {
    fn of(call: &Call<'_>) -> Result<Self, Problem> {
        Self::read(call, false)
    }

    fn with_quotes(call: &Call<'_>) -> Result<Self, Problem> {
        Self::read(call, true)
    }

    fn read(call: &Call<'_>, wants_quotes: bool) -> Result<Self, Problem> {
        let revision = call.store.revision();
        let (memory, (candidates, quotes)) = Memory::read_with(&call.store, &call.context.home, |memos| {
            let quotes = if wants_quotes { forge_app::recall::quotes(memos, None)? } else { Vec::new() };
            Ok((Candidate::pending(memos)?, quotes))
        })?;
        Ok(Self { revision, memory, candidates, quotes })
    }

    fn waiting(&self) -> Vec<Waiting<'_>> {
        Waiting::all(&self.memory.model, &self.candidates)
    }

    /// A view, with what the frame around every view shows.
    fn answer(&self, view: Value) -> Answer {
        let warnings = &self.memory.warnings;
        Ok(json!({
            "revision": self.revision.to_string(),
            "project": self.memory.name(),
            "waiting": self.waiting().len(),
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
