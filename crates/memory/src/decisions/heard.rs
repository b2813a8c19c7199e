//! What a hook heard. It is spooled before anything is waited for, and whoever comes next takes what is left.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use forge_base::budget::clip;
use forge_base::secrets;
use forge_store::{Repository, Spooled, Store};
use serde::{Deserialize, Serialize};

use crate::decisions::code::RelatedCode;
use crate::decisions::error::{Error, Result};
use crate::decisions::hooks::{self, Listener, Picked, Prompt, Told};
use crate::decisions::memos::new_id;
use crate::decisions::texts::{self, MAX_TURN_BYTES};
use crate::decisions::turn::{self, Caller, Turn};

#[derive(Debug, Serialize, Deserialize)]
pub struct Heard {
    /// The key of its turn, by which it is known to have been taken.
    id: String,
    conversation: String,
    branch: Option<String>,
    words: Words,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Words {
    Prompt { text: String, key: String },
    Picks(Vec<Picked>),
    Reply { text: String, scheduled: Vec<String> },
}

/// The circumstances in which it is taken.
#[derive(Clone, Copy)]
pub struct Taking<'a> {
    pub for_provider: bool,
    pub listener: Listener,
    /// Called only if a record may change, and never under the lock.
    pub related_code: &'a dyn Fn() -> RelatedCode,
}

impl Heard {
    /// `key` is equal for two deliveries of one event.
    pub fn prompt(store: &Store, conversation: &str, text: &str, key: &str) -> Self {
        let text = secrets::redacted(&clip(text, MAX_TURN_BYTES));
        Self::new(store, conversation, Words::Prompt { text: clip(&text, MAX_TURN_BYTES).into(), key: key.to_owned() })
    }

    pub fn picks(store: &Store, conversation: &str, picks: impl IntoIterator<Item = Picked>) -> Self {
        let clean = |pick: Picked| Picked { answer: stored(&pick.answer), question: stored(&pick.question) };
        Self::new(store, conversation, Words::Picks(picks.into_iter().map(clean).collect()))
    }

    /// The assistant's last message of a turn, and the prompts that it has set to come back later.
    pub fn reply(store: &Store, conversation: &str, text: &str, scheduled: &[String]) -> Self {
        let scheduled = scheduled.iter().map(|prompt| hooks::digest(prompt)).collect();
        Self::new(store, conversation, Words::Reply { text: stored(text.trim()), scheduled })
    }

    fn new(store: &Store, conversation: &str, words: Words) -> Self {
        let branch = store.project().repository().map(Repository::head_name);
        Self { id: new_id("turn"), conversation: conversation.to_owned(), branch, words }
    }

    /// Finishes what came before this, and takes it. After an error that may pass, it stays `spooled`.
    pub fn keep(&self, store: &Store, spooled: Option<Spooled>, taking: Taking<'_>) -> Result<Told> {
        let earlier = take_earlier(store, spooled.as_ref(), taking.for_provider, Duration::MAX);
        // Without a place in the spool, out of order is better than never.
        if spooled.is_some() {
            earlier?;
        }
        let told = self.take(store, taking);
        if let Some(spooled) = spooled.filter(|_| is_over(&told)) {
            spooled.finish();
        }
        told
    }

    fn take(&self, store: &Store, Taking { for_provider, listener, related_code }: Taking<'_>) -> Result<Told> {
        let branch = self.branch.as_deref();
        let mut told = Told::default();
        match &self.words {
            Words::Prompt { text, .. } if texts::check_text(text).is_err() => {}
            Words::Prompt { text, key } => {
                let turn = Turn { branch, for_provider, ..Turn::new(text, Caller::Hook(&self.conversation)) };
                told = turn::take_prompt(store, turn, &self.id, Prompt { key, listener }, related_code)?;
            }
            Words::Picks(picks) => hooks::hear_picks(store, &self.conversation, &self.id, picks)?,
            Words::Reply { text, scheduled } => {
                told.notices = hooks::end_turn(store, &self.conversation, branch, text, scheduled, listener)?;
            }
        }
        Ok(told)
    }
}

/// Takes what hooks left behind. Nothing is begun after `within`.
pub fn catch_up(store: &Store, for_provider: bool, within: Duration) -> Result<()> {
    take_earlier(store, None, for_provider, within)
}

fn take_earlier(store: &Store, own: Option<&Spooled>, for_provider: bool, within: Duration) -> Result<()> {
    let started = Instant::now();
    store.drain_spool(own, |then, heard: Heard| {
        if started.elapsed() > within {
            return Ok(false);
        }
        let take =
            || heard.take(then, Taking { for_provider, listener: Listener::Gone, related_code: &RelatedCode::default });
        // A prompt that meets a bug must not stop every later command. Its words are in the journal by then.
        match catch_unwind(AssertUnwindSafe(take)) {
            Ok(Err(busy @ Error::Store(forge_store::Error::Busy(_)))) => Err(busy),
            Ok(told) => Ok(is_over(&told)),
            Err(_) => Ok(true),
        }
    })
}

fn is_over(told: &Result<Told>) -> bool {
    !matches!(told, Err(Error::Store(error)) if error.may_pass())
}

fn stored(text: &str) -> String {
    secrets::redacted(&texts::ends(text))
}
