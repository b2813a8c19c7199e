use forge_app::Context;
use forge_app::records::{self, Effect, EffectKind};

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

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let outcome = records::retire(&context.store()?, &args.id, args.reason.as_deref())?;
    effects::report(ui, &outcome);
    hint_at_dismissal(ui, &outcome.effects);
    Ok(())
}

/// A dismissal is no operation, so `forge undo` would take back something else.
pub(super) fn hint_at_dismissal(ui: &Ui, effects: &[Effect]) {
    for Effect { record, .. } in effects.iter().filter(|effect| effect.what == EffectKind::Dismissed) {
        ui.hint(&format!("`forge approve {}` records it after all; `forge undo` does not cover candidates", record.id));
    }
}
