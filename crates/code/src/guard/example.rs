//! The examples that test a check before it binds.

use std::path::Path;

use forge_base::paths::relative;
use forge_syntax::shell::Shell;
use serde::Deserialize;
use serde_json::Value;

use crate::guard::comparison::{Change, Comparison, Fate};
use crate::guard::due::Due;
use crate::guard::finding::quoted;
use crate::guard::rule::Rule;
use crate::guard::tool::{Files, Place, ToolCall};

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Example {
    Command { command: String },
    File { path: String, content: Option<String>, before: Option<String> },
}

impl Example {
    /// A bare text is a command.
    pub fn read(given: &Value) -> Result<Self, String> {
        match given {
            Value::String(command) => Ok(Self::Command { command: command.clone() }),
            _ => Self::deserialize(given).map_err(|_| "an example is {command} or {path, content, before?}".to_owned()),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Command { command } => quoted(command),
            Self::File { path, content: Some(content), .. } if !content.is_empty() => {
                format!("{} with {}", quoted(path), quoted(content))
            }
            Self::File { path, .. } => quoted(path),
        }
    }

    /// Whether a rule would have to parse it, and cannot.
    pub fn is_beyond(&self, rules: &[Rule]) -> bool {
        matches!(self, Self::File { path, content: Some(text), .. } if rules.iter().any(|rule| rule.is_in_doubt(path, text)))
    }

    /// Whether the rules treat it as wanted. Where it leaves open whether a file exists, either will do.
    pub fn passes(&self, rules: &[Rule], root: &Path, should_break: bool) -> bool {
        match self {
            Self::Command { command } => {
                let call = ToolCall::of_script(Shell::Posix, command, Place { root, directory: root, home: None });
                let is_early = !Due::all(rules).follow(rules, &call, root).is_empty();
                let breaks =
                    |exist| is_early || !call.check_files(rules, root, Files::Assumed { exist }).findings.is_empty();
                breaks(true) == should_break || breaks(false) == should_break
            }
            Self::File { path, content, before } => {
                let Some(path) = relative(path, root) else { return !should_break };
                // An edit is no fault in itself, but it is how an example shows a `run` check's files.
                let makes_due = should_break && rules.iter().any(|rule| rule.is_due_after(&path));
                let passes = |before: Option<&str>| {
                    breaks(rules, root, &path, before, content.as_deref().unwrap_or_default()) == should_break
                };
                makes_due
                    || passes(before.as_deref())
                    || before.is_none() && root.join(&path).exists() && passes(Some(""))
            }
        }
    }
}

fn breaks(rules: &[Rule], root: &Path, path: &str, before: Option<&str>, after: &str) -> bool {
    let mut comparison = Comparison::new(rules, root);
    comparison.written(path);
    comparison.fate(path, if before.is_some() { Fate::Changed } else { Fate::Created { renamed_from: None } });
    let [before, after] = [before, Some(after)].map(|text| text.map(|text| text.replace("\r\n", "\n")));
    comparison.file(Change { path: path.to_owned(), before, after, renamed_to: None });
    !comparison.finish().findings.is_empty()
}
