//! Model providers and the local embedder.

pub mod embedder;
pub mod providers;
