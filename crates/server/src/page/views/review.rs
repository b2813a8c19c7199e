//! Review: what `forge review` goes through, in the same order.

use forge_memory::decisions::Waiting;

use super::{PAGE_LENGTH, Reading, card, page};
use crate::page::call::{Answer, Call};

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let reading = Reading::with_quotes(call)?;
    reading.answer(page(&reading.waiting(), call.arguments.offset, PAGE_LENGTH, |item| match item {
        Waiting::Candidate(candidate) => card::of_candidate(candidate),
        Waiting::Stale(record, _)
        | Waiting::Waived(record, _)
        | Waiting::Duplicate([_, record])
        | Waiting::Leaning(record)
        | Waiting::Private(record)
        | Waiting::Tension(record, _) => card::of_record(&reading, record),
    }))
}
