//! The fields that a source does not give. A type or a tag is guessed only from a page's path and title.

use std::collections::HashSet;

use forge_base::budget;
use forge_language::terms;

use crate::okf::markdown::{BlockKind, Scan, obsidian};
use crate::okf::paths;

const DESCRIPTION_CHARS: usize = 180;
const INFERRED_TAGS: usize = 6;
const KINDS: &[(&str, &[&str])] = &[
    ("README", &["readme"]),
    ("API Reference", &["api", "apis", "reference", "ref", "endpoint", "endpoints"]),
    (
        "Guide",
        &[
            "quickstart",
            "guide",
            "guides",
            "tutorial",
            "tutorials",
            "howto",
            "how to",
            "walkthrough",
            "get started",
            "getting started",
        ],
    ),
    ("Documentation Page", &["doc", "docs"]),
];

pub(crate) fn title_from_name(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut chars = word.chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect::<String>()
    };
    let words: Vec<String> = name.split(['-', '_', ' ']).filter(|word| !word.is_empty()).map(capitalised).collect();
    if words.is_empty() { "Untitled".to_owned() } else { paths::composed(&words.join(" ")) }
}

/// A file's name without its extension or, for a folder's own page, the folder's.
pub(super) fn name(source: &str) -> &str {
    let (folder, file) = paths::split(source);
    let stem = paths::without_extension(file);
    if ["index", "_index"].contains(&stem) && !folder.is_empty() { paths::split(folder).1 } else { stem }
}

pub(super) fn kind(title: &str, source: &str) -> &'static str {
    let text = format!("{title} {source}").to_lowercase().replace(['-', '_'], " ");
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let has = |word: &&str| {
        let is_whole = |at: usize| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter);
        text.match_indices(word).any(|(at, _)| is_whole(at))
    };
    KINDS.iter().find(|(_, words)| words.iter().any(has)).map_or("Concept", |(kind, _)| kind)
}

/// The opening prose, cut at a word. A text file is all one code block, which then counts as prose.
pub(super) fn description(scan: &Scan, title: &str, is_text_file: bool) -> String {
    let wanted = if is_text_file { BlockKind::Code } else { BlockKind::Prose };
    let mut text = String::new();
    for block in scan.blocks.iter().filter(|block| block.kind == wanted) {
        let prose = obsidian::as_text(without_marker(first_chars(&block.text, 8 * DESCRIPTION_CHARS)));
        text = budget::line(&format!("{text} {prose}"), usize::MAX);
        if text.chars().count() > DESCRIPTION_CHARS {
            break;
        }
    }
    let text = if text.is_empty() { title } else { &text };
    budget::clip(text, first_chars(text, DESCRIPTION_CHARS).len()).into_owned()
}

/// Drops the `[!note]` or `:::note` that opens a callout.
fn without_marker(text: &str) -> &str {
    match text.strip_prefix(":::") {
        Some(rest) => rest.trim_start_matches(|c: char| c == ':' || c.is_ascii_alphabetic()).trim_end_matches(':'),
        None => text.strip_prefix("[!").and_then(|rest| rest.split_once(']')).map_or(text, |(_, rest)| rest),
    }
}

/// The tags that the author wrote, then a few words of the path and the title.
pub(super) fn tags(written: impl Iterator<Item = String>, source: &str, title: &str) -> Vec<String> {
    let text = format!("{} {title}", paths::without_extension(source));
    let is_telling = |word: &String| {
        word.is_ascii()
            && (3..=24).contains(&word.len())
            && !terms::is_stop_word(word)
            && !["using", "html", "markdown", "index", "docs", "page", "guide"].contains(&word.as_str())
    };
    let words = paths::composed(&text).split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect::<Vec<_>>();
    let inferred = distinct(words.into_iter().filter(is_telling)).take(INFERRED_TAGS);
    let written = written.map(|tag| paths::composed(tag.trim_start_matches('#')).to_lowercase());
    distinct(written.filter(|tag| !tag.is_empty()).chain(inferred)).collect()
}

fn distinct(words: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    words.filter(move |word| seen.insert(word.clone()))
}

fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
