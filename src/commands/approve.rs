use forge_decisions::Approver;
use forge_recall::Place;

use super::{Outcome, effects, not_blank};
use crate::ui::Ui;

/// Commit to a leaning, or confirm a candidate
///
/// A candidate that was worded as a hedge becomes a leaning; approve it again to make it decided.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its id, the start of that, or words that only it has
    #[arg(value_parser = not_blank)]
    id: String,
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    effects::report(ui, &forge_decisions::approve(&place.store()?, &args.id, Approver::User)?);
    Ok(())
}
