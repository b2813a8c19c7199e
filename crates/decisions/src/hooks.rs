//! The pipeline as hooks use it: what a prompt is answered with, and what the end of a turn leaves.

use std::time::Duration;

use forge_search::budget::line;
use forge_store::{Memo, MemoBody, Memos, NewMemo, Snapshot, Store, secrets, time};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::conversation::Conversation;
use crate::error::Result;
use crate::memos::{Channel, LIFETIME, Said, Speaker, new_id};
use crate::remember::validate::letters;
use crate::surface::Notice;
use crate::work::Work;
use crate::{Model, announce, turn};

pub const CONTEXT_BYTES: usize = 1_000;
const NOTICE_BYTES: usize = 450;
const REMINDERS: usize = 3;
const REMINDERS_REMEMBERED: usize = 300;
/// A client may cut a long scheduled prompt short when it lists it, so only this many letters are compared.
const SCHEDULED_LETTERS: usize = 200;

/// What the agent is told with a turn that may hold something lasting.
pub const REMINDER: &str = "Forge: if the user has just stated or accepted something that should still hold next \
    month, forge_remember records it for later conversations. An order for the task in hand needs nothing.";
const PRIVATE_REMINDER: &str = "Forge kept a sentence of this prompt privately, as it was typed. forge_remember with \
    the same quote replaces it with your wording, for the team.";

/// A record that bears on a prompt, as one line.
pub struct Reminder {
    pub id: String,
    pub line: String,
}

pub type Remind<'a> = &'a dyn Fn(&Snapshot, &Model) -> Vec<Reminder>;

/// What a prompt event adds to its turn.
#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    /// Equal for two deliveries of one event, within `redelivery`.
    pub key: &'a str,
    pub redelivery: Duration,
    /// The client takes no context now, so it is kept for [`take_undelivered`].
    pub defers_context: bool,
    /// The client shows the user a notice now.
    pub announces: bool,
    /// The records that bear on it, best first.
    pub remind: Remind<'a>,
}

impl std::fmt::Debug for Prompt<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prompt").field("key", &self.key).finish_non_exhaustive()
    }
}

impl Prompt<'_> {
    pub(crate) fn is_redelivered(&self, conversation: &Conversation, now: Timestamp) -> bool {
        let last =
            conversation.delivery.as_ref().filter(|(key, _)| key == self.key).and_then(|(_, at)| time::parse(at));
        last.is_some_and(|last| now.duration_since(last).unsigned_abs() < self.redelivery)
    }

    /// What the agent is told: notices, the reminder, and the records that the conversation has not been reminded of.
    pub(crate) fn context(
        &self,
        work: &Work<'_>,
        conversation: &mut Conversation,
        notices: &[Notice],
        is_likely: bool,
    ) -> Option<String> {
        conversation.delivery = Some((self.key.to_owned(), time::format(work.now())));
        let mut text: String =
            notices.iter().take(1).map(|notice| format!("Forge: {}\n", line(&notice.message, NOTICE_BYTES))).collect();
        let late = conversation.late_tension.take_if(|_| text.is_empty()).and_then(|id| work.model.get(&id));
        if let Some(tension) = late.filter(|tension| work.model.is_live(tension)) {
            text +=
                &format!("Forge: Tension ({}): {}\n", tension.id, line(&work.model.describe(tension), NOTICE_BYTES));
        }
        if work.effects.iter().any(|effect| effect.what == crate::What::Recorded) {
            text += &format!("{PRIVATE_REMINDER}\n");
        } else if is_likely {
            text += &format!("{REMINDER}\n");
        }

        let told = notices
            .iter()
            .take(1)
            .filter_map(|notice| work.model.get(&notice.id))
            .flat_map(|tension| work.model.sides(tension));
        let touched: Vec<&str> = work
            .effects
            .iter()
            .map(|effect| &effect.record)
            .chain(told.flatten())
            .map(|record| record.id.as_str())
            .collect();
        let reminders = (self.remind)(work.snapshot, &work.model).into_iter().take(REMINDERS);
        let mut heading = "Records in Forge, this project's memory, that bear on the prompt:\n";
        for Reminder { id, line } in reminders.filter(|reminder| !touched.contains(&reminder.id.as_str())) {
            let item = format!("{heading}- {line}\n");
            if !conversation.recalled.contains(&id) && text.len() + item.len() <= CONTEXT_BYTES {
                text += &item;
                heading = "";
                conversation.recalled.push(id);
            }
        }
        let places: Vec<String> =
            work.code.iter().map(|found| format!("{} ({})", found.place(), line(&found.name, 40))).collect();
        let code = format!("Code that the new record bears on: {}\n", places.join(", "));
        if !places.is_empty() && text.len() + code.len() <= CONTEXT_BYTES {
            text += &code;
        }
        conversation.recalled.drain(..conversation.recalled.len().saturating_sub(REMINDERS_REMEMBERED));

        let context = Some(text.trim_end().to_owned()).filter(|text| !text.is_empty());
        conversation.undelivered = context.clone().filter(|_| self.defers_context);
        context.filter(|_| !self.defers_context)
    }
}

