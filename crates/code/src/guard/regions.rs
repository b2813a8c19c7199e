//! Where a file's comments and strings are. A pattern may apply to any language, so this knows only their marks.

use std::ops::Range;

use crate::guard::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Comment,
    Text,
}

/// What opens a region, and what closes it.
type Marks = (&'static str, &'static str, Region);

const SLASHES: Marks = ("//", "\n", Region::Comment);
const BLOCK: Marks = ("/*", "*/", Region::Comment);
const HASH: Marks = ("#", "\n", Region::Comment);
const DASHES: Marks = ("--", "\n", Region::Comment);
const MARKUP: Marks = ("<!--", "-->", Region::Comment);
const DOUBLE: Marks = ("\"", "\"", Region::Text);
const SINGLE: Marks = ("'", "'", Region::Text);
const TICK: Marks = ("`", "`", Region::Text);
const TRIPLE: Marks = ("\"\"\"", "\"\"\"", Region::Text);
/// A single quote also opens a lifetime, so only this character is taken for text.
const QUOTE_CHARACTER: Marks = ("'\"", "'", Region::Text);

fn marks(extension: &str) -> &'static [Marks] {
    match extension {
        "rs" => &[SLASHES, BLOCK, ("r#\"", "\"#", Region::Text), QUOTE_CHARACTER, DOUBLE],
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "go" => &[SLASHES, BLOCK, DOUBLE, SINGLE, TICK],
        "java" | "kt" | "kts" | "scala" | "swift" | "cs" | "dart" | "gradle" | "groovy" | "c" | "h" | "cc" | "cpp"
        | "hpp" | "php" | "proto" | "zig" | "scss" | "less" => &[SLASHES, BLOCK, TRIPLE, DOUBLE, SINGLE],
        "py" | "pyi" => &[HASH, TRIPLE, ("'''", "'''", Region::Text), DOUBLE, SINGLE],
        "rb" | "ex" | "exs" | "pl" | "r" => &[HASH, DOUBLE, SINGLE],
        "sh" | "bash" | "zsh" | "ps1" | "yml" | "yaml" | "toml" | "ini" | "cfg" | "conf" | "env" | "tf" | "txt"
        | "dockerfile" | "makefile" => &[HASH],
        "sql" => &[DASHES, BLOCK],
        "lua" | "hs" => &[DASHES, DOUBLE],
        "css" => &[BLOCK],
        "vue" | "svelte" | "astro" => &[MARKUP, SLASHES, BLOCK],
        "html" | "htm" | "xml" | "svg" => &[MARKUP],
        _ => &[],
    }
}

/// Each with its marks, in order.
pub(crate) fn regions(path: &str, text: &str) -> Vec<(Range<usize>, Region)> {
    let extension = paths::extension(path);
    let bytes = text.as_bytes();
    let marks = marks(&extension);
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        // Neither `https://` nor `a#b` opens a comment.
        let is_inside_word = |open: &str| match (open, at.checked_sub(1).map(|at| bytes[at])) {
            ("//", Some(before)) => before == b':',
            ("#", Some(before)) => !marks.contains(&DOUBLE) && !before.is_ascii_whitespace(),
            _ => false,
        };
        let opened = marks.iter().find(|(open, ..)| bytes[at..].starts_with(open.as_bytes()) && !is_inside_word(open));
        let Some(&(open, close, region)) = opened else {
            at += 1;
            continue;
        };
        // A stray quote, as in a regular expression, then spoils one line at most.
        let ends_with_line = matches!(open, "\"" | "'") && extension != "rs";
        let mut end = at + open.len();
        while end < bytes.len()
            && !bytes[end..].starts_with(close.as_bytes())
            && !(ends_with_line && bytes[end] == b'\n')
        {
            end += if bytes[end] == b'\\' && region == Region::Text { 2 } else { 1 };
        }
        end = (end + close.len()).min(bytes.len());
        found.push((at..end, region));
        at = end;
    }
    found
}
