//! The user's turns in the conversations that Claude Code and Codex keep on disk.
//!
//! Neither format is a stable interface: unknown lines are passed over, and broken ones counted.

mod claude;
mod codex;
mod find;
mod line;
mod lines;
mod reader;
mod roots;
mod tail;

use std::path::PathBuf;

use jiff::Timestamp;

use crate::Client;

pub use find::find;
pub use reader::{Reader, Summary};
pub(crate) use tail::closing_message;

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
