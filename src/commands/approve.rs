use forge_app::Context;
use forge_app::records::{self, Approver};
use forge_app::spec::SECTION_PREFIX;

use super::{Outcome, artifacts, effects, not_blank};
use crate::ui::Ui;

/// Commit to a leaning, confirm a candidate, or approve a section of the specification
///
/// A candidate that was worded as a hedge becomes a leaning; approve it again to make it decided.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its id, the start of that, or words that only it has
    #[arg(value_parser = not_blank)]
    id: String,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if args.id.starts_with(SECTION_PREFIX) {
        return artifacts::approve(&[args.id], false, context, ui);
    }
    effects::report(ui, &records::approve(&context.store()?, &args.id, Approver::User)?);
    Ok(())
}
