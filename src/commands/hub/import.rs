use std::path::PathBuf;

use forge_app::Context;
use forge_app::hub::{self, Imported};
use serde_json::json;

use crate::commands::Outcome;
use crate::ui::{Ui, count};

/// Bring in workspace-hub's `store.json`
///
/// The file is only read. Run again, the import adds only what is new in it.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Usually `data/store.json` in its folder
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let imported = hub::import(context, &args.file)?;
    let text = || {
        if imported == Imported::default() {
            return "The hub already has everything in that file\n".to_owned();
        }
        let Imported { workspaces, notes, tasks } = imported;
        format!("Imported {}, {} and {}\n", count(workspaces, "workspace"), count(notes, "note"), count(tasks, "task"))
    };
    ui.report(|| json!(imported), text);
    Ok(())
}
