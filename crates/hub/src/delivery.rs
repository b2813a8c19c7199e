//! Handing messages to an agent through a hook, and knowing their words again if the agent passes them on.

use forge_store::Home;

use crate::error::Result;
use crate::inbox::{Message, Subject};
use crate::members::Member;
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

/// What a reader has taken from an inbox.
pub struct Receipt {
    home: Home,
    recipient: String,
    /// Whether each is a note, and its id or its task's number.
    items: Vec<(bool, i64)>,
}

impl Receipt {
    pub fn new<'a>(home: &Home, recipient: &str, messages: impl IntoIterator<Item = &'a Message>) -> Self {
        Self {
            home: home.clone(),
            recipient: recipient.to_owned(),
            items: messages.into_iter().map(|it| it.item).collect(),
        }
    }

    /// Makes them unread again, since they were not delivered.
    pub fn take_back(self) -> Result<()> {
        Hub::open(&self.home)?.transact(Access::Write, |store| {
            self.items.iter().try_for_each(|(is_note, item)| {
                store.execute(
                    "DELETE FROM unread WHERE recipient = ? AND is_note = ? AND item = ?",
                    &[&self.recipient, is_note, item],
                )?;
                store.execute(
                    "INSERT INTO unread (recipient, is_note, item) VALUES (?, ?, ?)",
                    &[&self.recipient, is_note, item],
                )
            })
        })
    }
}

/// The messages that a workspace's agent has not been given, in at most `budget` bytes. Those that do not fit, and all
/// of them while the store is busy, are left for the next hook. So is the answer to a question that `is_anothers`.
pub fn deliver(
    home: &Home,
    recipient: &str,
    budget: usize,
    is_anothers: &dyn Fn(&str) -> bool,
) -> Result<Option<(String, Receipt)>> {
    let hub = Hub::open_for_hook(home)?;
    let unread = |store: &Transaction<'_>| -> Result<Vec<Message>> {
        let mut messages: Vec<Message> = store.unread(recipient, false)?.collect::<Result<_>>()?;
        messages.retain(|message| !matches!(&message.subject, Subject::Outcome(task) if is_anothers(&task.question)));
        Ok(messages)
    };
    if hub.transact(Access::Read, unread)?.is_empty() {
        return Ok(None);
    }
    hub.transact(Access::Write, |store| {
        let messages = unread(store)?;
        Ok(block(store, &messages, budget)?
            .map(|(text, shown)| (text, Receipt::new(home, recipient, &messages[..shown]))))
    })
}

/// With how many of the messages it shows.
fn block(store: &Transaction<'_>, messages: &[Message], budget: usize) -> Result<Option<(String, usize)>> {
    let wrap = |lines: &str, more: &str| format!("<{TAG}>\n{QUOTED}\n{lines}{more}</{TAG}>");
    let room = budget.saturating_sub(wrap("", MORE).len());
    let mut lines = String::new();
    let (mut count, mut is_cut) = (0, false);
    for message in messages {
        // Without `<`, no text can close this block or the client's.
        let line = |bytes| texts::message(message, bytes).replace('<', "\\u003c") + "\n";
        let lengths = if lines.is_empty() { &SHOWN_BYTES[..] } else { &SHOWN_BYTES[..1] };
        let Some(shown) = lengths.iter().map(|bytes| line(*bytes)).find(|shown| lines.len() + shown.len() <= room)
        else {
            break;
        };
        if shown == line(usize::MAX) {
            store.mark_read(message)?
        } else {
            is_cut = true;
            store.mark_announced(message)?
        }
        lines += &shown;
        count += 1;
    }
    // What waits for another conversation is not this one's to fetch.
    let more = if count < messages.len() || is_cut { MORE } else { "" };
    Ok((!lines.is_empty()).then(|| (wrap(&lines, more), count)))
}

/// Whether `text` holds, or is part of, a recent message that another workspace sent to this project.
pub fn is_hearsay(home: &Home, member: &Member, text: &str) -> Result<bool> {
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
