//! Writes Markdown. Nothing here knows about HTML.

mod document;
mod escape;
mod inline;

pub(crate) use document::Document;
pub(crate) use escape::Place;
pub(crate) use inline::{Inline, Style, is_invisible};

/// A code block that nothing in `code` can close.
pub fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(longest_backticks(code).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_matches('\n'))
}

fn longest_backticks(code: &str) -> usize {
    if code.contains('`') { code.split(|c| c != '`').map(str::len).max().unwrap_or(0) } else { 0 }
}
