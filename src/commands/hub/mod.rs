//! `forge hub`.

mod import;
mod inbox;
mod join;
mod list;
mod send;
mod serve;

use forge_hub::{Access, Hub, Member, Members, Origin, Transaction, Via};
use forge_recall::Place;
use forge_search::budget::line;
use forge_store::{Problem, Project};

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

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    match args.command {
        Command::Join(args) => join::join(args, place, ui),
        Command::Leave(args) => join::leave(args, place, ui),
        Command::List(args) => list::run(args, place, ui),
        Command::Post(args) => send::post(args, place, ui),
        Command::Ask(args) => send::ask(args, place, ui),
        Command::Answer(args) => send::answer(args, place, ui),
        Command::Cancel(args) => send::cancel(args, place, ui),
        Command::Inbox(args) => inbox::run(args, place, ui),
        Command::Serve(args) => serve::run(args, place, ui),
        Command::Import(args) => import::run(args, place, ui),
    }
}

/// The project that `place` is in, if it has joined.
pub(super) fn member(place: &Place) -> Result<Option<Member>, Problem> {
    let Ok(Some(project)) = Project::discover(&place.directory, &place.home) else { return Ok(None) };
    Ok(Members::read(&place.home)?.of(&project).cloned())
}

/// Takes the project off the hub. Returns its name there, if it had joined.
pub(super) fn withdraw(place: &Place, dry_run: bool) -> Result<Option<String>, Problem> {
    let Some(member) = member(place)? else { return Ok(None) };
    if !dry_run {
        join::take_out(place, &member.name)?;
    }
    Ok(Some(member.name))
}

fn origin(place: &Place) -> Result<Origin, Problem> {
    Ok(Origin { via: Via::Command, project: member(place)?.map(|member| member.name) })
}

/// The workspace that was named, or else this project's.
fn named_or_own(name: Option<String>, origin: &Origin) -> Result<String, Problem> {
    name.or_else(|| origin.project.clone()).ok_or_else(|| {
        Problem::new("this is not a project that has joined the hub")
            .with_hint("name a workspace, or run `forge hub join`")
    })
}

fn write<T>(place: &Place, work: impl FnOnce(&Transaction<'_>) -> forge_hub::Result<T>) -> Result<T, Problem> {
    Ok(Hub::open(&place.home)?.transact(Access::Write, work)?)
}

/// A name or a short text, as one line that cannot steer a terminal.
pub(super) fn plain(text: &str) -> String {
    line(text, 300)
}
