//! Paths inside a bundle or a source, which always have `/` between their parts.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

pub(crate) const INDEX: &str = "index.md";
pub(crate) const LOG: &str = "log.md";

/// The folder, which is empty at the root, and the name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The extension in lower case, or nothing.
pub(crate) fn extension(path: &str) -> String {
    split(path).1.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

pub(crate) fn is_markdown(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "mdx" | "markdown")
}

pub(crate) fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(stem, _)| stem)
}

pub(crate) fn is_named(path: &str, name: &str) -> bool {
    split(path).1.eq_ignore_ascii_case(name)
}

pub(crate) fn is_reserved(path: &str) -> bool {
    is_named(path, INDEX) || is_named(path, LOG)
}

/// In NFC: macOS stores accents apart from their letters, and people type them together.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

pub(crate) fn percent_decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}

/// `target` as seen from `folder`, or from the root if it starts with `/`. `None` if it climbs out.
pub(crate) fn join(folder: &str, target: &str) -> Option<String> {
    let base = if target.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in base.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The link from one file to another, starting with `./` or `../`.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let from: Vec<&str> = split(from).0.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<&str> = to.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    let up = if shared == from.len() { "./".to_owned() } else { "../".repeat(from.len() - shared) };
    up + &to[shared..].join("/")
}

/// Whether a link has a scheme or a host.
pub(crate) fn is_external(target: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '.' | '-'))
    };
    target.starts_with("//") || target.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// The path that a link names, without its query and fragment. `None` for another site or for the same page.
pub(crate) fn of_link(target: &str) -> Option<&str> {
    target.split(['#', '?']).next().filter(|path| !path.is_empty() && !is_external(target))
}
