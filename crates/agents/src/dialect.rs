//! The terms in which a client's hooks are described: what it sends, and what it takes in answer.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::Fields;
use crate::prompt::Pick;

pub(crate) struct Dialect {
    /// Whether a payload comes from this client.
    pub(crate) recognise: fn(&Fields) -> Certainty,
    /// Its own names for events. Clients run each other's hook files, so any client's name counts for all.
    pub(crate) events: &'static [(&'static str, Moment)],
    /// For a payload that names no event, a field that gives it away and the event's name.
    pub(crate) implied_events: &'static [(&'static str, &'static str)],
    /// Where its payloads have each field, as [`Fields::text`] takes it. These too count for all.
    pub(crate) fields: &'static [(Field, &'static str)],
    /// What the user chose, given the name of a tool and the payload with its result.
    pub(crate) picks: fn(&str, &Fields) -> Vec<Pick>,
    /// When context in an answer reaches the model. At the end of a turn it would make the agent run again.
    pub(crate) context_at: &'static [Moment],
    /// When a notice in an answer reaches the user.
    pub(crate) notices_at: &'static [Moment],
    /// Whether its agent reads files with a tool after which a hook can give it context.
    pub(crate) sees_reads: bool,
    /// The gates that it obeys before a tool. With `Deny`, it also sends its agent back at the end of a turn.
    pub(crate) gates: &'static [Gate],
    pub(crate) render: fn(Reply<'_>) -> Value,
    /// Given the event's name, the gate and the reason.
    pub(crate) render_gate: fn(&str, Gate, &str) -> Value,
    /// Sends the agent back at the end of a turn, given the event's name and the reason.
    pub(crate) render_return: fn(&str, &str) -> Value,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    No,
    /// Unless another client is likelier.
    Possible,
    Likely,
    /// No other client sends this.
    Sure,
}

impl Certainty {
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::No }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Event,
    Conversation,
    Directory,
    Subagent,
    Prompt,
    ToolInput,
    LastMessage,
    /// Each of these helps to tell one event from another of the same conversation.
    Identity,
}

/// The point in a conversation at which a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Moment {
    Start,
    SubagentStart,
    Prompt,
    BeforeTool,
    AfterTool,
    TurnEnd,
    Compaction,
    SessionEnd,
    Other,
}

impl Moment {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// There is no `Allow`: that would skip the user's own permission prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Ask,
    Deny,
}

/// An answer, less what its event cannot carry.
pub(crate) struct Reply<'a> {
    /// The client's name for the event.
    pub(crate) event: &'a str,
    pub(crate) moment: Moment,
    pub(crate) context: Option<&'a str>,
    pub(crate) notice: Option<String>,
}
