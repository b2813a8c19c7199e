//! What Forge knows of coding agents' clients: their configuration, their hooks and their transcripts.
//!
//! `clients` has a file for each, which describes it in the terms of `config`, `dialect` and `transcript_format`.
//! `setup`, `hook` and `transcript` do the work for any of them.

mod clients;
mod config;
mod dialect;
mod fields;
pub mod hook;
mod machine;
mod prompt;
pub mod setup;
mod site;
pub mod transcript;
mod transcript_format;

pub use clients::Client;
pub use machine::{Machine, is_one_off};
pub use prompt::{Pick, user_words};

/// The name that client configurations use, since Foundry also ships a `forge`.
pub const PROGRAM: &str = "forge-mcp";
