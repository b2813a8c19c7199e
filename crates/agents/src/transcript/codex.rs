//! Codex's lines, in its legacy and its paginated history.

use super::line::{Line, Message, Said, Session, holds, time};
use crate::fields::Fields;

const WORDS: [&str; 7] = [
    r#""session_meta""#,
    r#""user_message""#,
    r#""UserMessage""#,
    r#""agent_message""#,
    r#""AgentMessage""#,
    r#""assistant""#,
    r#""thread_rolled_back""#,
];

pub(super) fn may_matter(line: &[u8]) -> bool {
    WORDS.iter().any(|word| holds(line, word))
}

pub(super) fn read(line: &Fields<'_>) -> Option<Line> {
    let payload = line.object("payload");
    let said = match (line.text("type")?.as_str(), payload.text("type").unwrap_or_default().as_str()) {
        ("session_meta", _) => return Some(Line::Session(session(&payload))),
        ("event_msg", "thread_rolled_back") => return payload.raw("num_turns")?.parse().ok().map(Line::RolledBack),
        // A prompt with no text still counts when turns are rolled back.
        ("event_msg", "user_message") => Said::Prompt(payload.text("message").unwrap_or_default()),
        ("event_msg", "agent_message") => Said::Assistant(payload.text("message")?),
        ("event_msg", "item_completed") => {
            let item = payload.object("item");
            match item.text("type")?.as_str() {
                "UserMessage" => Said::Prompt(item.content("content").unwrap_or_default()),
                "AgentMessage" => Said::Assistant(item.content("content")?),
                _ => return None,
            }
        }
        // Such an item in the user's role is a copy of an event, or was injected.
        ("response_item", "message") if payload.is("role", "assistant") => Said::Assistant(payload.content("content")?),
        _ => return None,
    };
    Some(Line::Message(Message { said, time: time(line), id: None, conversation: None, cwd: None }))
}

fn session(payload: &Fields<'_>) -> Session {
    Session {
        id: payload.text("id"),
        cwd: payload.text("cwd"),
        is_subagent: payload.object("source").raw("subagent").is_some() || payload.is("thread_source", "subagent"),
        copy_of: payload.text("forked_from_id").filter(|_| !payload.is("history_mode", "paginated")),
    }
}
