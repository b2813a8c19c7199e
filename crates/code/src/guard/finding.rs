//! What the guard found, and the record that says so.

use forge_base::budget::line;
use serde::Serialize;

use crate::guard::rule::{Citation, Rule};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub record: Citation,
    /// Relative to the project. Empty for a command that names none.
    pub file: String,
    /// From 1; 0 for a command.
    pub line: u32,
    /// What the file or command does, as in `adds`.
    pub action: &'static str,
    /// The object of that verb.
    pub evidence: String,
    /// The id of a later record that chooses the same technology, without superseding this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disputed_by: Option<String>,
    /// See [`Rule::binds`].
    #[serde(skip)]
    pub binds: bool,
}

impl Finding {
    pub(crate) fn new(rule: &Rule, file: &str, line: u32, action: &'static str, evidence: String) -> Self {
        Self {
            record: rule.record.clone(),
            file: file.to_owned(),
            line,
            action,
            evidence,
            disputed_by: None,
            binds: rule.binds,
        }
    }

    /// `path:line`, safe to show.
    pub fn location(&self) -> String {
        format!("{}:{}", line(&self.file, 300), self.line)
    }

    /// What follows the thing that does it: `adds …, against …`.
    pub fn predicate(&self) -> String {
        let Citation { record_id, kind, statement, reason, .. } = &self.record;
        let mut text = format!("{} {}, against the {kind} \"{statement}\" ({record_id})", self.action, self.evidence);
        if let Some(reason) = reason {
            text += &format!(", whose reason is \"{reason}\"");
        }
        if let Some(gone) = &self.record.stale {
            text += &format!("; it may be out of date, as {gone}");
        }
        if let Some(id) = &self.disputed_by {
            text += &format!("; the later record {id} chooses it, and both stand");
        }
        text
    }
}

/// The user's text in a finding.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", line(&forge_base::secrets::redacted(&text[..text.floor_char_boundary(2_000)]), 160))
}
