use forge_app::{Context, Memory};
use forge_base::Problem;
use forge_base::budget::line;
use forge_memory::decisions::{Key, Kind, Model, Origins, Record};
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui, count};

const MOST_COMPARED_UNASKED: usize = 1_000;

/// List the clashes between records, the open ones first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// First compare every record with the others
    #[arg(long)]
    scan: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    if args.scan {
        forge_memory::decisions::scan(&store, None)?;
    }
    let (memory, origins) = Memory::read_with(&store, &context.home, Origins::read)?;
    let model = &memory.model;
    ui.warn(&memory.warnings[..memory.warnings.len().min(3)]);
    let mut tensions: Vec<&Record> = model.all().filter(|record| record.kind == Kind::Tension).collect();
    tensions.sort_by_key(|tension| (model.state(tension), std::cmp::Reverse(tension.changed())));
    ui.report(
        || json!({"tensions": tensions.iter().map(|tension| model.node(tension, &origins)).collect::<Value>()}),
        || match tensions.is_empty() {
            true => "No tensions\n".to_owned(),
            false => tensions.iter().map(|tension| show(model, tension)).collect::<Vec<_>>().join("\n"),
        },
    );
    if !args.scan {
        ui.warn(unseen(model).as_slice());
    }
    if tensions.first().is_some_and(|tension| model.is_live(tension)) {
        ui.hint("`forge resolve ID` closes one, and `forge review` goes through them");
    }
    Ok(())
}

/// Of many records that arrive at once, only the newest are compared unasked.
pub(super) fn unseen(model: &Model) -> Option<Problem> {
    if model.all().count() > MOST_COMPARED_UNASKED {
        return None;
    }
    let clashes = Some(forge_memory::decisions::count_unseen_clashes(model)).filter(|clashes| *clashes > 0)?;
    let problem = Problem::new(format!("{} of records that clash, with no tension yet", count(clashes, "pair")));
    Some(problem.with_hint("`forge tensions --scan` raises them"))
}

fn show(model: &Model, tension: &Record) -> String {
    let (id, state, severity) = (line(&tension.id, 80), model.state(tension), tension.severity());
    let mut text = format!("{STRONG}{id}{STRONG:#}  {FAINT}{state}, {severity}{FAINT:#}\n  {}\n", tension.statement());
    text.extend(model.sides(tension).into_iter().flatten().map(|side| format!("  - {} {}\n", side.kind, side.cited())));
    text.extend(
        tension.text(Key::Resolution).map(|resolution| format!("  {FAINT}Resolution:{FAINT:#} {resolution}\n")),
    );
    text
}
