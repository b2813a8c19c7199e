//! The user's turns in the conversations that Claude Code and Codex keep on disk.
//!
//! Neither format is a stable interface: unknown lines are passed over, and broken ones counted.

mod reader;
mod tail;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::reader::{Reader, Summary};
pub(crate) use self::tail::closing_message;
use crate::transcript_format::Roots;
use crate::{Client, Machine};

#[derive(Clone, Debug)]
pub struct Transcript {
    pub client: Client,
    pub path: PathBuf,
    /// Its size on disk.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub client: Client,
    /// The id that the conversation's hooks got.
    pub conversation: String,
    pub time: Option<Timestamp>,
    /// Cleaned as [`crate::user_words`] cleans a prompt, and at most 256 KiB.
    pub text: String,
    /// What the assistant said since the turn before.
    pub previous: Option<String>,
    /// The text is an answer picked from a menu, and `previous` is the question.
    pub picked: bool,
    /// Counted from 1.
    pub line: u64,
}

/// The transcripts that may hold turns of the project at `root`, with each conversation before its forks.
pub fn find(root: &Path, machine: &Machine) -> Vec<Transcript> {
    let roots = Roots::of(root);
    let mut transcripts = Vec::new();
    for client in Client::ALL {
        let Some(directory) = (client.profile().directory)(machine) else { continue };
        for path in (client.profile().transcripts.find)(&directory, &roots) {
            if let Some(file) = path.metadata().ok().filter(|found| found.is_file()) {
                transcripts.push(Transcript { client, path, bytes: file.len() });
            }
        }
    }
    transcripts
}

/// The notes that Claude Code keeps for itself on the project at `root`.
pub fn find_auto_memory(root: &Path, machine: &Machine) -> Vec<PathBuf> {
    let directory = (Client::ClaudeCode.profile().directory)(machine);
    directory.map(|directory| crate::clients::auto_memory(&directory, &Roots::of(root))).unwrap_or_default()
}
