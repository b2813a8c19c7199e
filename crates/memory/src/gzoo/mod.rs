//! Reads a GZOO Forge store without changing it: its rows, the state that they replay to, and its provider settings.

mod database;
mod error;
mod loose;
mod replay;
mod settings;

use serde_json::Value;

pub use database::{Database, FILE, FILES, STATE};
pub use error::Error;
pub use loose::Loose;
pub use replay::{Node, State};
pub use settings::ProviderSettings;

/// One project's rows, oldest first. Each is an object with a field for each column, and JSON columns parsed.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub id: String,
    /// Its id, if no event names it.
    pub name: String,
    pub events: Vec<Value>,
    pub turns: Vec<Value>,
    /// Those that only events or turns name come last, and have only an id.
    pub sessions: Vec<Value>,
    pub notices: Vec<Value>,
}
