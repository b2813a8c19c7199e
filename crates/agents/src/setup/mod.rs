//! Putting Forge into clients' configuration files, finding it there, and taking it out again.

mod change;
mod connect;
mod exclude;
mod inspect;
mod receipt;
mod remove;
mod report;

pub use inspect::Finding;
pub use report::{Action, Change, Kept, Report, Step, name_taken};

pub use crate::config::{Part, Presence};
pub use crate::site::{Scope, Site};

/// One run of `forge setup`.
pub struct Setup<'a> {
    pub site: &'a Site,
    pub scope: Scope,
    pub dry_run: bool,
}
