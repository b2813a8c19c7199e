//! Finds what lasts in a turn.
//!
//! `prose` drops what the user did not write, `turn` splits the rest, `features` and `model` score it, `select`
//! picks the parts that last, `tone` vetoes a commitment, and `extract` words the statement.

mod cues;
mod extract;
mod features;
mod finding;
mod model;
mod odds;
mod passages;
mod pasted;
mod phrases;
mod prose;
mod read;
mod scored;
mod select;
mod tone;
#[doc(hidden)]
pub mod training;
mod turn;
mod words;

pub use finding::{Class, Finding, Passage, Reading, Subject, Tone};
use model::Model;
pub use model::Thresholds;
use scored::Scored;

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

/// Finds `quote` in what the user wrote, ignoring case, spacing and the kind of quotation marks. Pasted code, logs,
/// quotations and text that a client injected do not count.
pub fn find_quote(text: &str, quote: &str) -> Option<Passage> {
    passages::find(&Scored::new(Model::BUILT_IN, text, None), quote)
}

/// The sentences that the user wrote, each with its tone.
pub fn passages(text: &str) -> Vec<Passage> {
    passages::all(&Scored::new(Model::BUILT_IN, text, None))
}

/// Whether the text says yes to something, without a hedge: "yes, go with that", "approved", "Redis it is".
pub fn accepts(text: &str) -> bool {
    passages::accepts(&Scored::new(Model::BUILT_IN, text, None))
}

/// Whether a short text points at something said before and names no subject of its own: "forget that", "scrap it".
pub fn refers_back(text: &str) -> bool {
    let turn = turn::Turn::parse(text);
    !turn.clauses.is_empty() && select::leans_back(&turn, &(0..turn.clauses.len()))
}
