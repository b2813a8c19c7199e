//! The format's rules for one file. Those that span files are in `survey`.

use forge_base::files::Fault;
use forge_base::{frontmatter, time};
use serde_json::Value;

use crate::okf::fields::{self, Fields};
use crate::okf::gaps;
use crate::okf::issue::{Code, Issue};
use crate::okf::lifecycle::{actor, as_list};
use crate::okf::markdown::Scan;
use crate::okf::paths;

type Rule = (&'static str, &'static str, fn(&Value) -> bool);

/// Each optional key, what it must be, and the test of that.
const SHAPES: &[Rule] = &[
    ("title", "a string", Value::is_string),
    ("description", "a string", Value::is_string),
    ("resource", "a string", Value::is_string),
    ("timestamp", "a string", Value::is_string),
    ("tags", "a list of strings", |value| value.as_array().is_some_and(|tags| tags.iter().all(Value::is_string))),
    ("generated", "a mapping with `by`", |value| actor(value).is_some()),
    ("verified", "a list of mappings with `by`", |value| as_list(value).iter().all(|entry| actor(entry).is_some())),
    ("sources", "a list of mappings with `resource`", |value| {
        as_list(value).iter().all(|entry| entry["resource"].is_string())
    }),
    ("status", "a string", Value::is_string),
    ("stale_after", "an ISO 8601 time", |value| value.as_str().and_then(time::parse).is_some()),
];

/// A concept's fields and body. One with errors is still read as far as it can be.
pub(crate) fn read_concept<'a>(path: &str, text: &'a str, issues: &mut Vec<Issue>) -> (Fields, &'a str) {
    let (code, message) = match read_frontmatter(text) {
        Ok(Some((fields, body))) => {
            check_fields(path, &fields, issues);
            return (fields, body);
        }
        Ok(None) => (Code::MissingFrontmatter, "a concept must start with `---` and frontmatter".to_owned()),
        Err(fault) => (Code::MalformedFrontmatter, fault.to_string()),
    };
    issues.push(Issue::error(code, path, message));
    (Fields::new(), text)
}

fn read_frontmatter(text: &str) -> Result<Option<(Fields, &str)>, Fault> {
    let Some((yaml, body)) = frontmatter::split(text)? else { return Ok(None) };
    match frontmatter::parse(yaml)? {
        Value::Object(fields) => Ok(Some((fields, body))),
        _ => Ok(Some((Fields::new(), body))),
    }
}

fn check_fields(path: &str, fields: &Fields, issues: &mut Vec<Issue>) {
    if fields::text(fields, "type").is_none() {
        issues.push(Issue::error(Code::MissingType, path, "`type` must be a string that is not blank"));
    }
    for (key, shape, fits) in SHAPES {
        if fields.get(*key).is_some_and(|value| !value.is_null() && !fits(value)) {
            issues.push(Issue::warning(Code::BadFieldShape, path, format!("`{key}` should be {shape}")));
        }
    }
}

/// Checks an `index.md` or a `log.md`.
pub(crate) fn check_reserved(path: &str, text: &str, issues: &mut Vec<Issue>) {
    let (has_frontmatter, body) = match frontmatter::split(text) {
        Ok(None) => (false, text),
        Err(_) => (true, text.split_once('\n').map_or("", |(_, rest)| rest)),
        Ok(Some((_, body))) => (true, body),
    };
    let is_log = paths::is_named(path, paths::LOG);
    if has_frontmatter {
        issues.extend(match (is_log, path.contains('/')) {
            (true, _) => Some(Issue::warning(Code::ReservedLogFrontmatter, path, "a log needs no frontmatter")),
            (false, true) => {
                Some(Issue::error(Code::ReservedIndexFrontmatter, path, "a folder's index must have no frontmatter"))
            }
            (false, false) => check_version(path, text),
        });
    }
    let is_broken = issues.last().is_some_and(|issue| issue.code == Code::MalformedFrontmatter);
    let scan = Scan::of(body.trim_start());
    if !is_broken && scan.headings.first().is_none_or(|heading| heading.start > 0 || is_log && heading.level > 1) {
        let code = if is_log { Code::InvalidLogStructure } else { Code::InvalidIndexStructure };
        issues.push(Issue::error(
            code,
            path,
            if is_log { "the first line must be a `# ` heading" } else { "the first line must be a heading" },
        ));
    }
    if path == paths::INDEX {
        issues.extend(gaps::issues(body));
    }
    if is_log {
        for heading in scan.headings {
            if heading.level == 2 && !starts_with_date(&heading.text) {
                let message = format!("`## {}` must start with YYYY-MM-DD", heading.text);
                issues.push(Issue::error(Code::InvalidLogDate, path, message));
            }
        }
    }
}

/// The root's index may declare the format's version, and nothing else.
fn check_version(path: &str, text: &str) -> Option<Issue> {
    let fields = match read_frontmatter(text) {
        Ok(read) => read?.0,
        Err(fault) => return Some(Issue::error(Code::MalformedFrontmatter, path, fault.to_string())),
    };
    match fields.get("okf_version").filter(|_| fields.len() == 1) {
        Some(Value::String(_)) => None,
        Some(_) => Some(Issue::warning(Code::BadFieldShape, path, "`okf_version` should be a quoted string")),
        None => {
            Some(Issue::error(Code::ReservedIndexFrontmatter, path, "the root's index may hold only `okf_version`"))
        }
    }
}

fn starts_with_date(text: &str) -> bool {
    let fits = |(byte, pattern): (u8, u8)| if pattern == b'-' { byte == b'-' } else { byte.is_ascii_digit() };
    text.len() >= 10 && text.bytes().zip(*b"YYYY-MM-DD").all(fits)
}
