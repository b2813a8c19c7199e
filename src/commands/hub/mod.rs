//! `forge hub`.

mod import;
mod inbox;
mod join;
mod list;
mod send;
mod serve;

use forge_app::Context;
use forge_base::Problem;
use forge_base::budget::line;

use super::Outcome;
use crate::ui::Ui;

/// Exchange notes and questions with other workspaces
///
/// On one machine, run `forge hub join` in each project: their agents then get the hub's tools, and hooks deliver what
/// comes for them. `forge hub serve` offers the same over HTTP.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Join(join::Join),
    Leave(join::Leave),
    List(list::Args),
    Post(send::Post),
    Ask(send::Ask),
    Answer(send::Answer),
    Cancel(send::Cancel),
    Inbox(inbox::Args),
    Serve(serve::Args),
    Import(import::Args),
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    match args.command {
        Command::Join(args) => join::join(args, context, ui),
        Command::Leave(args) => join::leave(args, context, ui),
        Command::List(args) => list::run(args, context, ui),
        Command::Post(args) => send::post(args, context, ui),
        Command::Ask(args) => send::ask(args, context, ui),
        Command::Answer(args) => send::answer(args, context, ui),
        Command::Cancel(args) => send::cancel(args, context, ui),
        Command::Inbox(args) => inbox::run(args, context, ui),
        Command::Serve(args) => serve::run(args, context, ui),
        Command::Import(args) => import::run(args, context, ui),
    }
}

/// Runs one of the hub's calls that wait.
fn block_on<T>(call: impl Future<Output = Result<T, impl Into<Problem>>>) -> Result<T, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    runtime.map_err(|error| Problem::new(format!("cannot start: {error}")))?.block_on(call).map_err(Into::into)
}

/// A name or a short text, as one line that cannot steer a terminal.
pub(super) fn plain(text: &str) -> String {
    line(text, 300)
}
