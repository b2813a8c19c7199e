//! Putting Forge into clients' configuration files, finding it there, and taking it out again.

mod change;
mod connect;
mod entry;
mod exclude;
mod file;
mod inspect;
mod receipt;
mod remove;
mod report;
mod site;
mod targets;

pub use entry::{HOOK_COMMAND, Presence};
pub use inspect::Finding;
pub use report::{Action, Change, Kept, Report, Step};
pub use site::{Scope, Setup, Site};
pub use targets::Part;
