//! What a person sees of the docs that an agent gets: the Inspector, and proof that the docs answer.
//!
//! It also holds the styles and the graph that the local web page shares.

mod assets;
mod document;
mod inspection;
mod preview;
mod proof;
mod report;
mod tree;

pub use assets::{BASE_CSS, SHARED_MODULES};
pub use inspection::Inspection;
pub use proof::Proof;
