//! The guard's checks: what a change adds that a [`Rule`] forbids.
//!
//! Changes come from Git or from an agent's tool call, and a [`Check`] compares each file before and after. A false
//! finding costs more than a miss, so every step gives up in doubt.

mod check;
mod finding;
mod git;
mod paths;
mod pattern;
mod regions;
mod rule;
mod tool;
mod uses;

pub use check::{Change, Check, Report};
pub use finding::Finding;
pub use git::{Changes, check_changes};
pub use rule::{Allowance, Citation, Rule, Target};
pub use tool::ToolCall;
