use forge_app::Context;
use forge_app::history::{self, Archived, Happening, Memo};
use forge_base::budget::line;
use forge_base::time;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, Ui, local_time};

/// List what happened to the decisions, constraints and other records, oldest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only the last N operations
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,

    /// Include the turns and notices that were imported from GZOO Forge
    #[arg(long)]
    turns: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let events = history::events(&context.store()?, args.limit.map(usize::from), args.turns)?;
    ui.report(
        || json!({"events": events.iter().map(to_json).collect::<Value>()}),
        || events.iter().map(show).collect(),
    );
    if events.is_empty() {
        ui.hint("nothing is recorded yet; `forge add` records something");
    }
    Ok(())
}

fn to_json(happening: &Happening) -> Value {
    match happening {
        Happening::Own { operation, time, event } => json!({
            "time": time::format(*time),
            "type": event.name().0,
            "operation": operation,
            "nodeId": event.record().id,
            "nodeType": event.record().kind,
            "detail": event.headline(1_000),
        }),
        Happening::Imported(memo) => archived_json(memo),
    }
}

fn show(happening: &Happening) -> String {
    let (name, detail, id) = match happening {
        Happening::Own { event, .. } => (event.name().0.to_owned(), event.headline(100), Some(&event.record().id)),
        Happening::Imported(memo) => {
            let body = &memo.body;
            (line(&body.name, 30), line(&body.detail, 120), body.node.as_ref().map(|(id, _)| id))
        }
    };
    let id = id.map(|id| format!(" {FAINT}[{}]{FAINT:#}", line(id, 80))).unwrap_or_default();
    format!("{FAINT}{}{FAINT:#}  {name:<18}  {detail}{id}\n", local_time(happening.time()))
}

pub(super) fn archived_json(memo: &Memo<Archived>) -> Value {
    let (id, kind) = memo.body.node.clone().unzip();
    json!({
        "time": time::format(memo.time),
        "type": memo.body.name,
        "operation": memo.operation,
        "nodeId": id,
        "nodeType": kind,
        "detail": memo.body.detail,
        "gzoo": memo.body.row,
    })
}
