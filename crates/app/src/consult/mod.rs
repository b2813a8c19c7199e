//! Has a model provider read turns and word the specification, at a cost that is bounded and visible.
//!
//! `forge-decisions` decides what may be recorded and never uses the network; `forge-providers` makes calls and
//! knows no records. This crate joins the two, and holds no lock while it waits for an answer.

mod choice;
mod error;
mod ledger;
mod meter;
mod prompts;
mod prose;
mod turns;
mod user_config;
mod watch;

pub use choice::Provider;
pub use error::Error;
pub use forge_models::providers::Settings;
pub use ledger::{DAYS_KEPT, Ledger, Spent, Trouble};
pub use turns::{Occasion, Readings};
pub use user_config::UserConfig;
