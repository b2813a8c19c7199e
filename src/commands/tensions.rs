use forge_app::Context;
use forge_app::gzoo::record_json;
use forge_app::records::{self, Key, Kind, Model, Record};
use forge_base::budget::line;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// List the clashes between records, the open ones first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// First compare every record with the others
    #[arg(long)]
    scan: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (memory, origins) = records::list(context, args.scan)?;
    let model = &memory.model;
    ui.warn_briefly(&memory.warnings);
    let mut tensions: Vec<&Record> = model.all().filter(|record| record.kind == Kind::Tension).collect();
    tensions.sort_by_key(|tension| (model.state(tension), std::cmp::Reverse(tension.changed())));
    ui.report(
        || json!({"tensions": tensions.iter().map(|tension| record_json(model, tension, &origins)).collect::<Value>()}),
        || match tensions.is_empty() {
            true => "No tensions\n".to_owned(),
            false => tensions.iter().map(|tension| show(model, tension)).collect::<Vec<_>>().join("\n"),
        },
    );
    if !args.scan {
        ui.warn(records::unseen_clashes(model).as_slice());
    }
    if tensions.first().is_some_and(|tension| model.is_live(tension)) {
        ui.hint("`forge resolve ID` closes one, and `forge review` goes through them");
    }
    Ok(())
}

fn show(model: &Model, tension: &Record) -> String {
    let id = line(&tension.id, 80);
    let state = model.state(tension);
    let severity = tension.severity();
    let mut text = format!("{STRONG}{id}{STRONG:#}  {FAINT}{state}, {severity}{FAINT:#}\n  {}\n", tension.statement());
    text.extend(model.sides(tension).into_iter().flatten().map(|side| format!("  - {} {}\n", side.kind, side.cited())));
    text.extend(
        tension.text(Key::Resolution).map(|resolution| format!("  {FAINT}Resolution:{FAINT:#} {resolution}\n")),
    );
    text
}
