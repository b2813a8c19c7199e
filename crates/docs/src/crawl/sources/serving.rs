//! A source behind the docs tools, whose calls start its refreshes. There is no timer.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use forge_net::Network;
use jiff::Timestamp;
use serde::Serialize;

use super::{Failure, Manifest, Refresh, Status, Website, files};
use crate::crawl::crawler::{Access, STACK_BYTES};
use crate::crawl::settings::Mode;

/// How long a call with nothing to answer from waits for another process's refresh.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(50);

/// The default never fetches.
#[derive(Clone, Default)]
pub struct Serving {
    /// Without it, nothing is refreshed.
    pub network: Option<Network>,
    /// Instead of each source's own.
    pub mode: Option<Mode>,
    pub max_age: Option<Duration>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Freshness {
    pub(crate) freshness_status: Status,
    pub(crate) last_successful_refresh_at: Option<String>,
    pub(crate) refresh_in_progress: bool,
    pub(crate) last_refresh_error: Option<Failure>,
    pub(crate) next_refresh_allowed_at: Option<String>,
}

pub(crate) struct ServedWebsite {
    pub(crate) website: Website,
    serving: Serving,
    refresh: Mutex<Option<JoinHandle<()>>>,
}

impl ServedWebsite {
    pub(crate) fn new(website: Website, serving: Serving) -> Self {
        Self { website, serving, refresh: Mutex::default() }
    }

    pub(crate) fn freshness(&self) -> Freshness {
        let overview = self.website.overview(Timestamp::now(), self.serving.max_age);
        // A refresh that has only just started holds no lock yet.
        let is_starting = overview.status == Status::Stale && self.is_refreshing();
        Freshness {
            freshness_status: if is_starting { Status::Refreshing } else { overview.status },
            last_successful_refresh_at: overview.last_successful_refresh_at,
            refresh_in_progress: overview.refresh_in_progress || is_starting,
            last_refresh_error: overview.last_error,
            next_refresh_allowed_at: overview.next_refresh_allowed_at,
        }
    }

    /// Starts a refresh in the background if one is due and allowed. Returns the mode that applies.
    pub(crate) fn refresh_if_due(&self) -> Mode {
        let Some(network) = self.serving.network.clone() else { return Mode::Off };
        let Ok(manifest) = self.website.manifest() else { return Mode::Off };
        let mode = self.serving.mode.unwrap_or(manifest.refresh.mode);
        let max_age = self.serving.max_age;
        if mode != Mode::Off && !self.is_refreshing() && self.website.is_due(&manifest, max_age) {
            let website = self.website.clone();
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            *self.refresh.lock().unwrap_or_else(PoisonError::into_inner) =
                thread.spawn(move || website.refresh_unattended(network, max_age)).ok();
        }
        mode
    }

    /// Whether the refresh that [`Self::refresh_if_due`] started is still running.
    pub(crate) fn is_refreshing(&self) -> bool {
        self.refresh.lock().unwrap_or_else(PoisonError::into_inner).as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Website {
    fn is_due(&self, manifest: &Manifest, max_age: Option<Duration>) -> bool {
        let Ok(state) = files::read_or_default::<files::State>(&self.folder.join(files::STATE)) else { return false };
        let now = Timestamp::now();
        let status = state.status_at(now, &self.bundle_by(Some(manifest)), manifest.max_age(max_age));
        status != Status::Fresh && !state.must_wait(now)
    }

    /// A failure is in the state afterwards, where the tools find it.
    fn refresh_unattended(&self, network: Network, max_age: Option<Duration>) {
        let start = Instant::now();
        let Ok(Some(lock)) = self.try_lock() else {
            while self.is_locked() && !self.bundle().is_dir() && start.elapsed() < PATIENCE {
                thread::sleep(POLL);
            }
            return;
        };
        // Another process may have just done it.
        if let Some(manifest) = self.manifest().ok().filter(|manifest| self.is_due(manifest, max_age)) {
            let access = &Access::new(network);
            let refresh = Refresh { access, clock: &Timestamp::now, progress: &|_| {}, force: false, dry_run: false };
            let _ = self.refresh_locked(&lock, &manifest, &refresh);
        }
    }
}
