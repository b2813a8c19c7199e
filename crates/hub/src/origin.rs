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
    /// Who sent something that is signed `from`, to follow "from".
    pub fn describe(&self, from: &str) -> String {
        let signed = crate::texts::quote_label(from);
        let Some(project) = &self.project else {
            let way = match self.via {
                Via::Stdio => "a local client",
                Via::Http => "an HTTP client",
                Via::Command => "the command line",
                Via::Import => "an import",
            };
            return format!("{way} (signed {signed}, unverified)");
        };
        let who = if self.via == Via::Command { "the command line in" } else { "the agent of" };
        let alias = if project == from { String::new() } else { format!(" (signed {signed})") };
        format!("{who} project {}{alias}", crate::texts::quote_label(project))
    }
}
