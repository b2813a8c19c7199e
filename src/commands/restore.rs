use forge_app::{Context, history};

use super::{Outcome, changes};
use crate::ui::Ui;

/// Bring back the records that an operation wrote or took away
///
/// Records that a stash, a reset or a removal took away return, and so do those that the operation wrote, as it wrote
/// them. Nothing else changes, and nothing is removed.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// An operation of `forge log`
    #[arg(value_name = "OP")]
    operation: u64,

    /// Instead, set every file to what it held just after OP, even one that cannot be read
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let verb = if args.all { "Went back to" } else { "Restored the records of" };
    changes::report(ui, verb, &history::restore(&store, args.operation, args.all)?, store.project());
    Ok(())
}
