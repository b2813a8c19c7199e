use forge_app::Context;
use forge_app::adopt::{self, Advance, Page};
use serde_json::json;

use super::{Outcome, machine};
use crate::ui::Ui;

/// Hand your agent the rules, ADRs, notes and earlier prompts that it has not read for Forge yet
///
/// Tell your agent to run this. It prints a page, which the agent answers with forge_remember: cues and checks for what
/// rule files and ADRs say, and candidates for what Claude Code's auto memory and your earlier prompts hold. It can stop at
/// any page, and go on another day. The MCP prompt `adopt` gives the same page.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Mark the last page as read, and show the next
    #[arg(long, conflicts_with = "restart")]
    next: bool,

    /// Start again with all that has no record yet
    #[arg(long)]
    restart: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let advance = match args {
        Args { next: true, .. } => Advance::Next,
        Args { restart: true, .. } => Advance::Restart,
        _ => Advance::Stay,
    };
    let Page { text, items, left } = adopt::page(context, &machine(context), advance)?;
    ui.report(|| json!({"text": text, "items": items, "left": left}), || text.clone());
    Ok(())
}
