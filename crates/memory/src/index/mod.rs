//! Search terms, the full-text index over them, and byte budgets for whatever reaches a model.

mod buckets;
mod cache;
mod search;
mod senses;
mod tally;

pub(crate) use cache::digest;
pub use cache::{Vectors, open as open_cache};
pub use search::{Corpus, Document, Index, Matches};
pub use tally::Hit;
