use std::path::PathBuf;

use forge_app::Context;
use forge_app::merge::{self, Resolved};
use serde_json::json;

use super::Outcome;
use crate::ui::Ui;

/// Resolve Git conflicts in Forge's files, record by record
///
/// Git usually does this by itself, through the merge driver that Forge sets up. Run this where it did not, as in a
/// fresh clone, or where both sides changed one value of a decision. An edit beats a delete. An edit that loses to
/// another is kept as a note or, for a decision, shown.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Act as Git's merge driver: merge three files into OURS
    #[arg(long, num_args = 4, value_names = ["BASE", "OURS", "THEIRS", "PATH"])]
    driver: Option<Vec<PathBuf>>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if let Some([base, ours, theirs, path]) = args.driver.as_deref() {
        match merge::drive(context, [base, ours, theirs], path)? {
            Some(warnings) => ui.warn(&warnings),
            None => ui.fail(),
        }
        return Ok(());
    }
    let Resolved { merged, warnings } = merge::resolve_conflicts(context)?;
    ui.warn(&warnings);
    ui.report(
        || json!({"merged": merged}),
        || match merged.is_empty() {
            true => "None of Forge's files has a conflict that it can merge\n".to_owned(),
            false => merged.iter().map(|merged| format!("Merged `{}`\n", merged.file)).collect(),
        },
    );
    Ok(())
}
