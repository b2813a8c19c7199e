use std::path::PathBuf;

use forge_app::Context;
use forge_hub::{Imported, OldStore};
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
    let old = OldStore::read(&context.directory.join(args.file))?;
    let imported = super::write(context, |store| store.import(&old))?;
    let text = || match &imported {
        nothing if *nothing == Imported::default() => "The hub already has everything in that file\n".to_owned(),
        Imported { workspaces, notes, tasks } => {
            format!(
                "Imported {}, {} and {}\n",
                count(*workspaces, "workspace"),
                count(*notes, "note"),
                count(*tasks, "task")
            )
        }
    };
    ui.report(|| json!(imported), text);
    Ok(())
}
