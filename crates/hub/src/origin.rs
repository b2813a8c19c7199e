//! Where a message really came from. Its `from` is only what the sender wrote there.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Stdio,
    Http,
    Command,
    Import,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub via: Via,
    /// The joined project that the process ran in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
}

impl Origin {
    /// Whose inbox belongs to a sender that signs as `from`.
    pub(crate) fn sender<'a>(&'a self, from: &'a str) -> &'a str {
        self.project.as_deref().unwrap_or(from)
    }
}
