//! Claude Code's lines. Cursor's are the same, with `role` in place of `type`.

use super::line::{Line, Message, Said, holds, time};
use crate::fields::Fields;

pub(super) fn may_matter(line: &[u8]) -> bool {
    if holds(line, r#""type":"tool_result""#) {
        return holds(line, r#""answers""#);
    }
    [r#""user""#, r#""text""#, r#""assistant""#, r#""queued_command""#].iter().any(|word| holds(line, word))
}

pub(super) fn read(line: &Fields<'_>) -> Option<Line> {
    let attachment = line.object("attachment");
    let is_automatic = |fields: &Fields<'_>| fields.object("origin").text("kind").is_some_and(|kind| kind != "human");
    let is_aside = ["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(|key| line.flag(key));
    if is_aside || is_automatic(line) || is_automatic(&attachment) {
        return None;
    }
    let said = match line.text("type").or_else(|| line.text("role"))?.as_str() {
        "assistant" => Said::Assistant(line.object("message").content("content")?),
        "user" => user(line)?,
        // Typed while the agent was at work.
        "attachment"
            if attachment.is("type", "queued_command")
                && attachment.text("commandMode").is_none_or(|mode| mode == "prompt") =>
        {
            Said::Prompt(attachment.content("prompt")?)
        }
        _ => return None,
    };
    let (id, conversation, cwd) = (line.text("uuid"), line.text("sessionId"), line.text("cwd"));
    Some(Line::Message(Message { said, time: time(line), id, conversation, cwd }))
}

fn user(line: &Fields<'_>) -> Option<Said> {
    let picks = line.object("toolUseResult").object("answers").pairs();
    if !picks.is_empty() {
        return Some(Said::Picks(picks));
    }
    let message = line.object("message");
    if message.objects("content").any(|block| block.is("type", "tool_result")) {
        return None;
    }
    message.content("content").map(Said::Prompt)
}
