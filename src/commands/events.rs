use forge_app::Context;
use forge_base::budget::line;
use forge_base::time;
use forge_memory::decisions::{Archived, Event, GZOO_IMPORT, Table};
use forge_store::{Memo, Operation};
use jiff::Timestamp;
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

enum Entry<'a> {
    Own(&'a Operation, Box<Event>),
    Imported(&'a Memo<Archived>),
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let operations = store.log_of_records(args.limit.map_or(usize::MAX, usize::from))?;
    let (_, mut imported) = store.read_with(|_, memos| Archived::read(memos, None))?;
    imported.retain(|memo| {
        let is_listed = args.limit.is_none() || operations.iter().any(|listed| Some(listed.number) == memo.operation);
        is_listed && (args.turns || memo.body.table == Table::Events)
    });
    // A turn comes before what it caused. Otherwise, rows whose times tie stay in the order of their table.
    imported.sort_by_key(|memo| (memo.time, memo.body.table != Table::Turns));

    // An import is told by the events that it brought.
    let own = operations.iter().rev().filter(|operation| operation.action != GZOO_IMPORT || imported.is_empty());
    let own = own.flat_map(|operation| {
        operation.changes.iter().filter_map(move |change| Some(Entry::Own(operation, Event::of(change)?.into())))
    });
    let (mut entries, mut earlier) = (Vec::new(), imported.iter().map(Entry::Imported).peekable());
    for entry in own {
        entries.extend(std::iter::from_fn(|| earlier.next_if(|imported| imported.time() <= entry.time())));
        entries.push(entry);
    }
    entries.extend(earlier);

    ui.report(
        || json!({"events": entries.iter().map(Entry::to_json).collect::<Value>()}),
        || entries.iter().map(Entry::show).collect(),
    );
    if entries.is_empty() {
        ui.hint("nothing is recorded yet; `forge add` records something");
    }
    Ok(())
}

impl Entry<'_> {
    fn time(&self) -> Timestamp {
        match self {
            Self::Own(operation, _) => operation.time,
            Self::Imported(memo) => memo.time,
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Own(operation, event) => json!({
                "time": time::format(operation.time),
                "type": event.name().0,
                "operation": operation.number,
                "nodeId": event.record().id,
                "nodeType": event.record().kind,
                "detail": event.headline(1_000),
            }),
            Self::Imported(memo) => archived_json(memo),
        }
    }

    fn show(&self) -> String {
        let (name, detail, id) = match self {
            Self::Own(_, event) => (event.name().0.to_owned(), event.headline(100), Some(&event.record().id)),
            Self::Imported(Memo { body, .. }) => {
                (line(&body.name, 30), line(&body.detail, 120), body.node.as_ref().map(|(id, _)| id))
            }
        };
        let id = id.map(|id| format!(" {FAINT}[{}]{FAINT:#}", line(id, 80))).unwrap_or_default();
        format!("{FAINT}{}{FAINT:#}  {name:<18}  {detail}{id}\n", local_time(self.time()))
    }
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
