//! Handing messages to an agent through a hook, and knowing their words again if the agent passes them on.

use forge_store::{Home, Project};

use crate::error::Result;
use crate::members::Members;
use crate::store::Hub;
use crate::texts::{self, QUOTED};
use crate::transaction::{Access, Transaction};

/// `forge_agents` leaves a block of this name out of the user's words, should a client echo it in a prompt.
const TAG: &str = "forge-hub";
/// A message is cut to the first of these lengths that fits.
const SHOWN_BYTES: [usize; 3] = [500, 200, 40];
const MORE: &str = "get_inbox has the rest.\n";

/// How many of the newest notes, and of the newest tasks, a turn is compared with.
const COMPARED: u32 = 200;
/// Fewer letters than these, such as "yes", are anybody's words.
const DISTINCT_LETTERS: usize = 10;

/// The messages that the project's agent has not been given, in at most `budget` bytes. Those that do not fit, and all
/// of them while the store is busy, are left for the next hook.
pub fn deliver(home: &Home, project: &Project, budget: usize) -> Result<Option<String>> {
    let Some(member) = Members::read(home)?.of(project).cloned() else { return Ok(None) };
    let hub = Hub::open_for_hook(home)?;
    if !hub.transact(Access::Read, |store| Ok(store.unread(&member.name, false)?.next().is_some()))? {
        return Ok(None);
    }
    hub.transact(Access::Write, |store| block(store, &member.name, budget))
}

fn block(store: &Transaction<'_>, recipient: &str, budget: usize) -> Result<Option<String>> {
    let wrap = |lines: &str, more: &str| format!("<{TAG}>\n{QUOTED}\n{lines}{more}</{TAG}>");
    let room = budget.saturating_sub(wrap("", MORE).len());
    let mut lines = String::new();
    for message in store.unread(recipient, false)? {
        let message = message?;
        // Without `<`, no text can close this block or the client's.
        let line = |bytes| texts::message(&message, bytes).replace('<', "\\u003c") + "\n";
        let lengths = if lines.is_empty() { &SHOWN_BYTES[..] } else { &SHOWN_BYTES[..1] };
        let Some(shown) = lengths.iter().map(|bytes| line(*bytes)).find(|shown| lines.len() + shown.len() <= room)
        else {
            break;
        };
        if shown == line(usize::MAX) {
            store.mark_read(&message)?
        } else {
            store.mark_announced(&message)?
        }
        lines += &shown;
    }
    let more = if store.unread_count(recipient)? > 0 { MORE } else { "" };
    Ok((!lines.is_empty()).then(|| wrap(&lines, more)))
}

/// Whether `text` holds, or is part of, a recent message that another workspace sent to this project.
pub fn is_hearsay(home: &Home, project: &Project, text: &str) -> Result<bool> {
    let Some(member) = Members::read(home)?.of(project).cloned() else { return Ok(false) };
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let holds = |whole: &str, part: &str| part.chars().count() >= DISTINCT_LETTERS && whole.contains(part);
    let sql = "WITH own AS (SELECT id FROM workspaces WHERE name = ?1) \
               SELECT * FROM (SELECT content FROM notes WHERE workspace IN own \
                 AND origin ->> 'project' IS NOT ?1 ORDER BY id DESC LIMIT ?2) \
               UNION ALL SELECT * FROM (SELECT iif(asker = ?1, coalesce(response, ''), question) FROM tasks \
                 WHERE asker = ?1 OR workspace IN own ORDER BY number DESC LIMIT ?2)";
    let messages: Vec<String> = Hub::open(home)?
        .transact(Access::Read, |store| store.rows(sql, &[&member.name, &COMPARED], |row| row.get(0)))?;
    let text = letters(text);
    Ok(messages.iter().map(|message| letters(message)).any(|message| holds(&message, &text) || holds(&text, &message)))
}
