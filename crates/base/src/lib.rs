//! What every layer needs: errors, text, time, budgets, secrets, files, locks and SQLite.

pub mod arguments;
pub mod budget;
pub mod code_match;
pub mod files;
pub mod frontmatter;
pub mod git;
pub mod ids;
pub mod json;
pub mod lock;
pub mod mcp;
pub mod parallel;
pub mod paths;
pub mod private;
mod problem;
pub mod secrets;
pub mod slug;
pub mod sqlite;
pub mod text;
pub mod time;
pub mod toml;

pub use problem::{Hint, Problem};
