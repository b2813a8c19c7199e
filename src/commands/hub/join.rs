//! `forge hub join` and `forge hub leave`.

use forge_app::{Context, hub};
use serde_json::json;

use super::plain;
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
    let shares_memory = (args.memory || args.no_memory).then_some(args.memory);
    let joined = hub::join(context, args.name, args.description.as_deref(), shares_memory)?;
    let sharing = if joined.shares_memory {
        "Whoever asks it a question gets the matching records of its shelf, decisions and docs.\n\
         Your prompts, candidates and code are never shared. `forge hub join --no-memory` shares nothing."
    } else {
        "Its memory is not shared. `forge hub join --memory` lets it answer questions."
    };
    ui.report(|| json!(joined), || format!("This project is `{}` in the hub.\n{sharing}\n", plain(&joined.name)));
    if joined.is_new {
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

pub(super) fn leave(args: Leave, context: &Context, ui: &Ui) -> Outcome {
    let left = hub::leave(context, args.name)?;
    let tasks = match left.closed_tasks {
        0 => String::new(),
        closed => format!(", which closed {}", count(closed, "open question")),
    };
    ui.report(|| json!(left), || format!("`{}` left the hub{tasks}\n", plain(&left.name)));
    Ok(())
}
