//! The pipeline as hooks use it: what a prompt is answered with, and what the end of a turn leaves.

use std::time::Duration;

use forge_base::budget::line;
use forge_base::{secrets, time};
use forge_store::{Durability, Memo, MemoBody, Memos, NewMemo, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::decisions::announce;
use crate::decisions::conversation::Conversation;
use crate::decisions::error::Result;
use crate::decisions::letters::letters;
use crate::decisions::memos::{Channel, LIFETIME, Reply, Said, Speaker};
use crate::decisions::notice::{Notice, Topic};
use crate::decisions::transaction::{Seen, Transaction};
use crate::decisions::uses::{Use, UseKind};

/// Not every client numbers its turns, so two events with one key are the same only if they come this close.
const REDELIVERY_WINDOW: Duration = Duration::from_secs(5);
pub const CONTEXT_BYTES: usize = 1_000;
const NOTICE_BYTES: usize = 450;
const REMINDERS: usize = 3;
const REMINDERS_REMEMBERED: usize = 300;
/// A client may cut a long scheduled prompt short when it lists it, so only this many letters are compared.
const SCHEDULED_LETTERS: usize = 200;

/// What the agent is told with a turn that may hold something lasting.
pub const REMINDER: &str = "Forge: if the user has just stated or accepted something that should still hold next \
    month, forge_remember records it for later conversations. An order for the task in hand needs nothing.";
const PRIVATE_REMINDER: &str = "forge_remember with the same quote replaces it with your wording, for the team.";
const QUOTED_BYTES: usize = 80;

/// A record that bears on a prompt, as one line.
pub struct Reminder {
    pub id: String,
    pub line: String,
}

/// What a prompt event adds to its turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prompt<'a> {
    /// Equal for two deliveries of one event.
    pub(crate) key: &'a str,
    pub(crate) listener: Listener,
}

/// What the client takes in answer to an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listener {
    /// Without `context`, that is kept for [`take_undelivered`].
    Client { context: bool, notices: bool },
    /// The hook is over, so what there is to tell waits for the next one.
    Gone,
}

impl Listener {
    pub(crate) fn takes_notices(self) -> bool {
        matches!(self, Self::Client { notices: true, .. })
    }
}

/// What came of something that a hook heard.
#[derive(Default)]
pub struct Told {
    /// For the user.
    pub notices: Vec<String>,
    /// For a prompt that is answered, with the records if taking it needed them.
    pub prompt: Option<(PromptContext, Option<Seen>)>,
}

/// What the agent is told with a prompt, but for the records that bear on it.
#[derive(Clone, Debug)]
pub struct PromptContext {
    conversation: String,
    head: String,
    /// The records that it tells of already.
    told: Vec<String>,
    tail: String,
}

impl Prompt<'_> {
    /// The same words after the agent's reply are a prompt of their own. `conversation` has counted this one.
    pub(crate) fn is_redelivered(
        &self,
        memos: Memos<'_>,
        conversation: &Conversation,
        now: Timestamp,
    ) -> forge_store::Result<bool> {
        let last =
            conversation.delivery.as_ref().filter(|(key, _)| key == self.key).and_then(|(_, at)| time::parse(at));
        let is_reply = |reply: Memo<Reply>| reply.body.after_turn + 1 == conversation.turns;
        Ok(last.is_some_and(|last| now.duration_since(last).unsigned_abs() < REDELIVERY_WINDOW)
            && !memos.last_with_key(&conversation.id)?.is_some_and(is_reply))
    }

    pub(crate) fn context(
        &self,
        tx: &Transaction<'_>,
        conversation: &mut Conversation,
        notices: &[Notice],
        is_likely: bool,
    ) -> Option<PromptContext> {
        conversation.delivery = Some((self.key.to_owned(), time::format(tx.now())));
        conversation.undelivered = None;
        if self.listener == Listener::Gone {
            let tension = notices.iter().find(|notice| matches!(notice.topic, Topic::Escalation | Topic::Tension));
            conversation.late_tension = tension.map(|notice| notice.id.clone()).or(conversation.late_tension.take());
            return None;
        }
        let notice = notices.first();
        let mut head: String =
            notice.iter().map(|notice| format!("Forge: {}\n", line(&notice.message, NOTICE_BYTES))).collect();
        let late = conversation.late_tension.take_if(|_| head.is_empty()).and_then(|id| tx.model.get(&id));
        if let Some(tension) = late.filter(|tension| tx.model.is_live(tension)) {
            head += &format!("Forge: Tension ({}): {}\n", tension.id, line(&tx.model.describe(tension), NOTICE_BYTES));
        }
        if let Some(effect) = tx.effects.iter().find(|effect| effect.what == crate::decisions::EffectKind::Recorded) {
            let sentence = line(effect.record.statement(), QUOTED_BYTES);
            head += &format!("Forge kept \"{sentence}\" privately, as it was typed. {PRIVATE_REMINDER}\n");
        } else if is_likely {
            head += &format!("{REMINDER}\n");
        }

        let sides = notice.and_then(|notice| tx.model.get(&notice.id)).map(|tension| tx.model.sides(tension));
        let told = tx.effects.iter().map(|effect| &effect.record).chain(sides.into_iter().flatten().flatten());
        let told = told.map(|record| record.id.clone()).chain(conversation.recalled.iter().cloned()).collect();
        let places: Vec<String> =
            tx.code.iter().map(|found| format!("{} ({})", found.place(), line(&found.name, 40))).collect();
        let tail = format!("Code that the new record bears on: {}\n", places.join(", "));
        let tail = if places.is_empty() { String::new() } else { tail };
        Some(PromptContext { conversation: conversation.id.clone(), head, told, tail })
    }
}

