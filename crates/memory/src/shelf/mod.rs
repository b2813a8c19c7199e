//! The continuity shelf: notes, plan, phases, shape and the handoff, in forge-mcp's four JSON files.

pub mod actions;
mod checkout;
mod checkpoint;
mod conflicts;
mod editor;
mod fields;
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
mod stored;
mod update;

use forge_store::JsonFile;

pub use checkout::Checkout;
pub use checkpoint::{Saved, checkpoint};
pub use conflicts::{Resolved, resolve_conflicts};
pub use editor::Change;
pub use global::Global;
pub use handoffs::{Elsewhere, Handoff, Journaled};
pub use init::{Init, Initialised, init};
pub use kinds::PLAN_LISTS;
pub use merge::{MERGE_RULES, join, merge};
pub use read::{Record, Shelf, damage, records_of, short_id};
pub use stored::Stored;
pub use update::{update, update_shape};

type Result<T, E = forge_base::Problem> = std::result::Result<T, E>;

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
