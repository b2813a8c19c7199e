//! `forge` with no command.

use std::fmt::Write;

use forge_app::Context;
use forge_app::status::{self, Figures, Next, Status};
use forge_base::budget::line;
use serde_json::json;

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui, count};

pub(crate) fn run(context: &Context, ui: &Ui) -> Outcome {
    let status = status::read(context, &context.store()?, super::machine(context))?;
    ui.warn_briefly(&status.warnings);
    ui.report(|| json!(status), || show(&status));
    Ok(())
}

fn show(status: &Status) -> String {
    let Figures { records, checked, refusals, waiting } = status.figures;
    let branch = status.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let clients = Vec::from_iter(status.clients.iter().map(ToString::to_string)).join(", ");
    let mut text = format!("{STRONG}{}{STRONG:#}{branch}\n", line(&status.project, 100));
    for (label, value) in [
        ("Agents", if clients.is_empty() { "none connected".to_owned() } else { clients }),
        ("They know", format!("{}, {checked} with checks", count(records, "record"))),
        ("Prevented", format!("{refusals} in the last 7 days")),
        ("Needs you", format!("{waiting} to review")),
        ("Handoff", line(&status.next_step, 200)),
    ] {
        if !value.is_empty() {
            let _ = writeln!(text, "  {FAINT}{label:<11}{FAINT:#}{value}");
        }
    }
    let next = match status.next {
        Next::Setup => "`forge setup` connects your coding agents",
        Next::Doctor => "start your agent here; if Forge stays silent, `forge doctor` says why",
        Next::Review => "`forge review` goes through what waits, and `forge ui` does so in a browser",
        Next::Adopt => "tell your agent to run `forge adopt`, which gives your rule files and ADRs checks",
        Next::Talk => "work as usual, and tell your agent what should last",
    };
    text + &format!("\nNext: {next}.\n`forge --help` lists the commands.\n")
}
