//! A record's `forbids` pattern, and where code has it.

use std::cell::LazyCell;
use std::ops::Range;

use regex_lite::Regex;

use crate::guard::regions::{Region, regions};

pub(crate) enum Pattern {
    Literal(String),
    Expression(Regex),
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self, regex_lite::Error> {
        match source.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).filter(|inner| !inner.is_empty()) {
            Some(expression) => Regex::new(expression).map(Self::Expression),
            None => Ok(Self::Literal(source.to_owned())),
        }
    }

    fn matches(&self, line: &str) -> Vec<Range<usize>> {
        match self {
            Self::Expression(regex) => regex.find_iter(line).map(|it| it.range()).filter(|it| !it.is_empty()).collect(),
            Self::Literal(text) => {
                // `println!` is not in `eprintln!`.
                let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
                let splits_word = |at: usize| line[..at].ends_with(is_word) && line[at..].starts_with(is_word);
                let found = line.match_indices(text).map(|(at, _)| at..at + text.len());
                found.filter(|range| !splits_word(range.start) && !splits_word(range.end)).collect()
            }
        }
    }

    pub(crate) fn is_in_line(&self, line: &str) -> bool {
        !self.matches(line).is_empty()
    }

    /// The lines that have it in earnest, and not as something that a comment or a message speaks of.
    pub(crate) fn lines<'a>(&self, path: &str, text: &'a str) -> Vec<(u32, &'a str)> {
        let regions = LazyCell::new(|| regions(path, text));
        let counts = |range: Range<usize>| {
            let around = regions.get(regions.partition_point(|(region, _)| region.end <= range.start));
            match around.filter(|(region, _)| region.start < range.start) {
                None => true,
                Some((_, Region::Comment)) => belongs_in_comment(&text[range]),
                Some((region, Region::Text)) => belongs_in_string(&text[range], &text.as_bytes()[region.clone()]),
            }
        };
        let mut found = Vec::new();
        let mut start = 0;
        for (number, line) in (1..).zip(text.split('\n')) {
            if self.matches(line).into_iter().any(|range| counts(start + range.start..start + range.end)) {
                found.push((number, line.trim()));
            }
            start += line.len() + 1;
        }
        found
    }
}

/// Markers and directives for tools stand nowhere else.
fn belongs_in_comment(matched: &str) -> bool {
    const SIGNS: &str = "todo fixme xxx hack ignore disable noqa nolint nosec nocheck no-cover expect-error nocommit pragma spdx copyright";
    let matched = matched.to_ascii_lowercase().replace(' ', "-");
    !is_call(&matched) && (SIGNS.split(' ').any(|sign| matched.contains(sign)) || matched.starts_with("do-not"))
}

/// A query or an address does; a word of code in a sentence does not.
fn belongs_in_string(matched: &str, string: &[u8]) -> bool {
    let is_plain_word = !matched.contains([' ', '/']) && matched.contains(char::is_lowercase);
    let is_in_sentence = is_plain_word && string.iter().any(u8::is_ascii_whitespace);
    !is_call(matched) && !is_in_sentence
}

fn is_call(matched: &str) -> bool {
    matched.contains(char::is_lowercase) && (matched.contains('(') || matched.ends_with('!'))
}
