//! The lock that orders a project's readers and writers. The system releases it when its process dies.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::Options;
use crate::error::{Error, Result};

const POLL: Duration = Duration::from_millis(25);

pub(crate) struct Lock(File);

impl Lock {
    pub(crate) fn acquire(local: &Path, options: &Options) -> Result<Self> {
        prepare(local)?;
        Self::on(local.join("lock"), options)
    }

    pub(crate) fn on(path: PathBuf, options: &Options) -> Result<Self> {
        let file = fs_err::OpenOptions::new().create(true).truncate(false).write(true).open(&path)?.into_file();
        match file.try_lock() {
            Ok(()) => return Ok(Self(file)),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => {}
        }
        // `lock` has no timeout, and polling `try_lock` would starve under contention. If nobody is left to
        // receive the lock, it is dropped at once.
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(file.lock().map(|()| Self(file))));
        let deadline = Instant::now() + options.lock_wait;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(lock) => return Ok(lock?),
                Err(_) if Instant::now() >= deadline || (options.give_up)() => return Err(Error::Busy(path)),
                Err(_) => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would do, but a child process that is just being started may share the descriptor.
        let _ = self.0.unlock();
    }
}

pub(crate) fn prepare(local: &Path) -> Result<()> {
    match fs_err::create_dir(local) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        _ => {}
    }
    // A link that came with a repository must not choose where private files go.
    if !fs_err::symlink_metadata(local)?.is_dir() {
        return Err(Error::InTheWay(local.to_owned()));
    }
    for name in [".gitignore", "lock"] {
        if local.join(name).is_symlink() {
            fs_err::remove_file(local.join(name))?;
        }
    }
    let ignore = local.join(".gitignore");
    if !ignore.metadata().is_ok_and(|file| file.len() > 0) {
        fs_err::write(ignore, "*\n")?;
    }
    Ok(())
}
