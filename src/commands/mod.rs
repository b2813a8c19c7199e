//! A module for each command: its arguments, and a `run` that calls the libraries and prints.

pub(crate) mod actions;
pub(crate) mod add;
pub(crate) mod approve;
pub(crate) mod artifacts;
pub(crate) mod brief;
mod changes;
pub(crate) mod check;
pub(crate) mod code;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod docs;
pub(crate) mod doctor;
pub(crate) mod edit;
mod effects;
pub(crate) mod embeddings;
pub(crate) mod events;
pub(crate) mod execute;
pub(crate) mod hook;
pub(crate) mod hub;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod log;
pub(crate) mod man;
pub(crate) mod memory;
pub(crate) mod merge;
pub(crate) mod model;
mod provider;
pub(crate) mod purge;
pub(crate) mod recall;
pub(crate) mod resolve;
pub(crate) mod restore;
pub(crate) mod retire;
pub(crate) mod review;
pub(crate) mod serve;
pub(crate) mod setup;
pub(crate) mod tensions;
pub(crate) mod trust;
pub(crate) mod turn;
pub(crate) mod ui;
pub(crate) mod undo;
pub(crate) mod why;
pub(crate) mod workspace;

use std::io::Read;

use forge_agents::Machine;
use forge_app::Context;
use forge_base::{Problem, text};

pub(crate) type Outcome = Result<(), Problem>;

const MAX_STDIN_BYTES: u64 = 1 << 20;

fn machine(context: &Context) -> Machine {
    Machine::new(context.home.user.as_deref(), |name| std::env::var_os(name))
}

/// The text of an argument, or of stdin if it is `-`.
fn text_or_stdin(argument: String) -> Result<String, Problem> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_STDIN_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_STDIN_BYTES {
        return Err(Problem::new("the text on stdin is longer than the limit of 1 MiB")
            .with_hint("send only the part that matters"));
    }
    Ok(text::decode_lossy(&bytes).trim_end_matches('\n').to_owned())
}

/// Refuses an empty or blank argument, which would match everything or nothing.
fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it must not be blank") } else { Ok(text.to_owned()) }
}
