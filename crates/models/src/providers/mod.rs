//! Asks a language model for JSON of a given shape, through Anthropic's API, OpenAI's, or one like OpenAI's.
//!
//! It knows nothing of records. A [`Client`] makes calls, and a [`Meter`] counts them against the daily cap.

mod anthropic;
mod choice;
mod client;
mod failure;
mod ledger;
mod meter;
mod openai;
mod reply;
pub(crate) mod retry;
mod schema;
mod settings;
mod status;

use serde_json::Value;

pub use self::choice::Provider;
pub use self::client::{Client, MAX_PROMPT_BYTES};
pub use self::failure::{Cause, Failure};
pub use self::ledger::{DAYS_KEPT, Ledger, Spent, Trouble};
pub use self::meter::{Blame, CallError, Meter, Patience, check_cap};
pub use self::retry::longest_call;
pub use self::settings::{Service, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Fast,
    Quality,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub tier: Tier,
    pub system: &'a str,
    pub user: &'a str,
    /// At most 64 letters, digits, `_` and `-`.
    pub schema_name: &'a str,
    /// An object's JSON Schema, without `$ref`.
    ///
    /// Every reply is held to `type`, `properties`, `required`, `items`, `enum`, `const` and `anyOf`. Other keywords
    /// only guide the model.
    pub schema: &'a Value,
    pub max_tokens: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    /// Fits the schema. An optional field that the model left empty is absent, whichever the provider.
    pub json: Value,
    pub usage: Usage,
    /// How many requests it took.
    pub attempts: u32,
}

/// Tokens as the provider counted them; zero where it did not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}
