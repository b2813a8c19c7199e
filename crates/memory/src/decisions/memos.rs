//! What the pipeline keeps in the journal alone: turns, and where each record came from.

use std::time::Duration;

use forge_store::MemoBody;
use serde::{Deserialize, Serialize};

use crate::decisions::words::words;

/// How long a turn that backs no record, or a candidate, is kept.
pub(crate) const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

words! {
    /// How a turn arrived.
    pub enum Channel {
        Command = "command",
        Tool = "tool",
        Hook = "hook",
        /// A hook saw the user choose it from a menu, or approve it as a plan.
        Pick = "pick",
    }
}

words! {
    pub enum Speaker {
        User = "user",
        System = "system",
    }
}

/// A turn as it was said. Its key is `turn_` and a random part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Said {
    pub conversation: String,
    /// Counts from 1 in each conversation.
    pub index: u32,
    pub channel: Channel,
    pub speaker: Speaker,
    pub text: String,
    pub previous: Option<String>,
    pub branch: Option<String>,
}

impl MemoBody for Said {
    const KIND: &'static str = "turn";
}

/// What a turn did, in words, under the turn's key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) classification: String,
    /// A sign and a sentence for each effect.
    pub(crate) effects: Vec<(String, String)>,
    pub(crate) stages: Vec<String>,
    /// The records that the sentences quote, so that purging one takes this too.
    pub(crate) records: Vec<String>,
}

impl MemoBody for Summary {
    const KIND: &'static str = "summary";
}

words! {
    pub enum Extractor {
        BuiltIn = "built-in",
        Agent = "agent",
        Provider = "provider",
        /// GZOO Forge's own, for what was imported from it.
        Gzoo = "gzoo",
        /// `add`, `approve` and the like, where nothing is extracted.
        Command = "command",
    }
}

words! {
    pub enum Step {
        Created = "created",
        /// Created as the last option left of an open question.
        Narrowed = "narrowed",
        Repeated = "repeated",
        Committed = "committed",
        Corrected = "corrected",
        /// The user was asked whether it is decided.
        Asked = "asked",
        Retired = "retired",
    }
}

/// One step in a record's life, with the words behind it. Its key is the record's id, and its parent the turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub step: Step,
    pub extractor: Extractor,
    pub quote: String,
    pub confidence: f32,
    pub conversation: String,
    pub turn: u32,
}

impl MemoBody for Provenance {
    const KIND: &'static str = "provenance";
}

pub fn confidence_word(confidence: f32) -> &'static str {
    match confidence {
        0.8.. => "high",
        0.5.. => "medium",
        _ => "low",
    }
}

/// A prefix and 50 random bits.
pub fn new_id(prefix: &str) -> String {
    id_with(prefix, uuid::Uuid::new_v4().as_u64_pair().1)
}

/// The same in every clone.
pub(crate) fn id_of(prefix: &str, text: &str) -> String {
    id_with(prefix, crate::index::digest(&[text]).cast_unsigned())
}

fn id_with(prefix: &str, bits: u64) -> String {
    const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let digits: String = (0..10).map(|digit| char::from(DIGITS[(bits >> (5 * digit)) as usize % 32])).collect();
    format!("{prefix}_{digits}")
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
