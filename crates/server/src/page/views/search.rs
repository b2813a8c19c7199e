//! Search: what `forge recall` finds, and the candidates, which it leaves out.

use forge_app::recall::Query;
use forge_language::terms;
use forge_memory::decisions::Candidate;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, card, page};
use crate::page::call::{Answer, Call};

const RESULTS_SHOWN: usize = 20;
const CANDIDATES_SHOWN: usize = 5;
const EXCERPT_BYTES: usize = 400;

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let mut reading = Reading::of(call)?;
    let words = call.arguments.words.trim();
    let is_for_candidates = call.arguments.group.is_some();
    let offset = if is_for_candidates { 0 } else { call.arguments.offset };
    let query = Query { words: Some(words), limit: Some(RESULTS_SHOWN), offset, ..Query::default() };
    let recalled = forge_app::recall::recall(&mut reading.memory, call.context, &query, None)?;
    let items: Value = recalled.results.into_iter().map(|found| card::of_found(found, EXCERPT_BYTES)).collect();

    let mut wanted = terms::of_text(words);
    wanted.retain(|term| !terms::is_stop_word(term));
    let matches = |candidate: &&Candidate| {
        let held =
            terms::of_text(&[candidate.record.statement(), candidate.record.reason(), &candidate.quote].join("\n"));
        candidate.record.id == words
            || !wanted.is_empty() && wanted.iter().all(|term| held.iter().any(|known| known.starts_with(term)))
    };
    let candidates: Vec<&Candidate> = reading.candidates.iter().filter(matches).collect();
    let (from, length) = if is_for_candidates { (call.arguments.offset, PAGE_LENGTH) } else { (0, CANDIDATES_SHOWN) };
    reading.answer(json!({
        "candidates": page(&candidates, from, length, |candidate| card::of_candidate(candidate)),
        "results": {"items": items, "offset": offset, "length": RESULTS_SHOWN, "total": recalled.total},
    }))
}
