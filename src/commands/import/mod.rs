//! `forge import`, with a module for each source.

mod gzoo;
mod transcripts;

use forge_app::Context;

use super::Outcome;
use crate::ui::Ui;

/// Bring in what was said or stored before Forge
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    source: Source,
}

#[derive(clap::Subcommand)]
enum Source {
    Gzoo(gzoo::Args),
    Transcripts(transcripts::Args),
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    match args.source {
        Source::Gzoo(args) => gzoo::run(args, context, ui),
        Source::Transcripts(args) => transcripts::run(args, context, ui),
    }
}
