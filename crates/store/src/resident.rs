//! What a running server keeps of a project between calls, so that it reads only what has changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use jiff::Timestamp;
use rusqlite::Connection;

use crate::error::Result;
use crate::glance::{Look, Sight, places};
use crate::idle::Idle;
use crate::journal::Journal;
use crate::layout::Layout;
use crate::project::Project;
use crate::scan::Scan;
use crate::snapshot::{File, Files, Fingerprint, Snapshot};
use crate::watch::Watch;

/// Holds the project that was used last.
#[derive(Default)]
pub struct Resident {
    files: Mutex<Option<Kept>>,
    pub(crate) cache: Idle<Connection>,
}

/// The files when a session had journaled all of them.
pub(crate) struct Kept {
    pub(crate) look: Look,
    pub(crate) files: Arc<Files>,
    /// What this process has written since. A scan that finds the same bytes need not parse them.
    pub(crate) written: Vec<(String, Arc<File>)>,
    pub(crate) watch: Option<Watch>,
    /// The journal's newest operation. One that lacks it has not seen these files.
    pub(crate) newest: Option<(u64, Timestamp)>,
}

impl Resident {
    fn slot(&self) -> MutexGuard<'_, Option<Kept>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A session that fails gives nothing back, so the next one starts afresh.
    pub(crate) fn take(&self) -> Option<Kept> {
        let mut kept = self.slot().take()?;
        for (path, file) in kept.written.drain(..) {
            Arc::make_mut(&mut kept.files).insert(path, file);
        }
        Some(kept)
    }

    pub(crate) fn wrote(&self, files: Vec<(String, Arc<File>)>) {
        if let Some(kept) = self.slot().as_mut() {
            kept.written.extend(files);
        }
    }

    pub(crate) fn keep(&self, kept: Kept) {
        *self.slot() = Some(kept);
    }

    /// Whether values were derived from the files that it holds.
    pub(crate) fn is_warm(&self) -> bool {
        self.slot().as_ref().is_some_and(|kept| kept.files.values().take(100).any(|file| file.derived.get().is_some()))
    }

    /// The files' fingerprint, if it is sure that none has changed.
    pub(crate) fn unchanged(&self, project: &Project, layout: &Layout) -> Option<Fingerprint> {
        let mut slot = self.slot();
        let Kept { look, watch, .. } = slot.as_mut().filter(|kept| kept.look.places == places(project, layout))?;
        let is_quiet = look.fingerprint.is_clean && watch.as_mut()?.changed()?.is_empty() && Sight::all_hold(&look.top);
        is_quiet.then_some(look.fingerprint)
    }
}

impl Kept {
    /// Looks at what has changed since. `top` is as that is now. `None` if it takes a whole scan.
    pub(crate) fn follow<'a>(
        &mut self,
        project: &'a Project,
        layout: &'static Layout,
        journal: &Journal,
        top: &[Sight],
    ) -> Result<Option<(Scan<'a>, Snapshot)>> {
        // Before the events, so that a later change shows in the one or the other.
        let now = SystemTime::now();
        let sights = self.look.folders.iter().map(|sight| sight.again(now)).collect();
        let is_known = |(number, time)| journal.heading(number).is_ok_and(|operation| operation.time == time);
        let can_follow = self.look.places == places(project, layout)
            && self.look.fingerprint.is_clean
            && self.newest.is_some_and(is_known);
        let Some(changed) = self.watch.as_mut().filter(|_| can_follow).and_then(Watch::changed) else {
            return Ok(None);
        };
        let json = layout.files.iter().zip(self.look.top.iter().zip(top)).filter(|(_, (then, now))| !then.is_as(now));
        let paths: Vec<String> =
            std::mem::take(changed).into_iter().chain(json.map(|(file, _)| file.name.to_owned())).collect();
        let mut seen = HashMap::new();
        for path in &paths {
            seen.extend(journal.seen_of(path)?.map(|known| (path.clone(), known)));
        }
        let mut scan = Scan::new(project, layout, seen);
        let Some(snapshot) = scan.only(std::mem::take(&mut self.files), &paths) else { return Ok(None) };
        (scan.sights, scan.watch) = (sights, self.watch.take());
        Ok(Some((scan, snapshot)))
    }
}
