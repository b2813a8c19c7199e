//! What the tools of this process share for code: one Cortex, and word of whether the index is wanted.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use forge_code::Cortex;

static CORTEX: OnceLock<Cortex> = OnceLock::new();
static IS_WANTED: AtomicBool = AtomicBool::new(false);

/// Lets the tools ask Cortex.
pub fn use_cortex(cortex: Cortex) {
    let _ = CORTEX.set(cortex);
}

/// Whether a tool has drawn on code since this was last asked.
pub fn take_wish_for_code() -> bool {
    IS_WANTED.swap(false, Ordering::Relaxed)
}

/// For a tool that draws on code.
pub(crate) fn cortex() -> Cortex {
    IS_WANTED.store(true, Ordering::Relaxed);
    CORTEX.get().cloned().unwrap_or_default()
}
