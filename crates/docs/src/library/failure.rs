//! A tool's errors, with the codes and fields that OKFy's callers expect.

use forge_base::budget::line;
use forge_base::{Hint, Problem};
use serde_json::{Map, Value, json};

use super::{Source, object};

/// An error repeats what was asked for, which can be of any length.
const QUOTED_BYTES: usize = 200;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .problem.message)]
pub struct ToolError {
    code: &'static str,
    problem: Problem,
    fields: Box<Map<String, Value>>,
}

impl ToolError {
    fn new(code: &'static str, problem: Problem, fields: Value) -> Self {
        Self { code, problem, fields: Box::new(object(fields)) }
    }

    pub fn to_json(&self) -> Value {
        let mut error = object(json!({"code": self.code, "message": self.problem.message, "hint": self.problem.hint}));
        error.extend(*self.fields.clone());
        json!({"error": error})
    }

    /// `issues` holds the name of each argument at fault, and what is wrong with it.
    pub fn invalid_arguments(issues: &[(&str, String)]) -> Self {
        let message = issues.iter().map(|(_, message)| message.as_str()).collect::<Vec<_>>().join("; ");
        let issue =
            |(name, message): &(&str, String)| json!({"code": "invalid_value", "path": [name], "message": message});
        Self::new(
            "invalid_arguments",
            Problem::new(message),
            json!({"issues": issues.iter().map(issue).collect::<Value>()}),
        )
    }

    pub fn unknown_tool(name: &str, known: &[&str]) -> Self {
        let problem = Problem::new(format!("there is no tool `{}`", line(name, QUOTED_BYTES)));
        Self::new("unknown_tool", problem.with_hint(format!("the tools are {}", known.join(", "))), json!({}))
    }

    pub(super) fn unknown_source(name: &str, is_registered: bool, sources: &[Source]) -> Self {
        let name = line(name, QUOTED_BYTES);
        let served: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
        let hint = format!("the sources are {}", served.join(", "));
        if is_registered {
            let problem =
                Problem::new(format!("the source `{name}` is registered, but not served here")).with_hint(hint);
            return Self::new("source_not_in_workspace", problem, json!({"source": name, "workspaceSources": served}));
        }
        let problem = Problem::new(format!("there is no source `{name}`")).with_hint(hint);
        Self::new("unknown_source", problem, json!({"source": name}))
    }

    pub(super) fn unknown_concept(id: &str, source: Option<&str>, close: &[String]) -> Self {
        let hint = match close {
            [] => "search_concepts gives ids".to_owned(),
            close => format!("the closest are `{}`", close.join("`, `")),
        };
        let id = line(id, QUOTED_BYTES);
        let source = source.map(|name| line(name, QUOTED_BYTES));
        Self::new(
            "unknown_concept",
            Problem::new(format!("there is no concept `{id}`")).with_hint(hint),
            json!({"id": id, "source": source}),
        )
    }

    pub(super) fn unknown_section(id: &str, section: &str, outline: Vec<Value>) -> Self {
        let section = line(section, QUOTED_BYTES);
        let problem = Problem::new(format!("`{id}` has no section `{section}`"))
            .with_hint("give a `section` of the outline, or none");
        Self::new("unknown_section", problem, json!({"id": id, "section": section, "outline": outline}))
    }

    pub(super) fn ambiguous_concept(id: &str, candidates: Vec<Value>) -> Self {
        let problem =
            Problem::new(format!("several sources have `{id}`")).with_hint("give a candidate's `ref` as the id");
        Self::new("ambiguous_concept", problem, json!({"id": id, "candidates": candidates}))
    }

    pub(super) fn unavailable(failures: &[(Source, Problem)]) -> Self {
        let describe = |(source, error): &(Source, Problem)| {
            let error = source.freshness(Some(error)).last_refresh_error;
            json!({"sourceName": source.name, "seedUrl": source.origin().seed_url, "lastRefreshError": error})
        };
        let (problem, fields) = match failures {
            [] => (
                Problem::new("no docs are attached").with_hint("`forge docs attach FOLDER` attaches some"),
                json!({"sources": []}),
            ),
            [one @ (Source { name, website: Some(_), folder }, _)] if !folder.exists() => (
                Problem::new(format!("the source `{name}` has no bundle yet"))
                    .with_hint(format!("`forge docs update {name}` fetches it")),
                describe(one),
            ),
            [one] => (one.1.clone(), describe(one)),
            all => {
                (Problem::new("no source can be read"), json!({"sources": all.iter().map(describe).collect::<Value>()}))
            }
        };
        Self::new("bundle_unavailable", problem, fields)
    }
}

impl From<Problem> for ToolError {
    fn from(problem: Problem) -> Self {
        Self::new("tool_error", problem, json!({}))
    }
}

impl Hint for ToolError {
    fn hint(&self) -> Option<String> {
        self.problem.hint.clone()
    }
}
