//! `forge hub post`, `ask`, `answer` and `cancel`.

use std::time::Duration;

use forge_app::Context;
use forge_app::hub::{self, Asked, MAX_DEADLINE, NewNote, NewTask, Origin, Queue, Status};
use forge_base::{Problem, secrets};
use serde_json::json;

use super::{block_on, plain};
use crate::commands::{Outcome, not_blank, text_or_stdin};
use crate::ui::Ui;

#[derive(clap::Args)]
struct Sender {
    /// The name to sign with [default: this project's, or else `user`]
    #[arg(long, value_name = "NAME", value_parser = not_blank)]
    from: Option<String>,
}

impl Sender {
    fn name<'a>(&'a self, origin: &'a Origin) -> &'a str {
        self.from.as_deref().or(origin.project.as_deref()).unwrap_or("user")
    }
}

/// Leave a note for a workspace, or for all
#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub(super) struct Post {
    /// The recipient, unless you pass `--all`
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    workspace: Option<String>,

    /// The note; `-` reads it from stdin
    text: String,

    /// Post it to every workspace
    #[arg(long)]
    all: bool,

    /// Such as api-change, decision, todo or bug
    #[arg(long)]
    tag: Option<String>,

    #[command(flatten)]
    sender: Sender,
}

pub(super) fn post(args: Post, context: &Context, ui: &Ui) -> Outcome {
    let content = &message(args.text, ui)?;
    let origin = &hub::origin(context)?;
    let note = NewNote { content, tag: args.tag.as_deref(), from: args.sender.name(origin), origin };
    let names = hub::post(context, args.workspace.as_deref(), &note)?;
    ui.report(|| json!({"posted_to": names}), || format!("Posted to {}\n", plain(&names.join(", "))));
    Ok(())
}

/// Ask a workspace a question
///
/// A project that shares its memory replies at once with its records on the subject. The question stays open for its
/// agent, whose answer comes to your inbox.
#[derive(clap::Args)]
pub(super) struct Ask {
    /// The workspace to ask
    workspace: String,

    /// The question; `-` reads it from stdin
    text: String,

    /// Let it expire after this long, such as 30m, 2h or 7d
    #[arg(long, value_name = "TIME", value_parser = deadline)]
    deadline: Option<Duration>,

    #[command(flatten)]
    sender: Sender,
}

fn deadline(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 24 * 3600)];
    let seconds =
        units.iter().find_map(|(unit, size)| text.strip_suffix(*unit)?.parse::<u64>().ok()?.checked_mul(*size));
    let open = seconds.map(Duration::from_secs).filter(|open| !open.is_zero() && *open <= MAX_DEADLINE);
    open.ok_or("give a whole number with s, m, h or d, from 1s to 366d")
}

pub(super) fn ask(args: Ask, context: &Context, ui: &Ui) -> Outcome {
    let question = message(args.text, ui)?;
    let origin = hub::origin(context)?;
    let from = args.sender.name(&origin).to_owned();
    let task = NewTask { target: args.workspace, question, from, origin, deadline: args.deadline };
    let Asked { task, memory, .. } = block_on(hub::ask(context, &Queue::new(context.home.clone()), task))?;
    let records = memory.map_err(|problem| ui.warn(&[problem])).unwrap_or_default();
    let mut text = format!("Asked {}, as question {}\n", plain(&task.target), task.short_id());
    if let Some(records) = &records {
        text += &format!("\n{}\n", hub::answer_from_memory(&task.target, records));
    }
    ui.report(|| json!({"task": task, "from_memory": records}), || text);
    let inbox = if task.origin.project.is_some() { String::new() } else { format!(" {}", task.from) };
    ui.hint(&format!("`forge hub inbox{inbox} --wait` waits for the agent's answer"));
    Ok(())
}

/// Answer a question, or decline it
#[derive(clap::Args)]
pub(super) struct Answer {
    /// The question's id, or its start
    #[arg(value_parser = not_blank)]
    id: String,

    /// The answer, or the reason for declining; `-` reads it from stdin
    #[arg(required_unless_present = "decline")]
    text: Option<String>,

    /// Close it without an answer
    #[arg(long)]
    decline: bool,
}

pub(super) fn answer(args: Answer, context: &Context, ui: &Ui) -> Outcome {
    close(&args.id, if args.decline { Status::Declined } else { Status::Completed }, args.text, context, ui)
}

/// Withdraw a question
#[derive(clap::Args)]
pub(super) struct Cancel {
    /// The question's id, or its start
    #[arg(value_parser = not_blank)]
    id: String,

    /// Why, for an agent that has already seen it
    reason: Option<String>,
}

pub(super) fn cancel(args: Cancel, context: &Context, ui: &Ui) -> Outcome {
    close(&args.id, Status::Cancelled, args.reason, context, ui)
}

fn close(prefix: &str, status: Status, text: Option<String>, context: &Context, ui: &Ui) -> Outcome {
    let response = text.map(|text| message(text, ui)).transpose()?.unwrap_or_default();
    let task = hub::close(context, prefix, status, &response)?;
    let text = || format!("Question {} from {} is {status}\n", plain(task.short_id()), plain(&task.from));
    ui.report(|| json!({"task": task}), text);
    Ok(())
}

fn message(argument: String, ui: &Ui) -> Result<String, Problem> {
    let text = text_or_stdin(argument)?;
    if text.trim().is_empty() {
        return Err(Problem::new("the text is blank").with_hint("give it in quotes, or `-` to read it from stdin"));
    }
    if secrets::redact(&text).is_some() {
        ui.warn(&[Problem::new("a secret is replaced by [REDACTED]")]);
    }
    Ok(text)
}
