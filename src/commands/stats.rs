use forge_app::Context;
use forge_app::stats::{self, Busiest, Counts, MOST_DAYS, Stats};
use forge_base::budget::line;
use jiff::tz::TimeZone;
use serde_json::json;

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui, count};

/// Show what Forge did this week: records made, reminders, refusals, waivers and context used
///
/// The counts are in the journal, which Git never gets. They are yours, from all worktrees.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many days to count, with today
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..=i64::from(MOST_DAYS)))]
    days: u16,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let stats = stats::read(context, args.days, &TimeZone::system())?;
    ui.report(|| json!(stats), || show(&stats));
    Ok(())
}

fn show(stats: &Stats) -> String {
    let Counts { recorded, briefs, reminders, refusals, waivers, context_bytes } = stats.total;
    let rows = [
        ("Records made", recorded),
        ("Briefs", briefs),
        ("Reminders", reminders),
        ("Refusals", refusals),
        ("Waivers", waivers),
        ("Bytes of context", context_bytes),
    ];
    let mut text = format!("{STRONG}In the last {}{STRONG:#}\n", count(stats.days.len(), "day"));
    text.extend(rows.map(|(label, number)| format!("  {label:<17}{number:>8}\n")));
    if !stats.records.is_empty() {
        text += &format!("\n{STRONG}Most used{STRONG:#}\n");
    }
    for Busiest { id, statement, reminders, refusals, waivers } in &stats.records {
        let uses = [(*refusals, "refusal"), (*waivers, "waiver"), (*reminders, "reminder")];
        let uses: Vec<String> =
            uses.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
        text += &format!("  {} {FAINT}({}){FAINT:#}: {}\n", line(statement, 100), line(id, 80), uses.join(", "));
    }
    text
}
