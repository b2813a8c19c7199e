//! The lock that orders a project's readers and writers. The system releases it when its process dies.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::Options;
use crate::error::{Error, Result};
use crate::private;

const POLL: Duration = Duration::from_millis(25);

pub(crate) struct Lock(File);

impl Lock {
    pub(crate) fn acquire(local: &Path, options: &Options) -> Result<Self> {
        private::prepare_local_directory(local)?;
        Self::on(local.join("lock"), options)
    }

    pub(crate) fn on(path: PathBuf, options: &Options) -> Result<Self> {
        let file = private::options().create(true).truncate(false).open(&path)?.into_file();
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
