//! What a workspace needs of a source that is the copy of a website. The fetching is done elsewhere.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Source, ToolError, Workspace};
use crate::okf::error::Error;

const POLL: Duration = Duration::from_millis(10);

pub trait Origin: Send + Sync {
    fn seed_url(&self) -> String;

    fn freshness(&self) -> Freshness;

    /// Starts a refresh in the background if one is due and allowed.
    fn refresh_if_due(&self) -> Wait;

    /// Whether the refresh that [`Self::refresh_if_due`] started is still running.
    fn is_refreshing(&self) -> bool;
}

/// When a call waits for a refresh that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Always,
    /// Only if there is no bundle to answer from.
    ForFirstBundle,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Freshness {
    pub freshness_status: &'static str,
    pub last_successful_refresh_at: Option<String>,
    pub refresh_in_progress: bool,
    pub last_refresh_error: Option<Value>,
    pub next_refresh_allowed_at: Option<String>,
}

impl Source {
    /// `failure` is why the folder cannot be read, if it cannot.
    pub fn freshness(&self, failure: Option<&Error>) -> Freshness {
        // A folder is never fetched, so it has no refresh to report.
        let status = if failure.is_none() { "fresh" } else { "failed" };
        let local = || Freshness { freshness_status: status, ..Freshness::default() };
        let mut freshness = self.origin.as_ref().map_or_else(local, |origin| origin.freshness());
        if let (None, Some(failure)) = (&freshness.last_refresh_error, failure) {
            freshness.last_refresh_error = Some(json!({"message": failure.to_string()}));
        }
        freshness
    }
}

impl Workspace {
    /// Starts the refreshes that are due for a call on `source`, or on all, and waits for those that it must.
    pub fn freshen(&self, source: Option<&str>, give_up: &dyn Fn() -> bool) -> Result<(), ToolError> {
        let chosen: Vec<&Source> = self.chosen(source)?.into_iter().map(|number| &self.sources[number]).collect();
        let origins = chosen.iter().filter_map(|source| source.origin.as_deref());
        let started: Vec<(&dyn Origin, Wait)> = origins.map(|origin| (origin, origin.refresh_if_due())).collect();
        let has_bundle = || chosen.iter().any(|source| source.folder.is_dir());
        let holds_up =
            |(origin, wait): &(&dyn Origin, Wait)| origin.is_refreshing() && (*wait == Wait::Always || !has_bundle());
        while started.iter().any(holds_up) && !give_up() {
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}
