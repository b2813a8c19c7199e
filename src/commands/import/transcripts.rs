use std::convert::Infallible;

use forge_agents::transcript::{self, Reader, Turn};
use forge_app::Context;
use forge_memory::decisions::Backfill;
use serde_json::json;

use crate::commands::{Outcome, setup};
use crate::ui::{Ui, count};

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
    let store = context.store()?;
    let transcripts = transcript::find(store.project().root(), &setup::machine(context));
    let (mut reader, mut backfill) = (Reader::new(store.project().root()), Backfill::start(&store)?);
    let bar = ui.byte_bar("Reading transcripts", transcripts.iter().map(|transcript| transcript.bytes).sum());
    let (mut turns, mut broken_lines, mut problems) = (0, 0, Vec::new());
    for transcript in &transcripts {
        let hear = |turn: Turn| {
            backfill.hear(&turn.conversation, turn.time, &turn.text, turn.previous.as_deref());
            Ok::<(), Infallible>(())
        };
        let Ok(summary) = reader.read(transcript, |bytes| bar.inc(bytes), hear);
        turns += summary.turns as usize;
        broken_lines += summary.broken_lines as usize;
        problems.extend(summary.problem);
    }
    bar.finish_and_clear();
    let done = backfill.finish(&store, args.dry_run)?;

    ui.warn(&problems);
    ui.report(
        || {
            json!({
                "transcripts": transcripts.len(),
                "turns": turns,
                "skippedLines": broken_lines,
                "candidates": done.candidates,
                "leftOut": done.left_out,
                "warnings": problems,
            })
        },
        || {
            let skipped = Some(broken_lines)
                .filter(|lines| *lines > 0)
                .map(|lines| format!(", and skipped {}", count(lines, "broken line")));
            let (read, added) = (count(transcripts.len(), "transcript"), count(done.candidates, "candidate"));
            let verb = if args.dry_run { "Would add" } else { "Added" };
            format!("Read {} in {read}{}\n{verb} {added}\n", count(turns, "prompt"), skipped.unwrap_or_default())
        },
    );
    if transcripts.is_empty() {
        ui.hint("Claude Code keeps them in `~/.claude/projects/` and Codex in `~/.codex/sessions/`; none is of this project");
    } else if done.left_out > 0 {
        ui.hint(&format!("`forge review` goes through them; another import then brings the next of {}", done.left_out));
    } else if done.candidates > 0 && !args.dry_run {
        ui.hint("`forge review` goes through them");
    }
    Ok(())
}
