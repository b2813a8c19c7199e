//! Finds what lasts in a turn.

mod finding;

pub use finding::{Class, Finding, Passage, Reading, Subject, Tone};

/// Finds the lasting statements in a turn. `previous` is the assistant's message just before.
///
/// `caution` runs from -1 to 1. At 0 the thresholds are the trained ones; more makes both stricter.
pub fn read(_text: &str, _previous: Option<&str>, _caution: f32) -> Reading {
    unimplemented!()
}

/// Reads a text that is known to be one lasting statement. The statement is the text, less a reason at its end.
pub fn read_statement(_text: &str) -> Finding {
    unimplemented!()
}

/// Finds `quote` in what the user wrote, ignoring case, spacing and the kind of quotation marks. Pasted code, logs,
/// quotations and text that a client injected do not count.
pub fn find_quote(_text: &str, _quote: &str) -> Option<Passage> {
    unimplemented!()
}

/// The sentences that the user wrote, each with its tone.
pub fn passages(_text: &str) -> Vec<Passage> {
    unimplemented!()
}

/// Whether the text says yes to something, without a hedge: "yes, go with that", "approved", "Redis it is".
pub fn accepts(_text: &str) -> bool {
    unimplemented!()
}
