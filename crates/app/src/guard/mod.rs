//! The guard: finds what a change adds that the project's records rule out.
//!
//! `wording` reads what a statement plainly bans, `rules` makes rules of the live records, and a [`Check`] compares
//! each file before and after. Changes come from Git or from an agent's tool call. A false finding costs more than a
//! miss, so every step gives up in doubt.

mod cache;
mod check;
mod error;
mod finding;
mod git;
mod paths;
mod pattern;
mod regions;
mod rules;
mod tool;
mod uses;
mod wording;

pub use cache::{hold_back, take_held_back};
pub use check::{Change, Check, Report};
pub use error::{Error, Result};
pub use finding::{Citation, Finding};
pub use git::{Changes, check_changes};
pub use rules::Rules;
pub use tool::ToolCall;
