//! The use cases of `forge docs`, and the docs that a project has attached.

mod attached;
mod bundles;
mod demo;
mod doctor;
mod inspector;
mod setup;
mod sources;
mod targets;

pub use attached::{Attached, attach, attached, attached_entries, attached_here, detach};
pub use bundles::{Crawling, OutputFolder, crawl, import, inspect, validate};
pub use demo::{DEMO_QUESTIONS, Demo, demo};
pub use doctor::{Checkup, Examination, doctor};
pub use forge_docs::crawl::{
    Failure, Miss, Mode, Overview, Policy, Registration, Report, Serving, Settings, Status, Update,
};
pub use forge_docs::library::{DEFAULT_RESULT_CHARS, Library, Read, ToolError};
pub use forge_docs::okf::{Code, Filter, Hit, Import, Issue, Search, Severity, Stats, Summary, Timestamps};
pub use forge_docs::packages::Environment as PackageEnvironment;
pub use forge_docs::{Progress, Stage};
pub use forge_net::Network;
pub use inspector::{Activation, INSPECTOR_FILE, Packet, activate, map};
pub use setup::{Setup, as_argument, shell_word};
pub use sources::{Checked, NewSource, UpdateOptions, Updated, add, check, remove, sources, update};
pub use targets::{Searched, Targets, open, search};
