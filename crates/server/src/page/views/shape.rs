//! Shape: surfaces, capabilities and parts, and the links between them.

use std::collections::{BTreeMap, HashMap};

use forge_base::budget::line;
use forge_memory::shelf::Record;
use forge_memory::shelf::kinds::SHAPE_KINDS;
use serde_json::{Value, json};

use super::{Reading, TITLE_BYTES};
use crate::page::call::{Answer, Call};

/// Of each kind. A larger picture could not be read; the search finds the rest.
const MOST_ENTRIES: usize = 100;

/// Each field that names other entries, and whether they are the ones that rest on this one.
const LINKS: [(&str, bool); 7] = [
    ("connectedCapabilities", false),
    ("connectedSurfaces", false),
    ("supportedBy", false),
    ("dependsOn", false),
    ("surfacedIn", true),
    ("supports", true),
    ("exposesTo", true),
];

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let reading = Reading::of(call)?;
    let shelf = &reading.memory.shelf;
    let entries: Vec<&Record> =
        SHAPE_KINDS.iter().flat_map(|kind| shelf.records(kind).iter().take(MOST_ENTRIES)).collect();
    let total: usize = SHAPE_KINDS.iter().map(|kind| shelf.records(kind).len()).sum();
    let nodes = entries.iter().map(|entry| {
        json!({
            "id": entry.id(),
            "kind": entry.kind.name,
            "name": line(entry.title(), TITLE_BYTES),
            "purpose": line(entry.details().next().unwrap_or_default(), 2 * TITLE_BYTES),
            "state": entry.status(),
        })
    });
    reading.answer(json!({
        "summary": shelf.outline.text("summary"),
        "entries": nodes.collect::<Value>(),
        "links": links(&entries),
        "omitted": total - entries.len(),
    }))
}

/// One link for each pair, though both ends may state it. Agents name an entry by its id or by its name.
fn links(entries: &[&Record]) -> Value {
    let numbered = || entries.iter().enumerate();
    let names = numbered().map(|(at, entry)| (entry.title().to_lowercase(), at));
    let named: HashMap<String, usize> =
        names.chain(numbered().map(|(at, entry)| (entry.id().to_lowercase(), at))).collect();
    let mut pairs = BTreeMap::new();
    for (at, entry) in numbered() {
        for (field, is_reversed) in LINKS {
            let others = entry.texts(field).filter_map(|name| named.get(&name.to_lowercase()).copied());
            for other in others.filter(|other| *other != at) {
                let link = if is_reversed { (other, at) } else { (at, other) };
                pairs.entry((at.min(other), at.max(other))).or_insert(link);
            }
        }
    }
    pairs.into_values().map(|(from, to)| json!({"from": entries[from].id(), "to": entries[to].id()})).collect()
}
