use forge_app::Context;
use forge_app::history::{self, Operation, State};
use serde_json::{Value, json};

use super::{Outcome, changes, not_blank};
use crate::ui::{FAINT, STRONG, Ui, local_time};

/// List the changes to this project's memory, newest first
///
/// All worktrees share it. Hand edits, pulls and checkouts appear as outside changes.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show one operation, with each field before and after
    #[arg(value_name = "OP", conflicts_with_all = ["id", "limit"])]
    operation: Option<u64>,

    /// Show the history of the record whose id starts so, or that these words find; `handoff` gives every past one
    #[arg(long, value_parser = not_blank)]
    id: Option<String>,

    /// The most operations to show
    #[arg(long, short = 'n', value_name = "N", default_value = "20")]
    limit: std::num::NonZeroUsize,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let limit = args.limit.get();
    let mut operations = match args.operation {
        Some(number) => vec![store.operation(number)?],
        None => history::log(context, &store, args.id.as_deref(), limit.saturating_add(1))?,
    };
    let more = operations.len() > limit;
    operations.truncate(limit);

    let describe = if args.operation.is_some() || args.id.is_some() { changes::details } else { changes::summary };
    ui.report(
        || json!({"operations": operations.iter().map(|operation| changes::operation_json(operation, store.project())).collect::<Value>()}),
        || operations.iter().map(|operation| heading(operation) + &describe(&operation.changes)).collect(),
    );
    if more {
        ui.hint("there are older operations; raise `--limit` to see them");
    } else if operations.is_empty() {
        ui.hint("the journal holds nothing of that");
    }
    Ok(())
}

fn heading(operation: &Operation) -> String {
    let time = local_time(operation.time);
    let target = operation.target.map(|number| format!(" {number}")).unwrap_or_default();
    let state =
        if operation.state == State::Applied { String::new() } else { format!(" ({})", operation.state.as_str()) };
    let place = operation.place().map(|place| format!(" in {place}")).unwrap_or_default();
    format!(
        "{STRONG}{:<3}{STRONG:#} {FAINT}{time}{FAINT:#}  {}{target}{place}{state}\n",
        operation.number, operation.action
    )
}
