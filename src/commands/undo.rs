use forge_app::Context;

use super::{Outcome, changes};
use crate::ui::Ui;

/// Take back the last change that Forge made to the records
///
/// That is the newest operation of `forge log` that is not undone, which need not be your last command. Candidates,
/// attached docs, sources, settings, `setup` and the hub are not in the log, and it leaves them alone.
///
/// Repeat it to go further back. It refuses if the records have changed since, and skips hand edits, pulls and
/// checkouts unless one is named.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// An operation of `forge log` to take back instead
    #[arg(value_name = "OP")]
    operation: Option<u64>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    changes::report(ui, "Undid", &store.undo(args.operation)?, store.project());
    Ok(())
}
