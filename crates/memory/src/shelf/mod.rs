//! The continuity shelf: notes, plan, phases, shape and the handoff, in forge-mcp's four JSON files.

mod checkout;
mod checkpoint;
mod conflicts;
mod editor;
mod error;
mod global;
mod handoffs;
mod init;
pub mod kinds;
mod legacy;
mod merge;
mod namesakes;
mod phases;
mod plan;
mod read;
mod records;
mod shape;
mod update;

use forge_base::Problem;
use forge_store::{JsonFile, Written};
use serde_json::{Map, Value};

pub use checkout::Checkout;
pub use checkpoint::{CHECKPOINT_FIELDS, checkpoint};
pub use conflicts::{Resolved, resolve_conflicts};
pub use error::{Error, Result};
pub use global::Global;
pub use handoffs::{Elsewhere, Handoff, Journaled};
pub use init::{Init, Initialised, init};
pub use merge::{MERGE_RULES, join, merge};
pub use plan::PLAN_LISTS;
pub use read::{Record, Shelf, damage, records_of, short_id};
pub use shape::SHAPE_ACTIONS;
pub use update::{Action, UPDATE_ACTIONS, update, update_shape};

pub const MEMORY: &str = "memory.json";
pub const PLAN: &str = "plan.json";
pub const PHASES: &str = "phases.json";
pub const SHAPE: &str = "shape.json";

/// The shelf's part of the store's layout. forge-mcp reads no version but 1.
pub const FILES: &[JsonFile] = &[
    JsonFile { name: MEMORY, version_key: "version", version: 1 },
    JsonFile { name: PLAN, version_key: "version", version: 1 },
    JsonFile { name: PHASES, version_key: "version", version: 1 },
    JsonFile { name: SHAPE, version_key: "shape_version", version: 1 },
];

/// A file as tools name it: `memory` for `memory.json`.
pub fn domain(file: &str) -> &str {
    file.trim_end_matches(".json")
}

/// A write tool's result: the given fields, then the operation's number and any warnings.
fn tool_result(tool: &str, written: Written<Value>, redacted: bool) -> Value {
    let Written { value, operation, mut warnings, .. } = written;
    let mut result = Map::from_iter([("status".to_owned(), "ok".into()), ("tool".to_owned(), tool.into())]);
    result.extend(
        value
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null())
            .map(|(k, v)| (k.clone(), v.clone())),
    );
    result.extend(operation.map(|number| ("operation".to_owned(), number.into())));
    warnings.extend(redacted.then(|| Problem::new("a secret was replaced by [REDACTED] before it was stored")));
    if !warnings.is_empty() {
        result.insert("warnings".to_owned(), forge_base::budget::warnings(&warnings).into());
    }
    result.into()
}
