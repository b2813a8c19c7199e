//! Answering a hook with only the keys that its client documents for that event.

use forge_base::budget;
use serde_json::Value;

use super::event::Event;
use crate::dialect::{Dialect, Gate, Moment, Reply};

/// Over a client's own cap, the model would get a preview and a file path instead.
pub const MAX_CONTEXT_BYTES: usize = 9000;
const MAX_NOTICE_BYTES: usize = 9000;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// For the model.
    pub context: Option<String>,
    /// Lines for the user.
    pub notices: Vec<String>,
    /// Holds a tool back, or the end of a turn, with the context as the reason.
    pub gate: Option<Gate>,
}

impl Event {
    fn dialect(&self) -> &'static Dialect {
        &self.client.profile().dialect
    }

    /// Whether context in the answer reaches the model.
    pub fn carries_context(&self) -> bool {
        self.dialect().context_at.contains(&self.moment())
    }

    /// Whether this client takes context after a tool, but not with a prompt.
    pub fn defers_prompt_context(&self) -> bool {
        self.defers_context(Moment::Prompt)
    }

    /// Whether this client takes context after a tool, but not before it.
    pub fn defers_tool_context(&self) -> bool {
        self.defers_context(Moment::BeforeTool)
    }

    fn defers_context(&self, moment: Moment) -> bool {
        let moments = self.dialect().context_at;
        moments.contains(&Moment::AfterTool) && !moments.contains(&moment)
    }

    pub fn sees_reads(&self) -> bool {
        self.dialect().sees_reads
    }

    /// Whether the client obeys this gate here.
    pub fn carries(&self, gate: Gate) -> bool {
        (self.moment() == Moment::BeforeTool || self.is_stop() && gate == Gate::Deny)
            && self.dialect().gates.contains(&gate)
    }

    /// Whether the agent is about to stop. Cursor tells of its last message in an event before that.
    pub fn is_stop(&self) -> bool {
        self.moment() == Moment::TurnEnd && self.name != "afterAgentResponse"
    }

    /// Whether a notice in the answer reaches the user.
    pub fn carries_notice(&self) -> bool {
        self.dialect().notices_at.contains(&self.moment())
    }

    /// The object to print, less what this event cannot carry. It never allows a tool.
    pub fn render(&self, answer: &Answer) -> Value {
        let context = answer.context.as_deref().filter(|text| !text.trim().is_empty());
        let context = context.map(|text| budget::clip(text, MAX_CONTEXT_BYTES));
        let held = answer.gate.filter(|gate| self.carries(*gate)).zip(context.as_deref());
        if let Some((gate, reason)) = held.filter(|_| !self.is_stop()) {
            return (self.dialect().render_gate)(&self.name, gate, reason);
        }
        let mut output = (self.dialect().render)(Reply {
            event: &self.name,
            moment: self.moment(),
            context: context.as_deref().filter(|_| self.carries_context()),
            notice: (!answer.notices.is_empty() && self.carries_notice()).then(|| within_budget(&answer.notices)),
        });
        if let Some(Value::Object(fields)) = held.map(|(_, reason)| (self.dialect().render_return)(&self.name, reason))
        {
            fields.into_iter().for_each(|(key, value)| output[key] = value);
        }
        output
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
