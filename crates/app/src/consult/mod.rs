//! Has a model provider read turns and word the specification, at a cost that is bounded and visible.
//!
//! `forge_memory` decides what may be recorded and never uses the network; `forge_models` makes calls and knows no
//! records. This module joins the two, and holds no lock while it waits for an answer.

mod prompts;
mod prose;
mod turns;
mod watch;

use forge_base::Problem;
pub use forge_memory::decisions::{Backlog, MAX_TRIES};
pub use forge_models::providers::{DAYS_KEPT, Provider, Settings, Spent, Trouble};
use forge_store::Store;

pub use self::prose::word_sections;
pub use self::turns::{Occasion, Readings, read_queue};
pub use self::watch::watch;
use crate::Context;

/// The calls of all this user's projects, and this project's queue.
pub struct Spending {
    pub settings: Option<Settings>,
    pub today: Spent,
    /// Over the last [`DAYS_KEPT`] days.
    pub lately: Spent,
    pub last_failure: Option<Trouble>,
    pub backlog: Backlog,
    pub warnings: Vec<Problem>,
}

pub fn spending(context: &Context, store: &Store) -> Result<Spending, Problem> {
    let mut warnings = Vec::new();
    let settings = context.provider.settings().transpose().map_err(|problem| warnings.push(problem));
    let ledger = context.provider.ledger().map_err(|problem| warnings.push(problem)).unwrap_or_default();
    Ok(Spending {
        settings: settings.unwrap_or_default().cloned(),
        today: ledger.today(store.now()),
        lately: ledger.lately(store.now()),
        last_failure: ledger.trouble,
        backlog: store.read_with(|_, memos| Backlog::read(memos))?.1,
        warnings,
    })
}
