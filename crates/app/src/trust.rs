//! How often Forge was right lately.

use forge_base::Problem;
use forge_store::Store;

pub use forge_memory::decisions::{
    Conversation, EXPECTED_ACCURACY, FULL_BUDGET, Severity, Trust, VERDICTS_COUNTED, Verdict,
};
pub use forge_reading::classifier::Thresholds;

/// With the latest conversation.
pub fn read(store: &Store) -> Result<(Trust, Option<Conversation>), Problem> {
    Ok(store.read_with(|_, memos| Ok((Trust::read(memos)?, Conversation::latest(memos)?)))?.1)
}
