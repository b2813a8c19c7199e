//! The terms in which a client's transcripts are described: where they are, and what a line means.

mod lines;
mod roots;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub(crate) use self::lines::Lines;
pub(crate) use self::roots::Roots;
use crate::fields::Fields;

pub(crate) struct Format {
    /// The files in the client's directory that may hold a project's turns, each conversation before its forks.
    pub(crate) find: fn(&Path, &Roots) -> Vec<PathBuf>,
    /// A quick test of a line's bytes. Most are tool results, which are not worth parsing.
    pub(crate) may_matter: fn(&[u8]) -> bool,
    pub(crate) read: fn(&Fields) -> Option<Line>,
    /// Whether a later line can withdraw turns.
    pub(crate) rolls_back: bool,
}

pub(crate) enum Line {
    Session(Session),
    Message(Message),
    /// The user withdrew this many turns.
    RolledBack(usize),
    Other,
    Broken,
}

#[derive(Default)]
pub(crate) struct Session {
    pub(crate) id: Option<String>,
    pub(crate) cwd: Option<String>,
    pub(crate) is_subagent: bool,
    /// The conversation whose turns this one starts by repeating.
    pub(crate) copy_of: Option<String>,
}

pub(crate) struct Message {
    pub(crate) said: Said,
    pub(crate) time: Option<Timestamp>,
    /// The same in each fork that repeats the line.
    pub(crate) id: Option<String>,
    /// The id of the line that it follows; empty for the first. `None` where lines name none.
    pub(crate) parent: Option<String>,
    /// Where absent, these are the session's.
    pub(crate) conversation: Option<String>,
    pub(crate) cwd: Option<String>,
}

pub(crate) enum Said {
    /// Not yet cleaned.
    Prompt(String),
    /// Questions, each with the answer that the user picked.
    Picks(Vec<(String, String)>),
    Assistant(String),
}

impl Format {
    pub(crate) fn line(&self, bytes: &[u8]) -> Line {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        if bytes.is_empty() {
            return Line::Other;
        }
        if !(bytes.starts_with(b"{") && bytes.ends_with(b"}")) {
            return Line::Broken;
        }
        if !(self.may_matter)(bytes) {
            return Line::Other;
        }
        let Some(fields) = Fields::parse(&String::from_utf8_lossy(bytes)) else { return Line::Broken };
        (self.read)(&fields).unwrap_or(Line::Other)
    }
}

/// Whether a line holds a piece of JSON. Quotes inside strings are escaped, so text does not pass for structure.
pub(crate) fn holds(line: &[u8], json: &str) -> bool {
    memchr::memmem::find(line, json.as_bytes()).is_some()
}

pub(crate) fn time(line: &Fields) -> Option<Timestamp> {
    forge_base::time::parse(&line.text("timestamp")?)
}

pub(crate) fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
