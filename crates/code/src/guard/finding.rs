//! What the guard found, and the record that says so.

use forge_base::budget::line;
use serde::Serialize;

use crate::guard::rule::Citation;

/// What an agent is told of one tool call.
const MESSAGE_BYTES: usize = 1800;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub record: Citation,
    /// Relative to the project.
    pub file: String,
    /// From 1; 0 for an install command.
    pub line: u32,
    /// What is added, as a phrase.
    pub evidence: String,
    /// The id of a later record that chooses the same technology, without superseding this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disputed_by: Option<String>,
}

impl Finding {
    /// `path:line`, safe to show.
    pub fn location(&self) -> String {
        format!("{}:{}", line(&self.file, 300), self.line)
    }

    /// What follows the thing that does it: `adds …, against …`.
    pub fn predicate(&self) -> String {
        let Citation { record_id, kind, statement, reason } = &self.record;
        let mut text = format!("adds {}, against the {kind} \"{statement}\" ({record_id})", self.evidence);
        if let Some(reason) = reason {
            text += &format!(", whose reason is \"{reason}\"");
        }
        if let Some(id) = &self.disputed_by {
            text += &format!("; the later record {id} chooses it, and both stand");
        }
        text
    }

    /// The facts about a tool call, for a model and within a budget.
    pub fn message(findings: &[Self]) -> String {
        let mut message = String::new();
        for (shown, finding) in findings.iter().enumerate() {
            let subject = if finding.line == 0 {
                "This command".to_owned()
            } else {
                format!("This edit of {}", finding.location())
            };
            let sentence = format!("{subject} {}.\n", finding.predicate());
            if shown > 0 && message.len() + sentence.len() > MESSAGE_BYTES {
                message +=
                    &format!("{} more are left out; `forge check` lists what a change adds.\n", findings.len() - shown);
                break;
            }
            message += &sentence;
        }
        format!("Forge's guard:\n{message}A record stands until the user supersedes or retires it.")
    }
}
