//! Finds what lasts in a turn.
//!
//! `prose` drops what the user did not write, `turn` splits the rest, `features` and `model` score it, `select`
//! picks the sentences that last, `tone` finds their hedges, `extract` cuts out the statement, and `clear` says whether
//! it is safe to record. `quote` finds an agent's quote, whose tone `lenient` judges more mildly.

mod clear;
mod cues;
mod extract;
mod features;
mod finding;
mod language;
mod lenient;
mod likely;
mod model;
mod odds;
mod passages;
mod pasted;
mod presented;
mod prose;
mod quote;
mod read;
mod reference;
mod scored;
mod select;
mod subject;
mod tone;
#[doc(hidden)]
pub mod training;
mod turn;
mod wording;
mod words;

pub use finding::{Class, Finding, Passage, Reading, Subject, Tone};
use model::Model;
pub use model::Thresholds;
use scored::Scored;
use turn::Turn;

/// Finds the lasting statements in a turn. `previous` is the assistant's message just before.
///
/// `caution` runs from -1 to 1. At 0 the thresholds are the trained ones; more makes both stricter.
pub fn read(text: &str, previous: Option<&str>, caution: f32) -> Reading {
    read::read_with(Model::BUILT_IN, text, previous, caution)
}

/// Reads a text that is known to be one lasting statement. The statement is the text, less a reason at its end.
pub fn read_statement(text: &str) -> Finding {
    read::statement(Model::BUILT_IN, text)
}

/// Finds `quote` in what the user wrote, in any language, ignoring case, spacing, punctuation and list markers. The
/// quote may leave words out with "…". Words that stand only in code, logs, diffs, `>` quotations or a pasted brief
/// do not count.
pub fn find_quote(text: &str, quote: &str) -> Option<Passage> {
    quote::find(Model::BUILT_IN, text, quote)
}

/// The sentences that the user wrote, each with its tone.
pub fn passages(text: &str) -> Vec<Passage> {
    passages::all(Model::BUILT_IN, text)
}

/// Whether the text says yes to something, without a hedge: "yes, go with that", "approved", "Redis it is".
pub fn accepts(text: &str) -> bool {
    passages::accepts(&Scored::new(Model::BUILT_IN, Turn::parse(text), None))
}

/// Whether a short text points at something said before and names no subject of its own: "forget that", "scrap it".
pub fn refers_back(text: &str) -> bool {
    reference::refers_back(&Turn::parse(text))
}
