//! A piece of code that bears on a query. The code index finds it, and a record points to it.

use serde_json::{Value, json};

use crate::budget::line;

/// A match below this is shown when asked for, but never kept in a record or put before a model unasked.
pub const SURE: f64 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// One of Cortex's types: `Dependency`, `Component`, `Interface`, `Pattern` and so on.
    pub entity_type: String,
    pub name: String,
    pub description: String,
    /// Relative to the project, with `/`.
    pub file: String,
    pub line: u32,
    pub confidence: f64,
    pub relationships: Vec<String>,
    pub is_from_cortex: bool,
}

impl Match {
    pub fn is_sure(&self) -> bool {
        self.confidence >= SURE
    }

    /// `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", line(&self.file, 300), self.line)
    }

    /// All but its place and relationships, as one line.
    pub fn summary(&self) -> String {
        let source = if self.is_from_cortex { " (from Cortex)" } else { "" };
        format!("{}: {}{source}", line(&self.name, 120), line(&self.description, 240))
    }

    pub fn to_json(&self) -> Value {
        json!({
            "entityType": self.entity_type,
            "name": self.name,
            "description": self.description,
            "filePath": self.file,
            "line": self.line,
            "confidence": (self.confidence * 100.0).round() / 100.0,
            "relationships": self.relationships,
            "source": if self.is_from_cortex { "cortex" } else { "index" },
        })
    }
}
