//! The path that a source file gets in the bundle. ASCII names give the ids that OKFy gives.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::okf::paths;

/// File systems allow 255, and a collision adds a number.
const MAX_SEGMENT_BYTES: usize = 200;

/// Sorts as a locale would: case matters last, and signs come before digits and letters.
pub(super) fn order(path: &str) -> (Vec<(u8, char)>, Reverse<String>) {
    let rank = |c: char| " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$".find(c).map_or(u8::MAX, |at| at as u8);
    (path.to_lowercase().nfd().map(|c| (rank(c), c)).collect(), Reverse(path.to_owned()))
}

/// A distinct path for each source. Where two would collide, the later one gets a number.
pub(super) fn assign<'a>(sources: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut numbers = HashMap::new();
    let assign = |source| {
        let id = id_of(source);
        let mut path = format!("{id}.md");
        while !taken.insert(path.clone()) {
            let number = numbers.entry(id.clone()).or_insert(1);
            *number += 1;
            path = format!("{id}-{number}.md");
        }
        path
    };
    sources.map(assign).collect()
}

fn id_of(source: &str) -> String {
    let (folder, name) = paths::split(source);
    let mut parts: Vec<String> = folder.split('/').filter(|part| !part.is_empty()).map(folder_name).collect();
    parts.push(match cut(paths::without_extension(&slug(name))) {
        "" | "index" if parts.is_empty() => "home".to_owned(),
        "" | "index" => "overview".to_owned(),
        "log" => "change-log".to_owned(),
        stem => stem.to_owned(),
    });
    parts.join("/")
}

fn folder_name(name: &str) -> String {
    match cut(&slug(name)) {
        "" => "index".to_owned(),
        // A folder must not take the name of a file, or one that readers skip.
        "node_modules" => "node-modules".to_owned(),
        name => name.strip_suffix(".md").map_or(name.to_owned(), |stem| format!("{stem}-md")),
    }
}

/// Without a leading dot, which would hide it or climb out.
fn cut(name: &str) -> &str {
    let name = name.trim_start_matches('.');
    &name[..name.floor_char_boundary(MAX_SEGMENT_BYTES)]
}

fn slug(segment: &str) -> String {
    let is_kept =
        |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '~') || is_combining_mark(c) && c != '\u{fe0f}';
    let text: String = paths::percent_decoded(segment).nfkc().flat_map(char::to_lowercase).nfc().collect();
    text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_gets_a_safe_path_of_its_own() {
        let (sources, expected): (Vec<&str>, Vec<&str>) = [
            ("Q&A (x).md", "q-a-x-.md"),
            ("Cafe\u{301}/安装.MDX", "café/安装.md"),
            ("a/index.html", "a/overview.md"),
            ("Home.md", "home.md"),
            ("index.md", "home-2.md"),
            ("🎉.md", "home-3.md"),
            ("home 2.txt", "home-2-2.md"),
            ("%2e%2e/%2e%2e%2fx.md", "index/-x.md"),
            ("home.md/LOG.md", "home-md/change-log.md"),
        ]
        .into_iter()
        .unzip();
        assert_eq!(assign(sources.into_iter()), expected);
    }
}
