//! What a sentence says: what lasts, what it chooses or bans, and what it clashes with.
//!
//! `sentence` is the one reader of what a statement chooses or rules out. [`clash`] compares two statements by it, and
//! [`bans`] keeps what is plain enough to hold code against. [`classifier`] finds the statements in a turn.

pub mod bans;
pub mod clash;
pub mod classifier;
mod sentence;

pub use sentence::{affirmed_and_denied, objects};
