//! Text or a regular expression to look for in single lines.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

use crate::guard::regions::{Region, regions};

pub(crate) const MAX_BYTES: usize = 1_000;
const MAX_COMPILED_BYTES: usize = 64 << 10;
/// Looking for each match in a line can take quadratic time, so only the first few count.
const MATCHES_IN_A_LINE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub(crate) source: String,
    /// Every match holds one of these, if there are any. With them, a hook compiles few of its expressions.
    needles: Vec<String>,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

fn expression(source: &str) -> Option<&str> {
    source.strip_prefix('/')?.strip_suffix('/').filter(|inner| !inner.is_empty())
}

fn compile(expression: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(expression).size_limit(MAX_COMPILED_BYTES).build()
}

fn needles(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![str::from_utf8(&literal.0).ok()?.to_owned()]),
        HirKind::Capture(capture) => needles(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => needles(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().filter_map(needles).max_by_key(|all| all.iter().map(String::len).min()),
        HirKind::Alternation(choices) => Some(choices.iter().map(needles).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

impl Pattern {
    /// Whole words or, between slashes, a regular expression.
    pub fn new(source: &str) -> Result<Self, String> {
        if source.len() > MAX_BYTES {
            return Err("it is longer than the limit of 1,000 bytes".to_owned());
        }
        let needles = match expression(source) {
            None => vec![source.to_owned()],
            Some(expression) => {
                compile(expression).map_err(|error| error.to_string())?;
                let parsed = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(expression);
                parsed.ok().as_ref().and_then(needles).unwrap_or_default()
            }
        };
        Ok(Self { source: source.to_owned(), needles, regex: OnceLock::new() })
    }

    /// False only if no line of `text` has it.
    pub(crate) fn may_be_in(&self, text: &str) -> bool {
        self.needles.is_empty() || self.needles.iter().any(|needle| text.contains(needle))
    }

    fn matches(&self, line: &str) -> Vec<Range<usize>> {
        if !self.may_be_in(line) {
            return Vec::new();
        }
        if let Some(expression) = expression(&self.source) {
            let found =
                self.regex.get_or_init(|| compile(expression).ok()).iter().flat_map(|regex| regex.find_iter(line));
            return found.map(|it| it.range()).filter(|it| !it.is_empty()).take(MATCHES_IN_A_LINE).collect();
        }
        // `println!` is not in `eprintln!`.
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let splits_word = |at: usize| line[..at].ends_with(is_word) && line[at..].starts_with(is_word);
        let found = line.match_indices(&self.source).map(|(at, text)| at..at + text.len());
        found.filter(|range| !splits_word(range.start) && !splits_word(range.end)).collect()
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
