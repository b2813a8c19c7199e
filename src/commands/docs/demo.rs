use forge_app::Context;
use forge_app::docs::{self, DEMO_QUESTIONS as QUESTIONS, Demo};
use serde_json::json;

use super::{Outcome, inspect, report, search, validate};
use crate::ui::{STRONG, Ui};

/// Import, check and search a small built-in manual, offline
///
/// The bundle stays in Forge's cache, so that the client configuration which is printed works.
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let Demo { bundle, summary, searched } = docs::demo(context)?;
    let launch = json!({"command": "forge-mcp", "args": ["docs", "serve", bundle.to_string_lossy(), "--mcp"]});
    let servers = json!({"tide-gauge-okf": launch});

    let json =
        || json!({"valid": summary.is_valid(), "stats": summary.stats, "mcpServers": servers, "questions": QUESTIONS});
    report(ui, json, || {
        let hits = search::show(&searched, (context.options.clock)());
        let steps = [
            ("Four Obsidian notes became a bundle. It validates:".to_owned(), validate::show(&summary)),
            ("Its figures:".to_owned(), inspect::show(&summary.stats)),
            (format!("A search for \"{}\":", QUESTIONS[0]), hits),
            (
                "To give it to an agent, add this to the client's configuration:".to_owned(),
                format!("{:#}\n", json!({"mcpServers": servers})),
            ),
            (
                "Then ask:".to_owned(),
                QUESTIONS.iter().zip(1..).map(|(question, number)| format!("{number}. {question}\n")).collect(),
            ),
        ];
        steps.map(|(heading, text)| format!("{STRONG}{heading}{STRONG:#}\n{text}")).join("\n")
    });
    Ok(())
}
