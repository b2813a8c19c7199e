use std::time::Duration;

use forge_app::Context;
use forge_app::hub::{self, MAX_WAIT, Queue, texts};
use serde_json::json;

use super::block_on;
use crate::commands::Outcome;
use crate::ui::Ui;

/// Show the unread questions, answers and notes
///
/// They then count as read, for the workspace's agent too, unless you pass `--peek`.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Whose inbox [default: this project's]
    workspace: Option<String>,

    /// Leave them unread
    #[arg(long)]
    peek: bool,

    /// If nothing is unread, wait up to this long [default: 50]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1,
        value_parser = clap::value_parser!(u64).range(..=MAX_WAIT.as_secs()))]
    wait: Option<Option<u64>>,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let name = hub::named_or_own(context, args.workspace)?;
    let wait = args.wait.map_or(Duration::ZERO, |seconds| seconds.map_or(MAX_WAIT, Duration::from_secs));
    let page = block_on(hub::inbox(&Queue::new(context.home.clone()), &name, args.peek, wait, || false))?;
    let line = |message| format!("{}\n", texts::message(message, usize::MAX).trim_start_matches("> "));
    ui.report(|| json!(page), || page.items.iter().map(line).collect());
    if ui.has_failed() && !args.peek {
        return Ok(hub::Receipt::new(&context.home, &name, &page.items).take_back()?);
    }
    match page.left_out {
        _ if page.items.is_empty() => ui.hint("nothing is unread"),
        0 => {}
        more => ui.hint(&format!("{} more; they follow once these are read", texts::unread(more))),
    }
    Ok(())
}
