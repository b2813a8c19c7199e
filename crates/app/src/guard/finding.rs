//! What the guard found, and the record that says so.

use forge_base::budget::line;
use serde::{Deserialize, Serialize};

/// What an agent is told of one tool call.
const MESSAGE_BYTES: usize = 1800;

/// A record as a finding cites it. Every text is one short line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub record_id: String,
    pub kind: String,
    pub statement: String,
    pub reason: Option<String>,
}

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

impl Citation {
    /// `the rejection "No Redis" (rej_…)`, and the reason.
    pub fn phrase(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(", whose reason is \"{reason}\"")).unwrap_or_default();
        format!("the {} \"{}\" ({}){reason}", self.kind, self.statement, self.record_id)
    }
}

impl Finding {
    /// `path:line`, safe to show.
    pub fn place(&self) -> String {
        format!("{}:{}", line(&self.file, 300), self.line)
    }

    /// What follows the thing that does it: `adds …, against …`.
    pub fn predicate(&self) -> String {
        let dispute = self.disputed_by.as_ref().map(|id| format!("; the later record {id} chooses it, and both stand"));
        format!("adds {}, against {}{}", self.evidence, self.record.phrase(), dispute.unwrap_or_default())
    }

    /// The facts about a tool call, for a model and within a budget.
    pub fn message(findings: &[Self]) -> String {
        let (mut message, mut shown) = (String::new(), 0);
        for finding in findings {
            let subject =
                if finding.line == 0 { "This command".to_owned() } else { format!("This edit of {}", finding.place()) };
            let sentence = format!("{subject} {}.\n", finding.predicate());
            if shown > 0 && message.len() + sentence.len() > MESSAGE_BYTES {
                message +=
                    &format!("{} more are left out; `forge check` lists what a change adds.\n", findings.len() - shown);
                break;
            }
            (message, shown) = (message + &sentence, shown + 1);
        }
        format!("Forge's guard:\n{message}A record stands until the user supersedes or retires it.")
    }
}
