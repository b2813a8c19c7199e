//! Work that is written down before it is begun, so that the next process can finish it.
//!
//! Each entry is a file that its owner keeps locked. One that nobody holds was left behind.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_base::lock::Lock;
use forge_base::private;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::{Options, Store};

pub(crate) const FOLDER: &str = "spool";
const VERSION: u32 = 1;
/// An owner fills its file at once, so one that stays empty for this long has none.
const EMPTY_SECONDS: u64 = 60;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    milliseconds: i64,
    worktree: String,
    work: T,
}

/// An entry that this process holds. Dropping it leaves the work to the next one.
pub struct Spooled {
    file: File,
    path: Option<PathBuf>,
}

impl Spooled {
    pub fn finish(mut self) {
        // At worst the work is offered again.
        let _ = self.path.take().map(std::fs::remove_file);
    }

    fn create(folder: &Path, name: &str, bytes: &[u8]) -> Result<Self> {
        if folder.is_symlink() {
            return Err(Error::InTheWay(folder.to_owned()));
        }
        private::create_directory(folder)?;
        let path = folder.join(name);
        let mut file = private::options().create_new(true).open(&path)?.into_file();
        match file.lock().and_then(|()| file.write_all(bytes)) {
            Ok(()) => Ok(Self { file, path: Some(path) }),
            Err(error) => fs_err::remove_file(path).and(Err(error)).map_err(Error::from),
        }
    }

    /// With its bytes, unless a living process holds it or has finished it.
    fn claim(path: &Path) -> Option<(Self, Vec<u8>)> {
        let mut file = File::open(path).ok()?;
        let mut bytes = Vec::new();
        file.try_lock().ok().filter(|()| path.exists())?;
        file.read_to_end(&mut bytes).ok()?;
        Some((Self { file, path: Some(path.to_owned()) }, bytes))
    }

    fn is_old(&self) -> bool {
        let age = self.file.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age.as_secs() >= EMPTY_SECONDS)
    }
}

impl Drop for Spooled {
    fn drop(&mut self) {
        // Most entries are finished within milliseconds, and need never reach the disk.
        if self.path.is_some() {
            let _ = self.file.sync_data();
        }
        let _ = self.file.unlock();
    }
}

impl Store {
    /// Writes `work` down. It must hold no secret. This waits for no other process.
    pub fn spool(&self, work: &impl Serialize) -> Result<Spooled> {
        let now = self.now();
        let worktree = self.project.scope().0.to_owned();
        let entry = Envelope { version: VERSION, milliseconds: now.as_millisecond(), worktree, work };
        let bytes = serde_json::to_vec(&entry).map_err(std::io::Error::from)?;
        let name = format!("{:020}-{}.json", now.as_nanosecond(), std::process::id());
        let create = |directory: PathBuf| Spooled::create(&directory.join(FOLDER), &name, &bytes);
        // A sandbox may keep hooks from writing to `.git`.
        (self.project.prepare_personal_directory().and_then(create))
            .or_else(|_| self.project.prepare_local_directory().and_then(create))
    }

    /// The entries, oldest first, whether or not somebody is at work on them.
    pub fn spooled(&self) -> Vec<PathBuf> {
        let (personal, local) = (self.project.personal_directory(), self.project.local_directory());
        let mut files = entries(&personal);
        let more = if local == personal { Vec::new() } else { entries(&local) };
        if !more.is_empty() && !self.project.has_planted_files() {
            files.extend(more);
        }
        files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        files
    }

    /// Offers what was left behind to `take`, oldest first, with the store as of that worktree and moment.
    ///
    /// `take` says whether the work is over. It may be offered work that was done just before a crash.
    pub fn drain_spool<T: DeserializeOwned, E: From<Error>>(
        &self,
        own: Option<&Spooled>,
        mut take: impl FnMut(&Self, T) -> Result<bool, E>,
    ) -> Result<(), E> {
        let is_earlier =
            |path: &PathBuf| own.and_then(|own| own.path.as_ref()).is_none_or(|own| path.file_name() < own.file_name());
        let earlier: Vec<PathBuf> = self.spooled().into_iter().filter(is_earlier).collect();
        if earlier.is_empty() {
            return Ok(());
        }
        // One process at a time, since a correction must not overtake what it corrects.
        let _lock = self.options.lock(self.project.prepare_local_directory()?.join("spool.lock"))?;
        for (spooled, bytes) in earlier.iter().filter_map(|path| Spooled::claim(path)) {
            let is_over = match serde_json::from_slice::<Envelope<T>>(&bytes) {
                Ok(entry) if entry.version == VERSION => take(&self.as_of(&entry), entry.work)?,
                // Its owner was killed in mid-write, before it had answered.
                Err(error) if error.is_eof() => !bytes.is_empty() || spooled.is_old(),
                _ => false,
            };
            if is_over {
                spooled.finish();
            }
        }
        Ok(())
    }

    /// Runs `work` unless another process is in such a call for this project.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> Result<Option<T>> {
        let path = self.project.prepare_local_directory()?.join("background.lock");
        Ok(Lock::try_acquire(&path)?.map(|_lock| work()))
    }

    fn as_of<T>(&self, entry: &Envelope<T>) -> Self {
        let is_there = |project: &crate::Project| project.scope().0 == entry.worktree;
        let others = if is_there(&self.project) { Vec::new() } else { self.project.in_other_worktrees() };
        let project = others.into_iter().find(is_there).unwrap_or_else(|| self.project.clone());
        let then = Timestamp::from_millisecond(entry.milliseconds).unwrap_or_else(|_| self.now());
        Self {
            open: None,
            project,
            layout: self.layout,
            join: self.join,
            options: Options { clock: Arc::new(move || then), ..self.options.clone() },
        }
    }
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let folder = Some(directory.join(FOLDER)).filter(|folder| !folder.is_symlink() && !directory.is_symlink());
    let files = folder.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file())).map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "json")).collect()
}
