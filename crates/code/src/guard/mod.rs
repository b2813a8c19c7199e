//! The guard's checks: what a change or a command does that a [`Rule`] forbids.
//!
//! Changes come from Git or from an agent's tool call, and a [`Comparison`] holds each file, before and after, against
//! the rules. Nothing here runs a command that it reads.

mod baseline;
mod check;
mod command;
mod comparison;
mod content;
mod due;
mod example;
mod finding;
mod git;
mod glob;
mod paths;
mod pattern;
mod regions;
mod rule;
mod tool;
mod tree;
mod uses;

pub use baseline::Baseline;
pub use check::{Check, Kind};
pub use comparison::{Change, Comparison, Report};
pub use due::Due;
pub use example::Example;
pub use finding::Finding;
pub use git::{Changes, Fork, check_changes, check_turn};
pub use glob::is_glob;
pub use pattern::Pattern;
pub use rule::{Allowance, Citation, Rule, Target, is_within};
pub use tool::{Place, ToolCall};
pub use tree::{check_tree, survey};
