//! A source behind the docs tools, whose calls start its refreshes. There is no timer.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use forge_net::Network;
use jiff::Timestamp;
use serde_json::json;

use super::{Lock, Manifest, Refresh, Status, Website, files};
use crate::crawl::crawler::{Access, STACK_BYTES};
use crate::crawl::error::Error;
use crate::crawl::settings::Mode;
use crate::okf::{Freshness, Origin, Source, Wait};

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

struct Served {
    website: Website,
    serving: Serving,
    refresh: Mutex<Option<JoinHandle<()>>>,
}

impl Website {
    pub fn serve(&self, serving: &Serving) -> Source {
        let served = Served { website: self.clone(), serving: serving.clone(), refresh: Mutex::default() };
        Source { name: self.name.clone(), folder: self.bundle(), origin: Some(Arc::new(served)) }
    }

    fn is_due(&self, manifest: &Manifest, max_age: Option<Duration>) -> bool {
        let (now, bundle) = (Timestamp::now(), self.bundle_by(Some(manifest)));
        let max_age = max_age.unwrap_or(Duration::from_secs(manifest.refresh.max_age_seconds));
        let state = files::read_or_default::<files::State>(&self.folder.join(files::STATE));
        state.is_ok_and(|state| state.status_at(now, &bundle, max_age) != Status::Fresh && !state.must_wait(now))
    }

    /// A failure is in the state afterwards, where the tools find it.
    fn refresh_unattended(&self, network: Network, max_age: Option<Duration>) {
        let (access, start) = (Access::new(network), Instant::now());
        match Lock::acquire(self) {
            Ok(lock) => {
                // Another process may have just done it.
                if let Some(manifest) = self.manifest().ok().filter(|manifest| self.is_due(manifest, max_age)) {
                    let _ = self.refresh_locked(&lock, &manifest, &Refresh::new(&access, &Timestamp::now, &|_| {}));
                }
            }
            Err(Error::Locked(_)) => {
                while Lock::is_held(self) && !self.bundle().is_dir() && start.elapsed() < PATIENCE {
                    thread::sleep(POLL);
                }
            }
            Err(_) => {}
        }
    }
}

impl Origin for Served {
    fn seed_url(&self) -> String {
        self.website.manifest().map(|manifest| manifest.seed_url().to_owned()).unwrap_or_default()
    }

    fn freshness(&self) -> Freshness {
        let row = self.website.row(Timestamp::now(), self.serving.max_age);
        // A refresh that has only just started holds no lock yet.
        let is_starting = row.status == Status::Stale && self.is_refreshing();
        Freshness {
            freshness_status: if is_starting { Status::Refreshing } else { row.status }.name(),
            last_successful_refresh_at: row.last_successful_refresh_at,
            refresh_in_progress: row.refresh_in_progress || is_starting,
            last_refresh_error: row.last_error.map(|failure| json!(failure)),
            next_refresh_allowed_at: row.next_refresh_allowed_at,
        }
    }

    fn refresh_if_due(&self) -> Wait {
        let Some(network) = &self.serving.network else { return Wait::ForFirstBundle };
        let Ok(manifest) = self.website.manifest() else { return Wait::ForFirstBundle };
        let (mode, max_age) = (self.serving.mode.unwrap_or(manifest.refresh.mode), self.serving.max_age);
        if mode != Mode::Off && !self.is_refreshing() && self.website.is_due(&manifest, max_age) {
            let (website, network) = (self.website.clone(), network.clone());
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            *self.refresh.lock().unwrap_or_else(PoisonError::into_inner) =
                thread.spawn(move || website.refresh_unattended(network, max_age)).ok();
        }
        if mode == Mode::Blocking { Wait::Always } else { Wait::ForFirstBundle }
    }

    fn is_refreshing(&self) -> bool {
        self.refresh.lock().unwrap_or_else(PoisonError::into_inner).as_ref().is_some_and(|thread| !thread.is_finished())
    }
}
