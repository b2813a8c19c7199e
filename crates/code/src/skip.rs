//! Why the index or the guard passes over a file.

use std::path::Path;

use forge_base::text;
use serde::Serialize;

pub const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Skip {
    Binary,
    Generated,
    Huge,
    Unparsable,
    Unreadable,
    /// A check is for a language that Forge does not parse. The index never gives this.
    Unsupported,
}

impl Skip {
    /// Those of the index.
    pub const ALL: [Self; 5] = [Self::Binary, Self::Generated, Self::Huge, Self::Unparsable, Self::Unreadable];

    pub fn name(self) -> &'static str {
        ["binary", "generated", "huge", "unparsable", "unreadable", "unsupported"][self as usize]
    }

    /// What follows "the file is".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Huge => "larger than 1 MiB",
            Self::Unsupported => "in a language or format that Forge does not parse",
            _ => self.name(),
        }
    }

    /// Whether a person would have expected the file to be read.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Binary | Self::Generated)
    }

    /// Why a text is not worth parsing.
    pub(crate) fn of(path: &str, text: &str) -> Option<Self> {
        if text.len() as u64 > MAX_FILE_BYTES {
            Some(Self::Huge)
        } else if text[..text.floor_char_boundary(8000)].contains('\0') {
            // As Git tells, but after decoding, so that UTF-16 is text.
            Some(Self::Binary)
        } else {
            forge_syntax::is_generated(path, text).then_some(Self::Generated)
        }
    }
}

/// The text of a regular file, or `None` if there is none.
pub(crate) fn read_text(file: &Path) -> Result<Option<String>, Skip> {
    match file.symlink_metadata().ok().filter(|found| found.is_file()) {
        None => Ok(None),
        Some(found) if found.len() > MAX_FILE_BYTES => Err(Skip::Huge),
        Some(_) => std::fs::read(file).map(|bytes| Some(text::decode_lossy(&bytes))).map_err(|_| Skip::Unreadable),
    }
}
