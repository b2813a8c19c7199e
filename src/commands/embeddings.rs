use std::path::{Path, PathBuf};

use forge_app::{Context, Memory};
use forge_base::Problem;
use forge_models::embedder::{Installed, MINI_LM, Source, State};
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::Ui;

/// Install the local model that recalls by meaning
///
/// With it, a query finds records that say the same thing in other words. It runs inside Forge, and no text leaves
/// this machine.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the model (87 MiB) from Hugging Face, or copy it from a folder
    ///
    /// The model is sentence-transformers/all-MiniLM-L6-v2, and each file must have its known checksum. HF_ENDPOINT
    /// names a mirror; HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE are honoured.
    Install {
        /// A folder with the model's config.json, vocab.txt and model.safetensors
        #[arg(value_hint = clap::ValueHint::DirPath)]
        folder: Option<PathBuf>,
    },
    /// Say whether the model is installed and intact
    Status,
    /// Delete the model
    Remove,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let home = context.home.forge.as_deref().ok_or_else(|| {
        Problem::new("there is no home directory to keep the model in").with_hint("set HOME or FORGE_HOME")
    })?;
    let models = forge_models::embedder::models_directory(home);
    match args.action {
        Action::Install { folder } => {
            let hub = || Source::hub(&|name| std::env::var(name).ok());
            install(&models, &folder.map_or_else(hub, |folder| Source::Folder(context.directory.join(folder))), ui)?;
            embed_this_project(context, ui)
        }
        Action::Status => status(&models, ui),
        Action::Remove => remove(&models, ui),
    }
}

fn install(models: &Path, source: &Source, ui: &Ui) -> Outcome {
    let bar = ui.byte_bar(MINI_LM.name(), MINI_LM.bytes());
    let outcome = forge_models::embedder::install(&MINI_LM, models, source, &mut |bytes| bar.set_position(bytes));
    bar.finish_and_clear();
    let changed = outcome? == Installed::Now;
    let (name, directory) = (MINI_LM.name(), MINI_LM.directory(models));
    ui.report(
        || summary(models, true, changed),
        || match changed {
            true => format!("Installed {name} in `{}`\n", directory.display()),
            false => format!("{name} is already installed in `{}`\n", directory.display()),
        },
    );
    Ok(())
}

/// Spares the first searches the wait. Other projects get their vectors as they are used.
fn embed_this_project(context: &Context, ui: &Ui) -> Outcome {
    const BATCH: usize = 100;
    let Some(store) = context.store_if_any()? else { return Ok(()) };
    let memory = Memory::read(&store, &context.home)?;
    let missing = forge_app::recall::embed_records(&memory, 0).unwrap_or(0);
    let bar = ui.count_bar("Embedding records", missing as u64);
    for _ in 0..missing.div_ceil(BATCH) {
        forge_app::recall::embed_records(&memory, BATCH);
        bar.inc(BATCH as u64);
    }
    bar.finish_and_clear();
    Ok(())
}

fn status(models: &Path, ui: &Ui) -> Outcome {
    let (name, directory) = (MINI_LM.name(), MINI_LM.directory(models));
    match MINI_LM.state(models) {
        State::Installed => {
            ui.report(
                || summary(models, true, false),
                || format!("{name} is installed in `{}`\n", directory.display()),
            );
        }
        State::Absent => {
            ui.report(|| summary(models, false, false), || format!("{name} is not installed\n"));
            ui.hint("`forge embeddings install` downloads it");
        }
        State::Damaged(file) => {
            let reason = format!("`{file}` is missing or has changed");
            return Err(forge_models::embedder::Error::Damaged { directory, reason }.into());
        }
    }
    Ok(())
}

fn remove(models: &Path, ui: &Ui) -> Outcome {
    let (name, changed) = (MINI_LM.name(), forge_models::embedder::remove(&MINI_LM, models)?);
    ui.report(
        || summary(models, false, changed),
        || if changed { format!("Removed {name}\n") } else { format!("{name} is not installed\n") },
    );
    Ok(())
}

fn summary(models: &Path, installed: bool, changed: bool) -> Value {
    let path = MINI_LM.directory(models);
    json!({"model": MINI_LM.repository, "path": path.to_string_lossy(), "installed": installed, "changed": changed})
}
