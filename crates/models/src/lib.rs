//! Model providers, the user's configuration of them, and the local embedder.

pub mod embedder;
pub mod providers;
mod user_config;

pub use user_config::UserConfig;
