//! Search terms, the full-text index over them, and byte budgets for whatever reaches a model.

mod cache;
mod index;
mod senses;
mod tally;

pub use cache::{Vectors, open as open_cache};
pub use index::{Corpus, Entry, Hit, Matches, search};