impl PromptContext {
    /// Adds those of `reminders`, best first, that the conversation has not had. Returns what the agent is told now.
    pub fn finish(self, store: &Store, reminders: Vec<Reminder>, listener: Listener) -> Option<String> {
        let mut text = self.head;
        let mut recalled = Vec::new();
        let mut heading = "Records in Forge, this project's memory, that bear on the prompt:\n";
        for Reminder { id, line } in reminders.into_iter().take(REMINDERS) {
            let item = format!("{heading}- {line}\n");
            if !self.told.contains(&id) && text.len() + item.len() <= CONTEXT_BYTES {
                text += &item;
                heading = "";
                recalled.push(id);
            }
        }
        if text.len() + self.tail.len() <= CONTEXT_BYTES {
            text += &self.tail;
        }
        let text = Some(text.trim_end().to_owned()).filter(|text| !text.is_empty());
        let used = text.as_ref().map(|text| Use::new(UseKind::Reminder, recalled.clone(), text.len()));
        let (now, later) =
            if matches!(listener, Listener::Client { context: true, .. }) { (text, None) } else { (None, text) };
        if let Some(used) = used {
            // At worst a record comes up once more.
            let _ = store.remember(Durability::Crash, |memos, new| {
                let mut conversation = Conversation::resume(memos, &self.conversation)?;
                conversation.recalled.extend(recalled);
                conversation.recalled.drain(..conversation.recalled.len().saturating_sub(REMINDERS_REMEMBERED));
                conversation.undelivered = later;
                new.extend([conversation.memo(), used.memo()]);
                Ok(())
            });
        }
        now
    }
}

/// After compaction, a conversation may be reminded of the same records again.
pub fn forget_reminders(store: &Store, conversation: &str) -> forge_store::Result<()> {
    store.remember(Durability::Crash, |memos, new| {
        let mut conversation = Conversation::resume(memos, conversation)?;
        if !std::mem::take(&mut conversation.recalled).is_empty() {
            new.push(conversation.memo());
        }
        Ok(())
    })
}

/// The context that the conversation's last prompt could not carry. It is given once.
pub fn take_undelivered(store: &Store, conversation: &str) -> Result<Option<String>> {
    Ok(store.remember(Durability::Crash, |memos, new| {
        let mut conversation = Conversation::resume(memos, conversation)?;
        let context = conversation.undelivered.take();
        if context.is_some() {
            new.push(conversation.memo());
        }
        Ok(context)
    })?)
}

/// An answer that a hook gave. Its key is a digest of the event and the answer.
#[derive(Serialize, Deserialize)]
struct Answered {}

impl MemoBody for Answered {
    const KIND: &'static str = "answered";
}

/// Whether the event with this `key` has just been given the same `answer`, as when hooks are registered twice.
pub fn is_answered(store: &Store, key: &str, answer: &str) -> bool {
    let key = format!("{key} {:x}", forge_language::hash(0, answer));
    let is_repeat = store.remember(Durability::Crash, |memos, new| {
        let is_recent = |memo: Memo<Answered>| memos.now().duration_since(memo.time).unsigned_abs() < REDELIVERY_WINDOW;
        let is_repeat = memos.last_with_key(&key)?.is_some_and(is_recent);
        if !is_repeat {
            new.push(NewMemo::new(&key, &Answered {}).lasting(REDELIVERY_WINDOW));
        }
        Ok(is_repeat)
    });
    is_repeat.unwrap_or(false)
}

