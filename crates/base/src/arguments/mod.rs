//! Tool arguments. A struct gives the JSON Schema that a model sees, and a call is checked against that same schema.
//!
//! The doc comments of such a struct and its fields are published with it, and the tool list has a budget. A plain
//! `String` is taken exactly as given, even if it is blank. `#[schemars(extend(..))]` adds these keywords:
//!
//! - `aliases`: pairs of a synonym and the word of the `enum` that it stands for.
//! - `needsOptional`: an object with none of its optional fields is refused, since it would change nothing.
//! - `failsAlone`: the items of a list are passed on as they came, to be checked one by one.

mod check;
mod schema;

use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use check::{Checked, Fault, choose, parse};
pub use schema::Schema;

pub const REDACTION_WARNING: &str = "a secret was replaced by [REDACTED] before it was stored";

macro_rules! strings {
    ($($(#[$doc:meta])* $name:ident = $format:literal,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
        #[schemars(description = "", extend("format" = $format))]
        pub struct $name(String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    )+};
}

strings! {
    /// Text that is not blank, with its secrets redacted.
    Text = "text",
    /// As [`Text`], but a blank one counts as not given.
    AnyText = "any-text",
    /// A name that finds something, and so is not redacted. It is not blank.
    Key = "key",
    /// An id that a record will be stored under.
    NewId = "new-id",
    /// A date or time, in the form in which it is stored.
    Time = "time",
}

/// A list of at most `MAX` items. A `Vec` takes 1,000.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct List<T, const MAX: usize>(#[schemars(length(max = MAX))] pub Vec<T>);

/// Declares enums of the words that an argument may be. The words are the variants in snake case.
#[macro_export]
macro_rules! choices {
    ($($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::IntoStaticStr, strum::VariantNames)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$attribute])*
        $visibility enum $name { $($variant),+ }
    )+};
}
