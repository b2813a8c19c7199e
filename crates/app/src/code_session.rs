//! What the calls of one process share for code.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use forge_code::Cortex;

/// The default has no Cortex.
#[derive(Clone, Default)]
pub struct CodeSession {
    pub(crate) cortex: Cortex,
    /// Whether a call has drawn on code since the keeper of the index last looked.
    pub(crate) is_used: Arc<AtomicBool>,
}

impl CodeSession {
    /// `search_path` is the value of `PATH`, and `home` the user's own directory.
    pub fn new(search_path: Option<OsString>, home: Option<PathBuf>) -> Self {
        Self { cortex: Cortex::new(search_path, home), is_used: Arc::default() }
    }

    /// For a call that draws on code, after which the keeper updates the index.
    pub fn cortex(&self) -> &Cortex {
        self.is_used.store(true, Ordering::Relaxed);
        &self.cortex
    }
}
