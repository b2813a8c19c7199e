use forge_decisions::{Event, FOLDER};
use forge_recall::Place;
use forge_search::budget::line;
use forge_store::time;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, Ui, local_time};

/// List what happened to the decisions, constraints and other records, oldest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only the last N operations
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    let operations = place.store()?.log_under(FOLDER.name, args.limit.map_or(usize::MAX, usize::from))?;
    let events = || {
        let each = operations.iter().rev();
        each.flat_map(|operation| {
            operation.changes.iter().filter_map(move |change| Some((operation, Event::of(change)?)))
        })
    };
    ui.report(
        || {
            let events = events().map(|(operation, event)| {
                json!({
                    "time": time::format(operation.time),
                    "type": event.name().0,
                    "operation": operation.number,
                    "nodeId": event.record().id,
                    "nodeType": event.record().kind,
                    "detail": event.headline(1_000),
                })
            });
            json!({"events": events.collect::<Value>()})
        },
        || {
            let lines = events().map(|(operation, event)| {
                let (time, id) = (local_time(operation.time), line(&event.record().id, 80));
                format!(
                    "{FAINT}{time}{FAINT:#}  {:<18}  {} {FAINT}[{id}]{FAINT:#}\n",
                    event.name().0,
                    event.headline(100)
                )
            });
            lines.collect()
        },
    );
    if operations.is_empty() {
        ui.hint("nothing is recorded yet; `forge add` records something");
    }
    Ok(())
}
