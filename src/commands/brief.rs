use std::time::Duration;

use forge_app::history::Moment;
use forge_app::{Context, MAX_BRIEF_BYTES, MIN_BRIEF_BYTES, Memory};
use forge_base::{Problem, time};
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::Ui;

/// Show where the work stands
///
/// The handoff, goal, constraints, recent corrections and tensions come first, then decisions, rejections, open
/// questions and progress. The last line counts whatever did not fit.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most bytes to print, from 200 to 9000 [default: 6000]
    #[arg(long, value_name = "BYTES")]
    budget: Option<usize>,

    /// Show the project as it was after an operation of `forge log`, or at a time (UTC unless it has an offset)
    #[arg(long, value_name = "OP|TIME", value_parser = moment)]
    at: Option<Moment>,
}

fn moment(text: &str) -> Result<Moment, &'static str> {
    // The log shows whole seconds, and a time copied from it should take in its operation.
    let rest_of_second = Duration::from_millis(if text.contains('.') { 0 } else { 999 });
    let time = || time::parse(text)?.checked_add(rest_of_second).ok().map(Moment::Time);
    let moment = text.parse().ok().map(Moment::Operation).or_else(time);
    moment.ok_or("expected an operation's number, or a time such as 2031-05-01T09:00Z")
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let memory = match args.at {
        Some(moment) => Memory::read_at(&store, &context.home, moment)?,
        None => Memory::read_for_brief(&store, &context.home, None)?,
    };
    let brief = forge_app::brief(&memory, args.budget);
    if args.budget.is_some_and(|budget| budget != brief.budget) {
        ui.warn(&[Problem::new(format!(
            "a budget is {MIN_BRIEF_BYTES} to {MAX_BRIEF_BYTES} bytes, so {} is used",
            brief.budget
        ))]);
    }
    let omitted = Value::from_iter(brief.omitted.iter().copied());
    ui.report(
        || json!({"brief": brief.text, "budget": brief.budget, "omitted": omitted, "warnings": memory.warnings}),
        || brief.text.clone(),
    );
    Ok(())
}
