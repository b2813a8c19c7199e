//! How fresh a source is. Nothing here uses the network.

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::time;
use jiff::Timestamp;
use serde::Serialize;

use super::Website;
use super::files::{self, Failure, Figures, State, Status};
use crate::{Result, okf};

/// A source as `sources --json` lists it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub name: String,
    pub kind: &'static str,
    pub seed_url: Option<String>,
    pub status: Status,
    pub last_successful_refresh_at: Option<String>,
    pub concept_count: Option<usize>,
    pub warning_count: Option<usize>,
    pub valid: Option<bool>,
    pub last_error: Option<Failure>,
    pub refresh_in_progress: bool,
    pub next_refresh_allowed_at: Option<String>,
    pub bundle_path: PathBuf,
}

impl State {
    /// The status while no refresh runs.
    pub(super) fn status_at(&self, now: Timestamp, bundle: &Path, max_age: Duration) -> Status {
        let succeeded = self.last_successful_refresh_at.as_deref().and_then(time::parse);
        let is_recent = |at: Timestamp| Duration::try_from(now.duration_since(at)).unwrap_or_default() <= max_age;
        let has_failed = self.last_error.is_some();
        if !bundle.is_dir() {
            Status::Missing
        } else if has_failed && self.must_wait(now) || self.bundle.as_ref().is_some_and(|figures| !figures.valid) {
            Status::Failed
        } else if has_failed || !succeeded.is_some_and(is_recent) {
            Status::Stale
        } else {
            Status::Fresh
        }
    }

    /// Whether it is too early for an automatic refresh.
    pub(super) fn must_wait(&self, now: Timestamp) -> bool {
        self.next_refresh_allowed_at.as_deref().and_then(time::parse).is_some_and(|allowed| now < allowed)
    }
}

impl Website {
    /// The source as its files describe it; the bundle is not read. `max_age` overrides the manifest's.
    pub fn overview(&self, now: Timestamp, max_age: Option<Duration>) -> Overview {
        self.overview_from(self.state(), now, max_age)
    }

    /// As [`Self::overview`], but validates the bundle and saves the status. Fails if the source's files cannot be read.
    pub fn check(&self, now: Timestamp, max_age: Option<Duration>) -> Result<Overview> {
        let manifest = self.manifest()?;
        let before = self.state()?;
        let bundle = self.bundle_by(Some(&manifest));
        let figures = bundle.is_dir().then(|| Figures::of(&bundle, &okf::validate(&bundle)));
        // A refresh that runs, or ran meanwhile, knows better. A home that cannot be written is still checked.
        let lock = if self.is_locked() { None } else { self.try_lock().unwrap_or_default() };
        let is_refreshing = lock.is_none() && self.is_locked();
        let mut state = self.state()?;
        if !is_refreshing && state.last_refresh_completed_at == before.last_refresh_completed_at {
            state.bundle = figures.transpose()?;
        }
        if let Some(_lock) = lock {
            state.status = state.status_at(now, &bundle, manifest.max_age(max_age));
            state.last_checked_at = Some(time::format(now));
            state.refresh_in_progress = false;
            state.clone().save(&self.folder)?;
        }
        Ok(self.overview_from(Ok(state), now, max_age))
    }

    pub(super) fn state(&self) -> Result<State> {
        let path = self.folder.join(files::STATE);
        Ok(files::read(&path).map_err(|fault| files::unreadable(&path, fault))?.unwrap_or_default())
    }

    fn overview_from(&self, state: Result<State>, now: Timestamp, max_age: Option<Duration>) -> Overview {
        let manifest = self.manifest();
        let fault = manifest.as_ref().err().or(state.as_ref().err()).map(Failure::from);
        let manifest = manifest.ok();
        let state = state.unwrap_or_default();
        let bundle = self.bundle_by(manifest.as_ref());
        let is_refreshing = self.is_locked();
        let max_age = manifest.as_ref().map(|manifest| manifest.max_age(max_age)).unwrap_or_default();
        let status = match state.status_at(now, &bundle, max_age) {
            _ if fault.is_some() => Status::Failed,
            Status::Missing => Status::Missing,
            _ if is_refreshing => Status::Refreshing,
            status => status,
        };
        let figures = state.bundle.filter(|_| status != Status::Missing);
        Overview {
            name: self.name.clone(),
            kind: files::KIND,
            seed_url: manifest.map(|manifest| manifest.seed_url().to_owned()),
            status,
            last_successful_refresh_at: state.last_successful_refresh_at,
            concept_count: figures.as_ref().map(|figures| figures.concept_count),
            warning_count: figures.as_ref().map(|figures| figures.warning_count),
            valid: figures.map(|figures| figures.valid),
            last_error: fault.or(state.last_error),
            refresh_in_progress: is_refreshing,
            next_refresh_allowed_at: state.next_refresh_allowed_at,
            bundle_path: bundle,
        }
    }
}