/// The context that the conversation's last prompt could not carry. It is given once.
pub fn take_undelivered(store: &Store, conversation: &str) -> Result<Option<String>> {
    let written = store.write(forge_store::Kind::Write, "hook", |draft| -> Result<_> {
        let mut conversation = Conversation::resume(draft.memos(), conversation)?;
        let context = conversation.undelivered.take();
        context.iter().for_each(|_| draft.remember(conversation.memo()));
        Ok(context)
    })?;
    Ok(written.value)
}

/// The assistant's message at the end of a turn. Its key is the conversation's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) text: String,
    /// How many turns the conversation had had.
    pub(crate) after_turn: u32,
    pub(crate) branch: Option<String>,
}

impl MemoBody for Reply {
    const KIND: &'static str = "reply";
}

/// The prompts that a conversation's agent has set to come back to it later. Its key is the conversation's.
#[derive(Serialize, Deserialize)]
struct Scheduled {
    digests: Vec<String>,
}

impl MemoBody for Scheduled {
    const KIND: &'static str = "scheduled";
}

fn digest(prompt: &str) -> String {
    let start: String = letters(prompt).chars().take(SCHEDULED_LETTERS).collect();
    format!("{:x}", forge_language::hash(0, &start))
}

pub(crate) fn is_scheduled(memos: Memos<'_>, conversation: &str, prompt: &str) -> forge_store::Result<bool> {
    let listed = memos.last_with_key::<Scheduled>(conversation)?;
    Ok(listed.is_some_and(|memo| memo.body.digests.contains(&digest(prompt))))
}

/// Keeps the assistant's last message, for the next prompt and the next brief, and the prompts that it `scheduled`.
///
/// With `announces`, returns the lines that the user has yet to see.
pub fn end_turn(
    store: &Store,
    conversation: &str,
    message: &str,
    scheduled: &[String],
    announces: bool,
) -> Result<Vec<String>> {
    let text = turn::ends(message.trim());
    let branch = store.project().repository().map(forge_store::Repository::head_name);
    let scheduled: Vec<String> = scheduled.iter().map(|prompt| digest(&secrets::redacted(prompt))).collect();
    let written = store.write(forge_store::Kind::Write, "hook", |draft| -> Result<_> {
        let memos = draft.memos();
        let after_turn = Conversation::resume(memos, conversation)?.turns;
        // Cursor ends a turn twice, and the second time without its message.
        let has_reply = |reply: Memo<Reply>| reply.body.after_turn == after_turn;
        if !text.is_empty() || !memos.last_with_key(conversation)?.is_some_and(has_reply) {
            let reply = Reply { text: text.clone(), after_turn, branch: branch.clone() };
            draft.remember(NewMemo::new(conversation, &reply).lasting(LIFETIME));
        }
        // A prompt that has fallen due may have left the list while it waits, so none is forgotten.
        let earlier = memos.last_with_key::<Scheduled>(conversation)?;
        let mut digests = earlier.map(|memo| memo.body.digests).unwrap_or_default();
        let new: Vec<String> = scheduled.iter().filter(|digest| !digests.contains(digest)).cloned().collect();
        if !new.is_empty() {
            digests.extend(new);
            draft.remember(NewMemo::new(conversation, &Scheduled { digests }).lasting(LIFETIME));
        }
        let (lines, shown) = if announces { announce::waiting(memos)? } else { Default::default() };
        shown.into_iter().for_each(|memo| draft.remember(memo));
        Ok(lines)
    })?;
    Ok(written.value)
}

pub(crate) fn has_ended_since(memos: Memos<'_>, conversation: &str, time: Timestamp) -> forge_store::Result<bool> {
    Ok(memos.last_with_key::<Reply>(conversation)?.is_some_and(|reply| reply.time > time))
}

/// What the user chose from a menu, or a plan that they approved.
#[derive(Clone, Copy, Debug)]
pub struct Picked<'a> {
    pub answer: &'a str,
    /// What was asked and offered.
    pub question: &'a str,
}

/// Keeps picks as words that the agent may quote. The assistant wrote them, so the built-in reader takes none.
pub fn hear_picks(store: &Store, conversation: &str, picks: &[Picked<'_>]) -> Result<()> {
    store.write(forge_store::Kind::Write, "hook", |draft| -> Result<()> {
        let index = Conversation::resume(draft.memos(), conversation)?.turns;
        for pick in picks {
            let said = Said {
                conversation: conversation.to_owned(),
                index,
                channel: Channel::Pick,
                speaker: Speaker::User,
                text: turn::ends(pick.answer),
                previous: Some(turn::ends(pick.question)).filter(|question| !question.is_empty()),
                branch: None,
            };
            draft.remember(NewMemo::new(&new_id("turn"), &said).lasting(LIFETIME));
        }
        Ok(())
    })?;
    Ok(())
}

/// The message that the conversation's next prompt answers.
pub(crate) fn last_reply(memos: Memos<'_>, conversation: &Conversation) -> forge_store::Result<Option<String>> {
    let reply = memos.last_with_key::<Reply>(&conversation.id)?.map(|memo| memo.body);
    // A conversation that starts afresh after a long pause still answers what was last said.
    let reply = reply.filter(|reply| reply.after_turn == conversation.turns || conversation.turns == 0);
    Ok(reply.map(|reply| reply.text).filter(|text| !text.is_empty()))
}
