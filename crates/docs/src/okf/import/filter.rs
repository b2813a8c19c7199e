//! `--include` and `--exclude`.

use globset::{GlobBuilder, GlobMatcher};
use regex_lite::Regex;

enum Pattern {
    Glob(GlobMatcher),
    Regex(Regex),
    Invalid(String),
}

impl Pattern {
    fn new(text: &str) -> Self {
        let pattern = match text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(regex) => Regex::new(regex).map(Self::Regex).map_err(|error| error.to_string()),
            None => {
                (GlobBuilder::new(text.trim_start_matches("./")).literal_separator(true).empty_alternates(true).build())
                    .map(|glob| Self::Glob(glob.compile_matcher()))
                    .map_err(|error| error.kind().to_string())
            }
        };
        pattern.unwrap_or_else(|reason| Self::Invalid(format!("the pattern `{text}` matches nothing: {reason}")))
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.is_match(text),
            Self::Regex(regex) => regex.is_match(text),
            Self::Invalid(_) => false,
        }
    }
}

/// Globs, or regular expressions between slashes. Exclusion wins.
#[derive(Default)]
pub struct Filter {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Filter {
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let compile = |patterns: &[String]| patterns.iter().map(|text| Pattern::new(text)).collect();
        Self { include: compile(include), exclude: compile(exclude) }
    }

    pub fn accepts(&self, text: &str) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(text));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// What is wrong with each pattern that cannot be read.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        let patterns = self.include.iter().chain(&self.exclude);
        patterns.filter_map(|pattern| if let Pattern::Invalid(fault) = pattern { Some(fault.as_str()) } else { None })
    }
}
