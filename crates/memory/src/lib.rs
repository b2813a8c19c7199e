//! The shelf, the records and their index.

pub mod decisions;
pub mod gzoo;
pub mod index;
pub mod shelf;
