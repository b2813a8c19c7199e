//! What one line of a transcript means, whichever client wrote it.

use jiff::Timestamp;

use super::{claude, codex};
use crate::Client;
use crate::fields::Fields;

pub(super) enum Line {
    Session(Session),
    Message(Message),
    /// The user withdrew this many turns.
    RolledBack(usize),
    Other,
    Broken,
}

#[derive(Default)]
pub(super) struct Session {
    pub(super) id: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) is_subagent: bool,
    /// The conversation whose turns this one starts by repeating.
    pub(super) copy_of: Option<String>,
}

pub(super) struct Message {
    pub(super) said: Said,
    pub(super) time: Option<Timestamp>,
    /// The same in each fork that repeats the line.
    pub(super) id: Option<String>,
    /// Where absent, these are the session's.
    pub(super) conversation: Option<String>,
    pub(super) cwd: Option<String>,
}

pub(super) enum Said {
    /// Not yet cleaned.
    Prompt(String),
    /// Questions, each with the answer that the user picked.
    Picks(Vec<(String, String)>),
    Assistant(String),
}

impl Line {
    pub(super) fn read(client: Client, bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        if bytes.is_empty() {
            return Self::Other;
        }
        if !(bytes.starts_with(b"{") && bytes.ends_with(b"}")) {
            return Self::Broken;
        }
        // Most bytes are tool results, which are not worth parsing.
        let is_codex = client == Client::Codex;
        if !(if is_codex { codex::may_matter(bytes) } else { claude::may_matter(bytes) }) {
            return Self::Other;
        }
        let json = String::from_utf8_lossy(bytes);
        let Ok(fields) = Fields::parse(&json) else { return Self::Broken };
        (if is_codex { codex::read(&fields) } else { claude::read(&fields) }).unwrap_or(Self::Other)
    }
}

/// Whether a line holds a piece of JSON. Quotes inside strings are escaped, so text does not pass for structure.
pub(super) fn holds(line: &[u8], json: &str) -> bool {
    memchr::memmem::find(line, json.as_bytes()).is_some()
}

pub(super) fn time(line: &Fields<'_>) -> Option<Timestamp> {
    forge_base::time::parse(&line.text("timestamp")?)
}
