//! Copies documentation websites into bundles, and keeps the user's registered ones fresh.

mod crawler;
mod error;
mod settings;
mod sources;

pub use crawler::{Access, Crawl, Crawled, Miss, MissKind, Progress, Report, start_address};
pub use error::{Error, Result};
pub use settings::{Mode, Policy, Settings};
pub use sources::{
    Changes, Failure, Manifest, Refresh, Registration, Row, Serving, Sources, Status, Update, Website, is_name,
};
