use std::path::PathBuf;

use forge_app::Context;
use forge_app::embeddings::{self, Source, Status};
use serde_json::json;

use super::Outcome;
use crate::ui::{Ui, with_bar};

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
    match args.action {
        Action::Install { folder } => {
            let source = match folder {
                Some(folder) => Source::Folder(context.directory.join(folder)),
                None => Source::hub(&|name| std::env::var(name).ok()),
            };
            let bar = ui.byte_bar("Fetching the model", 0);
            let status = with_bar(bar, |progress| embeddings::install(context, &source, progress))?;
            report(&status, "already ", ui);
            with_bar(ui.count_bar("Embedding records", 0), |progress| embeddings::embed_project(context, progress))?;
        }
        Action::Status => {
            let status = embeddings::status(context)?;
            report(&status, "", ui);
            if !status.is_installed {
                ui.hint("`forge embeddings install` downloads it");
            }
        }
        Action::Remove => report(&embeddings::remove(context)?, "", ui),
    }
    Ok(())
}

fn report(status: &Status, already: &str, ui: &Ui) {
    let Status { name, repository, directory, is_installed, has_changed } = status;
    let path = directory.to_string_lossy();
    ui.report(
        || json!({"model": repository, "path": path, "installed": is_installed, "changed": has_changed}),
        || match (is_installed, has_changed) {
            (true, true) => format!("Installed {name} in `{path}`\n"),
            (true, false) => format!("{name} is {already}installed in `{path}`\n"),
            (false, true) => format!("Removed {name}\n"),
            (false, false) => format!("{name} is not installed\n"),
        },
    );
}
