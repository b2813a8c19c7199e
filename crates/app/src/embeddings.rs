//! Installing and removing the local model that recalls by meaning.

use std::path::PathBuf;

use forge_base::Problem;
pub use forge_models::embedder::Source;
use forge_models::embedder::{self, Installed, MINI_LM, State};

use crate::recall::embed_records;
use crate::{Context, Memory};

const BATCH: usize = 100;

pub struct Status {
    pub name: &'static str,
    /// `owner/name` on Hugging Face.
    pub repository: &'static str,
    pub directory: PathBuf,
    pub is_installed: bool,
    pub has_changed: bool,
}

/// `progress` is told how many bytes have come, of how many.
pub fn install(context: &Context, source: &Source, progress: &dyn Fn(u64, u64)) -> Result<Status, Problem> {
    let installed =
        embedder::install(&MINI_LM, &models(context)?, source, &mut |done| progress(done, MINI_LM.bytes()))?;
    Ok(Status { is_installed: true, has_changed: installed == Installed::Now, ..absent(context)? })
}

/// Spares this project's first searches the wait. Other projects get their vectors as they are used.
pub fn embed_project(context: &Context, progress: &dyn Fn(u64, u64)) -> Result<(), Problem> {
    let Some(store) = context.store_if_any()? else { return Ok(()) };
    let memory = Memory::read(&store, &context.home)?;
    let missing = embed_records(&memory, 0).unwrap_or(0);
    for done in (0..missing).step_by(BATCH) {
        progress(done as u64, missing as u64);
        embed_records(&memory, BATCH);
    }
    Ok(())
}

/// Fails if the model is damaged.
pub fn status(context: &Context) -> Result<Status, Problem> {
    let status = absent(context)?;
    match MINI_LM.state(&models(context)?) {
        State::Absent => Ok(status),
        State::Installed => Ok(Status { is_installed: true, ..status }),
        State::Damaged(file) => {
            Err(embedder::damaged(&status.directory, &format!("`{file}` is missing or has changed")))
        }
    }
}

pub fn remove(context: &Context) -> Result<Status, Problem> {
    Ok(Status { has_changed: embedder::remove(&MINI_LM, &models(context)?)?, ..absent(context)? })
}

fn absent(context: &Context) -> Result<Status, Problem> {
    let directory = MINI_LM.directory(&models(context)?);
    Ok(Status {
        name: MINI_LM.name(),
        repository: MINI_LM.repository,
        directory,
        is_installed: false,
        has_changed: false,
    })
}

fn models(context: &Context) -> Result<PathBuf, Problem> {
    context.home.forge.as_deref().map(embedder::models_directory).ok_or_else(|| {
        Problem::new("there is no home directory to keep the model in").with_hint("set HOME or FORGE_HOME")
    })
}
