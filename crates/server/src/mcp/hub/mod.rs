//! The `hub` toolset. Its calls can wait, for a message or a client, so they stay out of the other tools' queue.

mod calls;
mod requests;
mod sampling;
mod texts;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_app::Context;
use forge_hub::{Origin, Queue};
use rmcp::{Peer, RoleServer};

pub(crate) use self::requests::Request;

/// What the sessions of one server share.
pub(crate) struct Hub {
    context: Context,
    origin: Origin,
    pub(crate) queue: Queue,
    /// The session that last registered each name.
    bindings: Mutex<HashMap<String, Binding>>,
    sessions_started: AtomicU64,
}

#[derive(Clone)]
struct Binding {
    session: u64,
    peer: Peer<RoleServer>,
    offers_sampling: bool,
}

impl Hub {
    pub(crate) fn new(context: Context, origin: Origin) -> Arc<Self> {
        let queue = Queue::new(context.home.clone());
        Arc::new(Self { context, origin, queue, bindings: Mutex::default(), sessions_started: AtomicU64::new(0) })
    }

    pub(crate) fn session(self: &Arc<Self>) -> Session {
        Session { hub: self.clone(), id: self.sessions_started.fetch_add(1, Ordering::Relaxed) }
    }

    fn bindings(&self) -> MutexGuard<'_, HashMap<String, Binding>> {
        self.bindings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One client's connection or, in the modern era over HTTP, one request.
pub(crate) struct Session {
    hub: Arc<Hub>,
    id: u64,
}

impl Session {
    /// The workspaces that the caller is known to be: its project, and those that it registered.
    fn names(&self) -> Vec<String> {
        let bindings = self.hub.bindings();
        let bound = bindings.iter().filter(|(_, binding)| binding.session == self.id).map(|(name, _)| name);
        let mut names: Vec<String> = bound.chain(&self.hub.origin.project).cloned().collect();
        names.sort();
        names.dedup();
        names
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.hub.bindings().retain(|_, binding| binding.session != self.id);
    }
}
