use forge_app::Context;
use forge_app::records::{self, Approver, Closing};

use super::{Outcome, effects, not_blank};
use crate::ui::Ui;

/// Close a tension
///
/// Without a flag, both records stay. A tension also closes by itself when one side is retired or replaced.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its id, the start of that, or words that only it has
    #[arg(value_parser = not_blank)]
    id: String,

    /// Keep this side, in place of the other
    #[arg(long, value_name = "ID", value_parser = not_blank, conflicts_with = "dismiss")]
    keep: Option<String>,

    /// Say that there was no conflict, which makes Forge quieter
    #[arg(long)]
    dismiss: bool,

    /// How it was settled
    #[arg(long, alias = "resolution", value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let both_stay = if args.dismiss { Closing::Dismiss } else { Closing::Resolve };
    let closing = args.keep.as_deref().map_or(both_stay, Closing::Keep);
    let resolution = args.reason.as_deref().unwrap_or_default();
    effects::report(ui, &records::resolve(&context.store()?, &args.id, closing, resolution, Approver::User)?);
    if args.keep.is_none() && !args.dismiss {
        ui.hint(
            "both records stay, and the guard allows what either chooses; to drop one, `forge undo` and use `--keep`",
        );
    }
    Ok(())
}
