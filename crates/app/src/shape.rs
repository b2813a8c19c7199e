//! `forge_shape`: the map of the project's present form.

use forge_base::budget::{Claim, allot};
use forge_memory::shelf::Record;
use forge_memory::shelf::kinds::{Kind, SHAPE_KINDS};
use serde_json::{Map, Value, json};

use crate::load::path;
use crate::{Memory, fit};

/// The most that a compact shape takes.
pub const SHAPE_BYTES: usize = 20_000;
const SUMMARY_BYTES: usize = 4_000;
const ENTRY_BYTES: usize = 2_000;
const MORE: &str =
    "`omitted` counts what is left out; forge_recall with an id or kinds returns it, and mode \"full\" everything";

/// `domains` are list names; none means all.
pub fn shape(memory: &Memory, domains: &[&str], full: bool) -> Value {
    let shelf = &memory.shelf;
    let domains = if domains.is_empty() { SHAPE_KINDS.map(|kind| kind.list).to_vec() } else { domains.to_vec() };
    let kinds: Vec<&Kind> = SHAPE_KINDS.into_iter().filter(|kind| domains.contains(&kind.list)).collect();
    let exists = !shelf.outline.text("summary").trim().is_empty()
        || SHAPE_KINDS.iter().any(|kind| !shelf.records(kind).is_empty());
    let meta = match shelf.shape_meta(exists) {
        Value::Object(meta) if !full => fit::record(meta, SUMMARY_BYTES),
        meta => meta,
    };
    let mut result = json!({
        "status": "ok",
        "tool": "forge_shape",
        "projectRoot": path(memory.project.root()),
        "domains": domains,
        "mode": if full { "full" } else { "compact" },
        "meta": meta,
        "shape": {},
    });
    fit::add_warnings(&mut result, &memory.warnings);
    if full {
        for kind in kinds {
            result["shape"][kind.list] =
                shelf.records(kind).iter().map(|entry| Value::from(entry.to_whole_json())).collect();
        }
        return result;
    }

    let room = SHAPE_BYTES.saturating_sub(fit::size(&result) + MORE.len() + 200);
    let claims = kinds.iter().map(|kind| {
        let sized = shelf.records(kind).iter().map(compact).map(|json| (fit::size(&json) + 1, json));
        Claim { items: Box::new(sized.map(|(size, json)| (json, size))), overhead: 0, per_round: 1 }
    });
    let mut anything_cut = false;
    for (kind, entries) in kinds.iter().zip(allot(room, claims.collect())) {
        let omitted = shelf.records(kind).len() - entries.len();
        if omitted > 0 {
            result["omitted"][kind.list] = omitted.into();
        }
        anything_cut |=
            omitted > 0 || entries.iter().any(|entry| entry.get("omitted").or(entry.get("truncated")).is_some());
        result["shape"][kind.list] = entries.into();
    }
    if anything_cut {
        result["more"] = MORE.into();
    }
    result
}

/// An entry with the first items of each list, and a count of the others.
fn compact(entry: &Record) -> Value {
    let mut json = entry.to_json();
    let mut omitted = Map::new();
    for (name, value) in &mut json {
        let keep = match name.as_str() {
            "entryConditions" | "flowNotes" => 3,
            "keyRegions" => 5,
            _ => 4,
        };
        if let Some(items) = value.as_array_mut().filter(|items| items.len() > keep) {
            omitted.insert(name.clone(), items.split_off(keep).len().into());
        }
    }
    if !omitted.is_empty() {
        json.insert("omitted".to_owned(), omitted.into());
    }
    fit::record(json, ENTRY_BYTES)
}
