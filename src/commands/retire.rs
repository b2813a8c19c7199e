use forge_recall::Place;

use super::{Outcome, effects, not_blank};
use crate::ui::Ui;

/// Mark a record as no longer holding, or dismiss a candidate
///
/// The record leaves the brief, and its file stays. To put another in its place, use `forge add --supersedes`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its id, the start of that, or words that only it has
    #[arg(value_parser = not_blank)]
    id: String,

    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    effects::report(ui, &forge_decisions::retire(&place.store()?, &args.id, args.reason.as_deref())?);
    Ok(())
}
