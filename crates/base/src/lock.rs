//! Locks between processes. The system releases one when its process dies.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::private;

const POLL: Duration = Duration::from_millis(25);

/// Held until it is dropped. Its file must never be replaced by a rename.
pub struct Lock(File);

impl Lock {
    /// `None` if another holds it.
    pub fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        Self::acquire(path, Duration::ZERO, &|| true)
    }

    /// Whether any process holds it. Asking writes nothing, but keeps others from acquiring it for a moment.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// `None` if another still holds it after `wait`, or once `give_up` says so.
    pub fn acquire(path: &Path, wait: Duration, give_up: &dyn Fn() -> bool) -> io::Result<Option<Self>> {
        let file = private::options().create(true).truncate(false).open(path)?.into_file();
        match file.try_lock() {
            Ok(()) => return Ok(Some(Self(file))),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if wait.is_zero() => return Ok(None),
            Err(TryLockError::WouldBlock) => {}
        }
        // `lock` has no timeout, and polling `try_lock` would starve under contention. If nobody is left to
        // receive the lock, it is dropped at once.
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(file.lock().map(|()| Self(file))));
        let started = Instant::now();
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(lock) => return lock.map(Some),
                Err(_) if started.elapsed() >= wait || give_up() => return Ok(None),
                Err(_) => {}
            }
        }
    }

    /// Waits for as long as another holds it.
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = private::options().create(true).truncate(false).open(path)?.into_file();
        file.lock().map(|()| Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would do, but a child process that is just being started may share the descriptor.
        let _ = self.0.unlock();
    }
}
