//! Testing a record's checks before they bind.

use std::path::Path;
use std::time::Duration;

use forge_base::budget::line;
use forge_base::{Problem, frontmatter, json, secrets};
use forge_code::guard::{self as engine, Example, Rule};
use forge_memory::decisions::{Key, MAX_CHECKS, Record};
use forge_store::Project;
use serde::Serialize;
use serde_json::Value;

use super::rules;

const MOST_EXAMPLES: usize = 20;
/// For the checks of one record.
const SURVEY_TIME: Duration = Duration::from_secs(2);

/// Checks with their examples, as they were given. Each is a list or one item, and an item may be a text of YAML.
#[derive(Clone, Debug, Default)]
pub struct NewChecks {
    pub checks: Value,
    pub breaks: Value,
    pub keeps: Value,
}

impl NewChecks {
    pub fn is_empty(&self) -> bool {
        self.checks.is_null() && items(&self.breaks).is_empty() && items(&self.keeps).is_empty()
    }

    /// The checks that can be kept, and why the others cannot. The examples also see the `standing` ones.
    pub(crate) fn test(&self, root: &Path, files: &[String], standing: &[Value]) -> (Vec<Value>, Vec<String>) {
        let given = items(&self.checks);
        if given.len() > MAX_CHECKS || items(&self.breaks).len().max(items(&self.keeps).len()) > MOST_EXAMPLES {
            return (
                Vec::new(),
                vec![format!(
                    "the checks are left out: the limit is {MAX_CHECKS} checks, and {MOST_EXAMPLES} each of `breaks` and `keeps`"
                )],
            );
        }
        let mut rules = Vec::new();
        let mut faults = Vec::new();
        for (at, check) in given.iter().enumerate() {
            match read(check, root, files) {
                Ok(rule) => rules.push(rule),
                Err(cause) => faults.push(format!("check {} is left out: {cause}", at + 1)),
            }
        }
        let checks: Vec<Value> = rules.iter().filter_map(Rule::check).map(engine::Check::to_json).collect();
        if checks.is_empty() {
            if self.checks.is_null() {
                faults.push("`breaks` and `keeps` test `checks`, and there are none".to_owned());
            }
            return (checks, faults);
        }
        rules.extend(standing.iter().filter_map(|check| rules::of_check(check, files).ok()));
        let examples = items(&self.breaks)
            .into_iter()
            .map(|it| (it, true))
            .chain(items(&self.keeps).into_iter().map(|it| (it, false)));
        for (example, should_break) in examples {
            let fault = match Example::read(&example) {
                Ok(example) if example.passes(&rules, root, should_break) => continue,
                Ok(example) if should_break && example.is_beyond(&rules) => {
                    format!("{} is in a language that `code` and `import` do not parse; use `text`", example.describe())
                }
                Ok(example) if should_break => format!("they miss {}, of `breaks`", example.describe()),
                Ok(example) => format!("they flag {}, of `keeps`", example.describe()),
                Err(cause) => cause,
            };
            faults.push(format!("the checks are left out: {fault}"));
            return (Vec::new(), faults);
        }
        (checks, faults)
    }

    /// All of them, or an error.
    pub(crate) fn require(&self, root: &Path, files: &[String]) -> Result<Vec<Value>, Problem> {
        match self.test(root, files, &[]) {
            (checks, faults) if faults.is_empty() => Ok(checks),
            (_, faults) => {
                let problem =
                    Problem::new(faults.join("; ").replace(" is left out", "").replace(" are left out", " fail"));
                Err(problem.with_hint("nothing was changed; `forge add --help` describes checks"))
            }
        }
    }
}

/// A text that starts as an object or a list is read as one.
fn items(given: &Value) -> Vec<Value> {
    let parsed = |value: &Value| {
        let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
        text.and_then(|text| frontmatter::parse(text).ok()).unwrap_or_else(|| value.clone())
    };
    match parsed(given) {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(parsed).collect(),
        single => vec![single],
    }
}

fn read(given: &Value, root: &Path, files: &[String]) -> Result<Rule, String> {
    let check = match given {
        Value::String(text) => frontmatter::parse(text).map_err(|_| {
            format!(
                "`{}` is not valid YAML; put a value in quotes if it starts with `*` or holds a comma or a colon",
                line(text, 80)
            )
        })?,
        other => other.clone(),
    };
    // Git must get no path of this machine.
    let inside = format!("{}/", root.display());
    let portable = json::rewrite_strings(&check.to_string(), &|_, text| {
        text.strip_prefix(&inside).map(|path| format!("./{path}"))
    });
    let check = portable.and_then(|text| json::parse(&text)).unwrap_or(check);
    if json::rewrite_strings(&check.to_string(), &|_, text| secrets::redact(text)).is_some() {
        return Err(
            "it seems to hold a secret, and Forge stores none; match the secret's form with an expression".to_owned()
        );
    }
    rules::of_check(&check, files)
}

/// What each of a record's checks rules out, and how often the project has that already.
pub fn survey(project: &Project, record: &Record) -> Vec<String> {
    let files = rules::files(record);
    let rules: Vec<Rule> =
        record.values(Key::Checks).iter().filter_map(|check| rules::of_check(check, &files).ok()).collect();
    engine::survey(project, &rules, SURVEY_TIME)
        .unwrap_or_else(|problem| vec![format!("the project's files could not be searched: {problem}")])
}

/// What one of a record's checks rules out, or why it is not applied.
pub fn in_words(record: &Record, check: &Value) -> Result<String, String> {
    rules::of_check(check, &rules::files(record)).map(|rule| rule.describe())
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tried {
    /// In words, the checks that it breaks.
    pub broken: Vec<String>,
    /// Some check could not parse it.
    pub is_unchecked: bool,
}

/// Holds a command or a file's text against checks that need not be saved yet. Nothing is run.
pub fn try_example(root: &Path, checks: &[String], files: &[String], example: &Value) -> Result<Tried, Problem> {
    let example = Example::read(example).map_err(Problem::new)?;
    let rule = |(at, check): (usize, &String)| {
        read(&check.as_str().into(), root, files).map_err(|cause| Problem::new(format!("check {}: {cause}", at + 1)))
    };
    let rules = checks.iter().take(MAX_CHECKS).enumerate().map(rule).collect::<Result<Vec<_>, _>>()?;
    let broken = rules.iter().filter(|rule| example.passes(std::slice::from_ref(rule), root, true));
    Ok(Tried { broken: broken.map(Rule::describe).collect(), is_unchecked: example.is_beyond(&rules) })
}
