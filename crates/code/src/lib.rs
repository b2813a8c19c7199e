//! What the code already holds: an index of a project's files, a search over it, and the bridge to Cortex.
//!
//! `walk` lists the files, `entity` turns each one's facts into what `index` stores, and `search` reads a statement
//! and finds the code that it bears on.

mod cortex;
mod entity;
mod found;
mod index;
mod links;
mod search;
mod update;
mod walk;
mod words;

pub use cortex::{Connected, Cortex, Wait};
pub use found::{Match, related_files};
pub use index::Index;
pub use update::{Effort, MAX_FILE_BYTES, Skip, Summary, refresh};