/// The prompts that a conversation's agent has set to come back to it later. Its key is the conversation's.
#[derive(Serialize, Deserialize)]
struct Scheduled {
    digests: Vec<String>,
}

impl MemoBody for Scheduled {
    const KIND: &'static str = "scheduled";
}

pub(crate) fn digest(prompt: &str) -> String {
    let start: String = letters(&secrets::redacted(prompt)).chars().take(SCHEDULED_LETTERS).collect();
    format!("{:x}", forge_language::hash(0, &start))
}

pub(crate) fn is_scheduled(memos: Memos<'_>, conversation: &str, prompt: &str) -> forge_store::Result<bool> {
    let listed = memos.last_with_key::<Scheduled>(conversation)?;
    Ok(listed.is_some_and(|memo| memo.body.digests.contains(&digest(prompt))))
}

/// Keeps the assistant's last message, for the next prompt and the next brief, and the prompts that it `scheduled`.
///
/// Returns the lines that the user has yet to see.
pub(crate) fn end_turn(
    store: &Store,
    conversation: &str,
    branch: Option<&str>,
    text: &str,
    scheduled: &[String],
    listener: Listener,
) -> forge_store::Result<Vec<String>> {
    store.remember(Durability::PowerCut, |memos, new| {
        let after_turn = Conversation::resume(memos, conversation)?.turns;
        // Cursor ends a turn twice, and the second time without its message.
        let has_reply = |reply: Memo<Reply>| reply.body.after_turn == after_turn;
        if !text.is_empty() || !memos.last_with_key(conversation)?.is_some_and(has_reply) {
            let reply = Reply { text: text.to_owned(), after_turn, branch: branch.map(str::to_owned) };
            new.push(NewMemo::new(conversation, &reply).lasting(LIFETIME));
        }
        // A prompt that has fallen due may have left the list while it waits, so none is forgotten.
        let earlier = memos.last_with_key::<Scheduled>(conversation)?;
        let mut digests = earlier.map(|memo| memo.body.digests).unwrap_or_default();
        let added: Vec<String> = scheduled.iter().filter(|digest| !digests.contains(digest)).cloned().collect();
        if !added.is_empty() {
            digests.extend(added);
            new.push(NewMemo::new(conversation, &Scheduled { digests }).lasting(LIFETIME));
        }
        let (lines, shown) = if listener.takes_notices() { announce::waiting(memos)? } else { Default::default() };
        new.extend(shown);
        Ok(lines)
    })
}

/// What the user chose from a menu, or a plan that they approved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picked {
    pub answer: String,
    /// What was asked and offered.
    pub question: String,
}

/// Keeps picks as words that the agent may quote. The assistant wrote them, so the built-in reader takes none.
pub(crate) fn hear_picks(store: &Store, conversation: &str, id: &str, picks: &[Picked]) -> forge_store::Result<()> {
    store.remember(Durability::PowerCut, |memos, new| {
        let index = Conversation::resume(memos, conversation)?.turns;
        for (number, pick) in picks.iter().enumerate() {
            let key = format!("{id}{number}");
            let said = Said {
                conversation: conversation.to_owned(),
                index,
                channel: Channel::Pick,
                speaker: Speaker::User,
                text: pick.answer.clone(),
                previous: Some(pick.question.clone()).filter(|question| !question.is_empty()),
                branch: None,
            };
            if memos.last_with_key::<Said>(&key)?.is_none() {
                new.push(NewMemo::new(&key, &said).lasting(LIFETIME));
            }
        }
        Ok(())
    })
}

/// The message that the conversation's next prompt answers.
pub(crate) fn last_reply(memos: Memos<'_>, conversation: &Conversation) -> forge_store::Result<Option<String>> {
    let reply = memos.last_with_key::<Reply>(&conversation.id)?.map(|memo| memo.body);
    // A conversation that starts afresh after a long pause still answers what was last said.
    let reply = reply.filter(|reply| reply.after_turn == conversation.turns || conversation.turns == 0);
    Ok(reply.map(|reply| reply.text).filter(|text| !text.is_empty()))
}
