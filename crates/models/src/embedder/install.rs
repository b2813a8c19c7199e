//! Puts a model in place whole or not at all, and takes it away.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::lock::Lock;

use crate::embedder::model::{Model, State};
use crate::embedder::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installed {
    Already,
    Now,
}

/// Installs `model` under `models`, unless it is there and intact. `progress` gets the bytes fetched so far.
pub fn install(
    model: &Model,
    models: &Path,
    source: &Source,
    progress: &mut dyn FnMut(u64),
) -> Result<Installed, Problem> {
    if model.state(models) == State::Installed {
        return Ok(Installed::Already);
    }
    fs_err::create_dir_all(models).map_err(unwritable)?;
    let _lock = lock(models)?;
    let staging = staging(model, models);
    let directory = model.directory(models);
    let outcome = stage(model, &staging, source, progress).and_then(|()| {
        delete(&directory)?;
        fs_err::rename(&staging, &directory).map_err(unwritable)
    });
    if outcome.is_err() {
        // The first error is the one to report, and the next install clears what is left.
        let _ = delete(&staging);
    }
    outcome.map(|()| Installed::Now)
}

/// Deletes `model` and any unfinished download of it. Returns whether it was there.
pub fn remove(model: &Model, models: &Path) -> Result<bool, Problem> {
    if !models.is_dir() {
        return Ok(false);
    }
    let _lock = lock(models)?;
    delete(&staging(model, models))?;
    delete(&model.directory(models))
}

fn stage(model: &Model, staging: &Path, source: &Source, progress: &mut dyn FnMut(u64)) -> Result<(), Problem> {
    delete(staging)?;
    fs_err::create_dir(staging).map_err(unwritable)?;
    let mut fetched = 0;
    for file in model.files {
        let mut copy = fs_err::File::create(staging.join(file.name)).map_err(unwritable)?;
        source.fetch(model, file, |piece| {
            fetched += piece.len() as u64;
            progress(fetched);
            copy.write_all(piece).map_err(unwritable)
        })?;
        copy.sync_all().map_err(unwritable)?;
    }
    Ok(())
}

/// The name is fixed, so that killed installs do not pile up.
fn staging(model: &Model, models: &Path) -> PathBuf {
    models.join(format!(".{}.partial", model.name()))
}

fn lock(models: &Path) -> Result<Lock, Problem> {
    Lock::try_acquire(&models.join(".lock")).map_err(unwritable)?.ok_or_else(|| {
        Problem::new(format!("another process is changing the models in `{}`", models.display()))
            .with_hint("try again when it has finished")
    })
}

fn unwritable(error: io::Error) -> Problem {
    Problem::new(error.to_string())
        .with_hint("check that the disk has space, or set FORGE_HOME to a folder that you can write in")
}

/// Returns whether there was anything to delete.
fn delete(path: &Path) -> Result<bool, Problem> {
    match if path.is_file() { fs_err::remove_file(path) } else { fs_err::remove_dir_all(path) } {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(unwritable(error)),
    }
}
