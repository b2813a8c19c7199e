//! What Forge knows of coding agents' clients: their configuration, their hooks and their transcripts.

mod client;
mod error;
mod fields;
pub mod hook;
mod machine;
mod prompt;
pub mod setup;
pub mod transcript;

pub use client::Client;
pub use error::{Error, Result};
pub use machine::{Machine, is_one_off};
pub use prompt::{Pick, user_words};

/// The name that client configurations use, since Foundry also ships a `forge`.
pub const PROGRAM: &str = "forge-mcp";
