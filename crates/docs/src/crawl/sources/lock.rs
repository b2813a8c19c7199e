//! One refresh of a source at a time.
//!
//! Forge holds a lock of the operating system, which ends with its process. It also writes OKFy's lock file, so that
//! the two tools keep out of each other's way.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::time;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::Website;
use crate::crawl::error::{Error, Result};

const LOCK: &str = ".forge.lock";
const MARKER: &str = ".refresh.lock";
const OWNER: &str = "forge";
const OKFY_LOCK_SECONDS: i64 = 30 * 60;
/// A process that only asks for the status holds the lock for a moment, and is waited for.
const ATTEMPTS: usize = 20;
const PAUSE: Duration = Duration::from_millis(10);

pub(super) struct Lock {
    file: File,
    marker: PathBuf,
}

impl Lock {
    pub(super) fn acquire(website: &Website) -> Result<Self> {
        let locked = || Error::Locked(website.name.clone());
        let mut options = fs_err::OpenOptions::new();
        let file = options.create(true).truncate(false).write(true).open(website.folder.join(LOCK))?.into_file();
        let is_taken = |_| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        let marker = website.folder.join(MARKER);
        if (0..ATTEMPTS).all(|attempt| is_taken(attempt) && pause()) || is_held_by_okfy(&marker) {
            return Err(locked());
        }
        let _ = std::fs::remove_file(&marker);
        let mut written = match fs_err::File::create_new(&marker) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(locked()),
            written => written?,
        };
        let lock = Self { file, marker };
        let owner = json!({"pid": std::process::id(), "createdAt": time::format(Timestamp::now()), "owner": OWNER});
        written.write_all(format!("{owner:#}\n").as_bytes())?;
        Ok(lock)
    }

    /// Whether a live process is refreshing the source.
    pub(super) fn is_held(website: &Website) -> bool {
        let marker = website.folder.join(MARKER);
        let is_taken = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        marker.exists() && (File::open(website.folder.join(LOCK)).is_ok_and(is_taken) || is_held_by_okfy(&marker))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.marker);
        // Closing would do, but a child process that is just being started may share the descriptor.
        let _ = self.file.unlock();
    }
}

fn pause() -> bool {
    std::thread::sleep(PAUSE);
    true
}

fn is_held_by_okfy(marker: &Path) -> bool {
    let owner: Value =
        std::fs::read(marker).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let age = owner["createdAt"].as_str().and_then(time::parse).map(|at| Timestamp::now().as_second() - at.as_second());
    owner["owner"] != OWNER
        && age.is_some_and(|age| age.abs() < OKFY_LOCK_SECONDS)
        && owner["pid"].as_u64().is_some_and(may_be_alive)
}

/// Only Linux tells without another program. Elsewhere the lock's age decides, as it does for OKFy.
fn may_be_alive(pid: u64) -> bool {
    !cfg!(target_os = "linux") || Path::new("/proc").join(pid.to_string()).exists()
}
