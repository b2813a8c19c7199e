//! `forge import`, with a module for each source.

mod gzoo;
mod transcripts;

use forge_recall::Place;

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

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    match args.source {
        Source::Gzoo(args) => gzoo::run(args, place, ui),
        Source::Transcripts(args) => transcripts::run(args, place, ui),
    }
}
