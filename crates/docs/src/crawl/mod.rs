//! Copies documentation websites into bundles, and keeps the user's registered ones fresh.

mod crawler;
mod settings;
mod sources;

pub use crawler::{Access, Crawl, Crawled, Miss, Report};
pub use settings::{Mode, Policy, Settings};
pub use sources::{
    Failure, Manifest, Overview, Refresh, Registration, Serving, Sources, Status, Update, Website, is_name,
};
pub(crate) use sources::{Freshness, ServedWebsite};
