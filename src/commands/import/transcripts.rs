use forge_app::{Context, transcripts};
use serde_json::json;

use crate::commands::{Outcome, machine};
use crate::ui::{Ui, count, with_bar};

/// Find what you decided in this project's Claude Code and Codex conversations
///
/// It reads those of every worktree. Nothing is recorded: each finding is a dated candidate for `forge review`. Running
/// it again adds only what is new.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Count what would be added, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let machine = machine(context);
    let bar = ui.byte_bar("Reading transcripts", 0);
    let done = with_bar(bar, |progress| transcripts::import(context, &machine, args.dry_run, progress))?;
    ui.warn(&done.warnings);
    ui.report(
        || json!(done),
        || {
            let mut text = format!("Read {} in {}", count(done.turns, "prompt"), count(done.transcripts, "transcript"));
            if done.skipped_lines > 0 {
                text += &format!(", and skipped {}", count(done.skipped_lines, "broken line"));
            }
            let verb = if args.dry_run { "Would add" } else { "Added" };
            format!("{text}\n{verb} {}\n", count(done.candidates, "candidate"))
        },
    );
    if done.transcripts == 0 {
        ui.hint("Claude Code keeps them in `~/.claude/projects/` and Codex in `~/.codex/sessions/`; none is of this project");
    } else if done.left_out > 0 {
        ui.hint(&format!("`forge review` goes through them; another import then brings the next of {}", done.left_out));
    } else if done.candidates > 0 && !args.dry_run {
        ui.hint("`forge review` goes through them");
    }
    Ok(())
}
