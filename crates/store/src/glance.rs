//! Telling from a few folders that the files are still as the last look found them.
//!
//! A folder's time changes when a file in it is added, removed or replaced, which is all that Git and Forge do. Only an
//! edit in place goes unnoticed, until the next look.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use forge_base::files::{mix_bytes, read_file, stamp};
use forge_base::private;
use serde::{Deserialize, Serialize};

use crate::layout::Layout;
use crate::project::Project;
use crate::snapshot::Fingerprint;

/// A path as it was at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sight {
    path: PathBuf,
    /// 0 if nothing was there, and `None` if it was too young to tell.
    stamp: Option<i64>,
}

impl Sight {
    pub(crate) fn of(path: PathBuf, now: SystemTime) -> Self {
        let stamp = match path.metadata() {
            Ok(found) => stamp(&found, now),
            Err(error) => (error.kind() == ErrorKind::NotFound).then_some(0),
        };
        Self { path, stamp }
    }

    /// The JSON files in the layout's order, and then the folders that hold them.
    pub(crate) fn of_top(project: &Project, layout: &Layout, now: SystemTime) -> Vec<Self> {
        let files = layout.files.iter().map(|file| project.file(file.name));
        let folders = [project.own_directory(), project.shared_directory().to_owned()];
        files.chain(folders).map(|path| Self::of(path, now)).collect()
    }

    pub(crate) fn again(&self, now: SystemTime) -> Self {
        Self::of(self.path.clone(), now)
    }

    pub(crate) fn is_as(&self, other: &Self) -> bool {
        self.stamp.is_some() && self.stamp == other.stamp
    }

    pub(crate) fn all_hold(sights: &[Self]) -> bool {
        let now = SystemTime::now();
        sights.iter().all(|sight| sight.is_as(&sight.again(now)))
    }
}

/// What the last look found. It is a cache, and trouble with it only costs another look.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Look {
    /// See [`places`].
    pub(crate) places: u64,
    pub(crate) top: Vec<Sight>,
    pub(crate) folders: Vec<Sight>,
    pub(crate) fingerprint: Fingerprint,
}

/// A digest of where the store's paths lead, which changes with what Git ignores and with the projects above.
pub(crate) fn places(project: &Project, layout: &Layout) -> u64 {
    let files = layout.files.iter().map(|file| project.file(file.name));
    let all =
        files.chain(layout.roots(project).map(|(_, path)| project.file(&path))).chain([project.private_directory()]);
    all.fold(0, |digest, path| mix_bytes(digest, path.as_os_str().as_encoded_bytes()))
}

impl Look {
    fn path(project: &Project) -> PathBuf {
        let name = mix_bytes(0, format!("{:?}", project.scope()).as_bytes());
        project.private_directory().join(format!("look-{name:016x}"))
    }

    /// The last one, if no folder has changed since.
    pub(crate) fn standing(project: &Project, layout: &Layout) -> Option<Self> {
        let look: Self = postcard::from_bytes(&read_file(&Self::path(project)).ok()??).ok()?;
        (look.places == places(project, layout) && Sight::all_hold(&look.top) && Sight::all_hold(&look.folders))
            .then_some(look)
    }

    /// Under the lock. A reader that meets half of it cannot decode that, and looks for itself.
    pub(crate) fn save(&self, project: &Project) {
        let (path, bytes) = (Self::path(project), postcard::to_stdvec(self).unwrap_or_default());
        if !path.is_symlink() && read_file(&path).ok().flatten().is_none_or(|known| known != bytes) {
            let _ = std::fs::remove_file(&path);
            let _ = private::options().create_new(true).open(path).and_then(|mut file| file.write_all(&bytes));
        }
    }
}
