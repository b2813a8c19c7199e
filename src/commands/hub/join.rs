//! `forge hub join` and `forge hub leave`.

use forge_app::Context;
use forge_base::Problem;
use forge_store::Config;
use serde_json::json;

use super::{member, named_or_own, origin, plain, write};
use crate::commands::{Outcome, not_blank};
use crate::ui::{Ui, count};

/// Make this project a workspace of the hub
///
/// Its `forge serve` then offers the hub's tools, and its hooks deliver messages. Whoever can reach the hub and asks it
/// a question gets the matching records of its shelf, decisions and docs, unless you pass `--no-memory`. Run again, it
/// changes only what you name.
#[derive(clap::Args)]
pub(super) struct Join {
    /// What the others call it [default: the project's name]
    #[arg(value_parser = not_blank)]
    name: Option<String>,

    /// What it is, for the other agents
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,

    /// Do not answer questions from this project's memory
    #[arg(long)]
    no_memory: bool,

    /// Answer them from its memory again
    #[arg(long, conflicts_with = "no_memory")]
    memory: bool,
}

pub(super) fn join(args: Join, context: &Context, ui: &Ui) -> Outcome {
    let (store, earlier) = (context.store()?, member(context)?);
    let project = store.project();
    let folder = || project.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = args.name.or(earlier.as_ref().map(|member| member.name.clone()));
    let name = name.or_else(|| Config::read(project).name).unwrap_or_else(folder);
    let shares = (args.memory || args.no_memory).then_some(args.memory);
    let joined = write(context, |hub| hub.join(&context.home, project, &name, args.description.as_deref(), shares))?;
    let sharing = match joined.shares_memory {
        true => {
            "Whoever asks it a question gets the matching records of its shelf, decisions and docs.\n\
             Your prompts, candidates and code are never shared. `forge hub join --no-memory` shares nothing."
        }
        false => "Its memory is not shared. `forge hub join --memory` lets it answer questions.",
    };
    ui.report(
        || json!({"name": joined.name, "shares_memory": joined.shares_memory}),
        || format!("This project is `{}` in the hub.\n{sharing}\n", plain(&joined.name)),
    );
    if earlier.is_none() {
        ui.hint("restart your agent to give it the hub's tools; after `forge setup`, hooks deliver its messages");
        ui.hint("`forge hub leave` reverses this; `forge undo` does not");
    }
    Ok(())
}

/// Take a workspace out of the hub
///
/// Its open questions, asked and received, are closed. Its notes and tasks return if it joins again.
#[derive(clap::Args)]
pub(super) struct Leave {
    /// The workspace [default: this project]
    name: Option<String>,
}

pub(super) fn leave(args: Leave, place: &Context, ui: &Ui) -> Outcome {
    let name = named_or_own(args.name, &origin(place)?)?;
    let closed = take_out(place, &name)?;
    let tasks = if closed > 0 { format!(", which closed {}", count(closed, "open question")) } else { String::new() };
    ui.report(|| json!({"name": name, "closed_tasks": closed}), || format!("`{}` left the hub{tasks}\n", plain(&name)));
    Ok(())
}

/// Returns how many open questions that closed.
pub(super) fn take_out(context: &Context, name: &str) -> Result<usize, Problem> {
    let origin = origin(context)?;
    write(context, |hub| match hub.dismiss(&context.home, name)? && hub.find_workspace(name)?.is_none() {
        true => Ok(0),
        false => hub.leave(name, &origin),
    })
}
