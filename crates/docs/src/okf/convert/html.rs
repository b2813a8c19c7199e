//! The main content of an HTML file as Markdown.

use encoding_rs::{Encoding, UTF_8};
use forge_html::Page;

/// The legacy encoding that the file names for itself.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    forge_html::declared_encoding(bytes).filter(|encoding| *encoding != UTF_8)
}

/// A file past a limit is refused whole: its owner can mend it, and would not notice a missing end.
pub(super) fn convert(html: &str) -> Result<Page, String> {
    let page = forge_html::convert(html, None);
    page.cut_off.map_or(Ok(page), |limit| Err(limit.to_string()))
}
