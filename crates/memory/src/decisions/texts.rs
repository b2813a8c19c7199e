//! The limits of a turn's text.

use forge_base::budget::clip;

use crate::decisions::error::{Error, Result};

pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The journal keeps the start and the end of a longer text.
const STORED_BYTES: usize = 64 << 10;

/// Refuses a text that is empty, binary or too long.
pub fn check_text(text: &str) -> Result<()> {
    let start = || text.chars().take(4096);
    let garbled =
        start().filter(|c| *c == '\u{fffd}' || c.is_control() && !c.is_whitespace() && *c != '\u{1b}').count();
    match text {
        _ if text.len() > MAX_TURN_BYTES => Err(Error::TooLong { what: "text", limit: "1 MiB" }),
        _ if text.trim().is_empty() => Err(Error::Empty),
        _ if garbled * 20 > start().count() => Err(Error::Binary),
        _ => Ok(()),
    }
}

pub(crate) fn ends(text: &str) -> String {
    if text.len() <= STORED_BYTES {
        return text.to_owned();
    }
    format!("{}\n{}", clip(text, STORED_BYTES / 2), &text[text.ceil_char_boundary(text.len() - STORED_BYTES / 2)..])
}
