//! What the code already holds: an index of a project's files, a search over it, the guard's checks, and the bridge
//! to Cortex.
//!
//! `walk` lists the files, `entity` turns each one's facts into what `index` stores, and `search` reads a statement
//! and finds the code that it bears on.

mod cortex;
mod entity;
mod found;
pub mod guard;
mod index;
mod links;
mod search;
mod skip;
mod update;
mod walk;
mod words;

pub use cortex::{Connected, Cortex, Wait};
pub use found::{Match, related_files};
pub use index::Index;
pub use skip::{MAX_FILE_BYTES, Skip};
pub use update::{Effort, Summary, refresh};
