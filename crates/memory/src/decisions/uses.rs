//! What Forge did with its records. It is counted in the journal, and Git never gets it.

use std::time::Duration;

use forge_base::budget::line;
use forge_store::{Durability, MemoBody, NewMemo, Store};
use serde::{Deserialize, Serialize};

use crate::decisions::words::words;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
const OCCASION_BYTES: usize = 300;

words! {
    pub enum UseKind {
        Brief = "brief",
        /// At a prompt or a file, or of a finding that stopped nothing.
        Reminder = "reminder",
        /// A tool call was refused or put to the user, or an agent was sent back.
        Refusal = "refusal",
        Waiver = "waiver",
    }
}

/// Its key is the word of its kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    pub kind: UseKind,
    pub records: Vec<String>,
    /// Of the agent's context.
    pub bytes: usize,
    /// What was stopped, the file that brought the records up, or the words that waived one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub occasion: String,
}

impl MemoBody for Use {
    const KIND: &'static str = "use";
}

impl Use {
    pub fn new(kind: UseKind, records: Vec<String>, bytes: usize) -> Self {
        Self { kind, records, bytes, occasion: String::new() }
    }

    pub fn on(self, occasion: &str) -> Self {
        Self { occasion: line(occasion, OCCASION_BYTES), ..self }
    }

    pub(crate) fn memo(&self) -> NewMemo {
        NewMemo::new(self.kind.as_str(), self).lasting(LIFETIME)
    }

    /// A count is never worth an error.
    pub fn count(&self, store: &Store) {
        let _ = store.remember(Durability::Crash, |_, new| {
            new.push(self.memo());
            Ok(())
        });
    }
}
