//! A project's files under `.forge/`, the journal of every change to them, and the one path that writes both.
//!
//! The store knows files and records, not what they mean: a [`Layout`] from above names the files to track.

mod config;
mod consent;
mod derived;
mod document;
mod driver;
mod error;
mod git;
mod glance;
mod health;
mod history;
mod idle;
mod journal;
mod layout;
mod local;
mod lock;
mod loss;
mod memos;
pub mod merge;
mod project;
mod purge;
mod registry;
mod resident;
mod revision;
mod scan;
mod scope;
mod session;
mod share;
mod snapshot;
mod spool;
mod staging;
mod watch;
mod worktrees;
mod write;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

pub use config::{Config, GuardMode};
pub use consent::RECEIPT;
pub use derived::ReadAhead;
pub use document::{Change, Document, ROOT, Version, id_of};
pub use error::{Error, Result};
pub use git::{Blobs, Repository, Stages};
pub use history::{Moment, Reverted};
pub use journal::{Kind, Memo, MemoBody, NewMemo, Operation, State, compact};
pub use layout::{Format, JsonFile, Layout, MAX_DEPTH, RecordFolder};
pub use local::prepare_local_directory;
pub use memos::{Arrived, Durability, Memos};
pub use project::{Home, Project, resolve_directory};
pub use purge::{Purge, Purged};
pub use registry::{Registered, Registry};
pub use resident::Resident;
pub use scope::Scope;
pub use share::Share;
pub use snapshot::{Fingerprint, Snapshot};
pub use spool::Spooled;
pub use write::{Draft, Step, Written};

/// What the caller decides about time and waiting.
#[derive(Clone)]
pub struct Options {
    pub clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
    /// How long to wait for another process's write.
    pub lock_wait: Duration,
    /// Asked while waiting for the lock; `true` ends the wait.
    pub give_up: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Told of each step of a write as it completes.
    pub on_step: Arc<dyn Fn(Step) + Send + Sync>,
    /// The program that Git should run as the merge driver. Without one, Git is not configured.
    pub program: Option<std::path::PathBuf>,
    /// For a process that serves many calls.
    pub resident: Option<Arc<Resident>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            clock: Arc::new(Timestamp::now),
            lock_wait: Duration::from_secs(20),
            give_up: Arc::new(|| false),
            on_step: Arc::new(|_| {}),
            program: None,
            resident: None,
        }
    }
}

/// Adds to the JSON file of this name what another worktree had in its own copy, and loses nothing.
pub type Join = fn(&mut Draft<'_>, &str, &Document, &Project) -> Result<()>;

/// One project's store. Each call locks, finds out what has changed, and lets go.
#[derive(Clone)]
pub struct Store {
    project: Project,
    layout: &'static Layout,
    options: Options,
    /// Without one, the copy of a worktree is set aside.
    join: Option<Join>,
    /// See [`Self::keeping_open`].
    open: Option<Arc<idle::Databases>>,
}

impl Store {
    pub fn new(project: Project, layout: &'static Layout, options: Options) -> Self {
        Self { project, layout, options, join: None, open: None }
    }

    pub fn joining_by(self, join: Join) -> Self {
        Self { join: Some(join), ..self }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The same store, for work that is not worth a long wait for another process.
    pub fn waiting_at_most(&self, wait: Duration) -> Self {
        Self {
            options: Options { lock_wait: wait.min(self.options.lock_wait), ..self.options.clone() },
            ..self.clone()
        }
    }

    pub fn now(&self) -> Timestamp {
        (self.options.clock)()
    }

    /// Returns the present state, after finishing an interrupted write and journaling outside changes.
    pub fn read(&self) -> Result<Snapshot> {
        Ok(session::Session::open(self, session::Access::Read)?.into_snapshot())
    }

    /// The fingerprint of the files as they are.
    pub fn look(&self) -> Result<Fingerprint> {
        let unchanged =
            self.options.resident.as_ref().and_then(|resident| resident.unchanged(&self.project, self.layout));
        unchanged.map_or_else(|| Ok(self.read()?.fingerprint()), Ok)
    }

    /// The same at a cost that does not grow, but blind to an edit in place. `None` if that takes a look.
    pub fn glance(&self) -> Option<Fingerprint> {
        glance::Look::standing(&self.project, self.layout).map(|look| look.fingerprint)
    }

    /// As [`Self::read_with`], for a caller that shows the warnings: offers to restore then end with the next write.
    pub fn read_for_brief<T>(&self, read: impl FnOnce(Memos<'_>) -> T) -> Result<(Snapshot, T)> {
        let session = session::Session::open(self, session::Access::Read)?;
        for offer in &session.snapshot.offers {
            // At worst the offer is shown once more.
            let _ = session.writable_journal().map(|journal| journal.mark_offer_shown(offer.operation));
        }
        let value = read(session.memos(self.now()));
        Ok((session.into_snapshot(), value))
    }
}
