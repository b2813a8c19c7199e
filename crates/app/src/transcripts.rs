//! Finding what the user decided in earlier conversations with their agents.

use forge_agents::Machine;
use forge_agents::transcript::{self, Reader};
use forge_base::Problem;
use forge_memory::decisions::Backfill;
use serde::Serialize;

use crate::Context;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub transcripts: usize,
    pub turns: usize,
    pub skipped_lines: usize,
    pub candidates: usize,
    /// The findings that wait for another import.
    pub left_out: usize,
    pub warnings: Vec<Problem>,
}

/// Makes a candidate for review of each new finding. `progress` is told how many bytes are read, of how many.
pub fn import(
    context: &Context,
    machine: &Machine,
    dry_run: bool,
    progress: &dyn Fn(u64, u64),
) -> Result<Imported, Problem> {
    let store = context.store()?;
    let transcripts = transcript::find(store.project().root(), machine);
    let total_bytes = transcripts.iter().map(|transcript| transcript.bytes).sum();
    let mut reader = Reader::new(store.project().root());
    let mut backfill = Backfill::start(&store)?;
    let mut imported = Imported { transcripts: transcripts.len(), ..Imported::default() };
    let mut bytes = 0;
    for transcript in &transcripts {
        progress(bytes, total_bytes);
        let summary = reader.read(transcript, |turn| {
            backfill.hear(&turn.conversation, turn.time, &turn.text, turn.previous.as_deref());
        });
        bytes += transcript.bytes;
        imported.turns += summary.turns as usize;
        imported.skipped_lines += summary.broken_lines as usize;
        imported.warnings.extend(summary.problem);
    }
    let done = backfill.finish(&store, dry_run)?;
    Ok(Imported { candidates: done.candidates, left_out: done.left_out, ..imported })
}
