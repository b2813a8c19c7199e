//! Search terms, the full-text index over them, and byte budgets for whatever reaches a model.

pub mod budget;
mod index;
pub mod terms;

pub use index::{Corpus, Entry, Hit, search};
