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
use forge_hub::{Access, Hub, Member, Members, Origin, Transaction, Via};
use forge_store::Project;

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

/// The project that `place` is in, if it has joined.
pub(super) fn member(context: &Context) -> Result<Option<Member>, Problem> {
    let Ok(Some(project)) = Project::discover(&context.directory, &context.home) else { return Ok(None) };
    Ok(Members::read(&context.home)?.of(&project).cloned())
}

/// Takes the project off the hub. Returns its name there, if it had joined.
pub(super) fn withdraw(context: &Context, dry_run: bool) -> Result<Option<String>, Problem> {
    let Some(member) = member(context)? else { return Ok(None) };
    if !dry_run {
        join::take_out(context, &member.name)?;
    }
    Ok(Some(member.name))
}

fn origin(context: &Context) -> Result<Origin, Problem> {
    Ok(Origin { via: Via::Command, project: member(context)?.map(|member| member.name) })
}

/// The workspace that was named, or else this project's.
fn named_or_own(name: Option<String>, origin: &Origin) -> Result<String, Problem> {
    name.or_else(|| origin.project.clone()).ok_or_else(|| {
        Problem::new("this is not a project that has joined the hub")
            .with_hint("name a workspace, or run `forge hub join`")
    })
}

fn write<T>(context: &Context, work: impl FnOnce(&Transaction<'_>) -> forge_hub::Result<T>) -> Result<T, Problem> {
    Ok(Hub::open(&context.home)?.transact(Access::Write, work)?)
}

/// A name or a short text, as one line that cannot steer a terminal.
pub(super) fn plain(text: &str) -> String {
    line(text, 300)
}
