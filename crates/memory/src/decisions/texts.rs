//! Checking texts, and comparing them by their letters.

use forge_base::budget::clip;

use crate::decisions::error::{Error, Result};

pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The journal keeps the start and the end of a longer text.
const STORED_BYTES: usize = 64 << 10;

/// Whether one text holds the other, whatever their case, spacing and punctuation.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    holds(a, b) || holds(b, a)
}

pub(crate) fn holds(whole: &str, part: &str) -> bool {
    let part = letters(part);
    !part.is_empty() && letters(whole).contains(&part)
}

pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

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
