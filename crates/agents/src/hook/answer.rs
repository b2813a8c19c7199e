//! Answering a hook with only the keys that its client documents for that event.

use forge_base::budget;
use serde_json::{Value, json};

use super::event::{Event, Moment};
use crate::Client;

/// Over a client's own cap, the model would get a preview and a file path instead.
pub const MAX_CONTEXT_BYTES: usize = 9000;
const MAX_NOTICE_BYTES: usize = 9000;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// For the model.
    pub context: Option<String>,
    /// Lines for the user.
    pub notices: Vec<String>,
    /// Holds a tool back, with the context as the reason.
    pub gate: Option<Gate>,
}

/// There is no `Allow`: that would skip the user's own permission prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Ask,
    Deny,
}

impl Event {
    /// Whether context in the answer reaches the model. At the end of a turn it would make the agent run again.
    pub fn carries_context(&self) -> bool {
        use Client::{ClaudeCode, Codex, Cursor, Gemini, VsCode};
        match self.moment() {
            Moment::Start | Moment::AfterTool => matches!(self.client, ClaudeCode | Codex | Cursor | Gemini | VsCode),
            Moment::Prompt => matches!(self.client, ClaudeCode | Codex | Gemini),
            Moment::BeforeTool | Moment::SubagentStart => matches!(self.client, ClaudeCode | Codex | VsCode),
            Moment::TurnEnd | Moment::Compaction | Moment::SessionEnd | Moment::Other => false,
        }
    }

    /// Whether this client takes context after a tool, but not with a prompt.
    pub fn defers_prompt_context(&self) -> bool {
        matches!(self.client, Client::Cursor | Client::VsCode)
    }

    /// Whether this client takes context after a tool, but not before it.
    pub fn defers_tool_context(&self) -> bool {
        matches!(self.client, Client::Cursor | Client::Gemini)
    }

    /// Whether the client obeys this gate here. Windsurf stops a tool only for an exit code, which a hook never gives.
    pub fn carries(&self, gate: Gate) -> bool {
        use Client::{ClaudeCode, Codex, Cursor, Gemini, VsCode};
        self.moment() == Moment::BeforeTool
            && matches!((self.client, gate), (ClaudeCode | VsCode, _) | (Codex | Cursor | Gemini, Gate::Deny))
    }

    /// Whether a notice in the answer reaches the user.
    pub fn carries_notice(&self) -> bool {
        match (self.client, self.moment()) {
            (_, Moment::SessionEnd | Moment::Other) | (Client::Windsurf, _) => false,
            (Client::Cursor, moment) => moment == Moment::Compaction,
            _ => true,
        }
    }

    /// The object to print, less what this event cannot carry. It never allows a tool.
    pub fn render(&self, answer: &Answer) -> Value {
        if let Some((gate, reason)) = answer.gate.filter(|gate| self.carries(*gate)).zip(not_blank(&answer.context)) {
            return self.render_gate(gate, &budget::clip(reason, MAX_CONTEXT_BYTES));
        }
        let is_cursor = self.client == Client::Cursor;
        let mut output = json!({});
        if is_cursor && self.moment() == Moment::Prompt {
            output["continue"] = true.into();
        }
        if let Some(context) = not_blank(&answer.context).filter(|_| self.carries_context()) {
            let context = budget::clip(context, MAX_CONTEXT_BYTES);
            match is_cursor {
                true => output["additional_context"] = context.into(),
                false => {
                    output["hookSpecificOutput"] = json!({"hookEventName": self.name, "additionalContext": context})
                }
            }
        }
        if !answer.notices.is_empty() && self.carries_notice() {
            output[if is_cursor { "user_message" } else { "systemMessage" }] = within_budget(&answer.notices).into();
        }
        output
    }

    fn render_gate(&self, gate: Gate, reason: &str) -> Value {
        let decision = if gate == Gate::Ask { "ask" } else { "deny" };
        match self.client {
            Client::Cursor => json!({"permission": decision, "agent_message": reason, "user_message": reason}),
            Client::Gemini => json!({"decision": decision, "reason": reason}),
            _ => {
                let mut output = json!({"hookEventName": self.name, "permissionDecision": decision, "permissionDecisionReason": reason});
                // The reason for asking goes to the user alone.
                if gate == Gate::Ask {
                    output["additionalContext"] = reason.into();
                }
                json!({"hookSpecificOutput": output})
            }
        }
    }
}

/// Each line gets its share, so that a long one hides no other.
fn within_budget(notices: &[String]) -> String {
    const CUT: &str = "\nSome of this is cut short; `forge log` shows each change.";
    let lines = |bytes| notices.iter().map(|notice| budget::line(notice, bytes)).collect::<Vec<_>>().join("\n");
    match lines(usize::MAX) {
        whole if whole.len() <= MAX_NOTICE_BYTES => whole,
        _ => budget::clip(&lines((MAX_NOTICE_BYTES / notices.len()).max(100)), MAX_NOTICE_BYTES).into_owned() + CUT,
    }
}

fn not_blank(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}
