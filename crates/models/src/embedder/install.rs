//! Puts a model in place whole or not at all, and takes it away.

use std::fs::TryLockError;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::embedder::error::{Error, Result};
use crate::embedder::model::{Model, State};
use crate::embedder::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installed {
    Already,
    Now,
}

/// Installs `model` under `models`, unless it is there and intact. `progress` gets the bytes fetched so far.
pub fn install(model: &Model, models: &Path, source: &Source, progress: &mut dyn FnMut(u64)) -> Result<Installed> {
    if model.state(models) == State::Installed {
        return Ok(Installed::Already);
    }
    fs_err::create_dir_all(models)?;
    let _lock = lock(models)?;
    let (staging, directory) = (staging(model, models), model.directory(models));
    let outcome = stage(model, &staging, source, progress).and_then(|()| {
        delete(&directory)?;
        Ok(fs_err::rename(&staging, &directory)?)
    });
    if outcome.is_err() {
        // The first error is the one to report, and the next install clears what is left.
        let _ = delete(&staging);
    }
    outcome.map(|()| Installed::Now)
}

/// Deletes `model` and any unfinished download of it. Returns whether it was there.
pub fn remove(model: &Model, models: &Path) -> Result<bool> {
    if !models.is_dir() {
        return Ok(false);
    }
    let _lock = lock(models)?;
    delete(&staging(model, models))?;
    delete(&model.directory(models))
}

fn stage(model: &Model, staging: &Path, source: &Source, progress: &mut dyn FnMut(u64)) -> Result<()> {
    delete(staging)?;
    fs_err::create_dir(staging)?;
    let mut fetched = 0;
    for file in model.files {
        let mut copy = fs_err::File::create(staging.join(file.name))?;
        source.fetch(model, file, |piece| {
            fetched += piece.len() as u64;
            progress(fetched);
            Ok(copy.write_all(piece)?)
        })?;
        copy.sync_all()?;
    }
    Ok(())
}

/// The name is fixed, so that killed installs do not pile up.
fn staging(model: &Model, models: &Path) -> PathBuf {
    models.join(format!(".{}.partial", model.name()))
}

fn lock(models: &Path) -> Result<std::fs::File> {
    let (file, _) = fs_err::File::create(models.join(".lock"))?.into_parts();
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Busy(models.to_owned())),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Returns whether there was anything to delete.
fn delete(path: &Path) -> Result<bool> {
    match if path.is_file() { fs_err::remove_file(path) } else { fs_err::remove_dir_all(path) } {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error.into()),
    }
}
