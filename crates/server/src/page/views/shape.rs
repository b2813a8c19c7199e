//! Shape: surfaces, capabilities and parts, and the links between them.

use std::collections::{BTreeSet, HashMap};

use forge_base::budget::line;
use forge_memory::shelf::kinds::SHAPE_KINDS;
use forge_memory::shelf::{Record, Shelf};
use serde_json::{Value, json};

use super::{Reading, TITLE_BYTES};
use crate::page::call::{Answer, Call};

/// Of each kind. A larger picture could not be read; the search finds the rest.
const MOST_ENTRIES: usize = 100;

/// A field that names other entries.
struct Field {
    name: &'static str,
    /// The kind that it most likely means. Without one, that of its own entry.
    kind: Option<&'static str>,
    /// They are the ones that rest on this one.
    is_reversed: bool,
}

const FIELDS: [Field; 7] = [
    Field { name: "connectedCapabilities", kind: Some("capability"), is_reversed: false },
    Field { name: "connectedSurfaces", kind: Some("surface"), is_reversed: false },
    Field { name: "supportedBy", kind: Some("part"), is_reversed: false },
    Field { name: "dependsOn", kind: None, is_reversed: false },
    Field { name: "surfacedIn", kind: Some("surface"), is_reversed: true },
    Field { name: "supports", kind: Some("capability"), is_reversed: true },
    Field { name: "exposesTo", kind: None, is_reversed: true },
];

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let reading = Reading::of(call)?;
    let shelf = &reading.memory.shelf;
    let graph = Graph::of(shelf, MOST_ENTRIES);
    let total: usize = SHAPE_KINDS.iter().map(|kind| shelf.records(kind).len()).sum();
    let nodes = graph.entries.iter().map(|entry| {
        json!({
            "key": key(entry),
            "id": entry.id(),
            "kind": entry.kind.name,
            "name": line(entry.title(), TITLE_BYTES),
            "purpose": line(entry.details().next().unwrap_or_default(), 2 * TITLE_BYTES),
            "state": entry.status(),
        })
    });
    let link = |(from, to): (usize, usize)| json!({"from": key(graph.entries[from]), "to": key(graph.entries[to])});
    reading.answer(json!({
        "summary": shelf.outline.text("summary"),
        "entries": nodes.collect::<Value>(),
        "links": graph.links().into_iter().map(link).collect::<Value>(),
        "omitted": total - graph.entries.len(),
    }))
}

/// An id is unique only within its kind.
fn key(entry: &Record) -> String {
    format!("{} {}", entry.kind.name, entry.id())
}

/// Gives the card of an entry its links in both directions, in place of the fields that state some of them.
pub(super) fn relate(shelf: &Shelf, card: &mut Value) {
    let graph = Graph::of(shelf, usize::MAX);
    let is_it = |entry: &&Record| card["id"] == entry.id() && card["kind"] == entry.kind.name;
    let Some(own) = graph.entries.iter().position(is_it) else { return };
    let how = |is_reversed: bool| if is_reversed { "Used by" } else { "Depends on" };
    let linked = graph.links().into_iter().filter(|(from, to)| [from, to].contains(&&own)).map(|(from, to)| {
        let other = graph.entries[if from == own { to } else { from }];
        json!({"how": how(to == own), "id": other.id(), "kind": other.kind.name, "statement": line(other.title(), TITLE_BYTES), "isLive": true})
    });
    let mut relations: Vec<Value> = linked.collect();
    for field in &FIELDS {
        let outside = graph.entries[own].texts(field.name).filter(|name| graph.find(own, field, name).is_none());
        relations.extend(outside.map(|name| json!({"how": how(field.is_reversed), "statement": name, "isLive": true})));
        card["fields"].as_object_mut().map(|fields| fields.shift_remove(field.name));
    }
    card["relations"] = relations.into();
}

struct Graph<'a> {
    entries: Vec<&'a Record>,
    /// Agents name an entry by its id or by its name.
    named: HashMap<String, Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn of(shelf: &'a Shelf, most: usize) -> Self {
        let entries: Vec<&Record> = SHAPE_KINDS.iter().flat_map(|kind| shelf.records(kind).iter().take(most)).collect();
        let mut named = HashMap::<String, Vec<usize>>::new();
        for name in [Record::id, Record::title] {
            entries.iter().enumerate().for_each(|(at, it)| named.entry(name(it).to_lowercase()).or_default().push(at));
        }
        Self { entries, named }
    }

    /// The entry that `name` means in a field of the entry `own`.
    fn find(&self, own: usize, field: &Field, name: &str) -> Option<usize> {
        let likely = field.kind.unwrap_or(self.entries[own].kind.name);
        let others = self.named.get(&name.to_lowercase())?.iter().copied().filter(|at| *at != own);
        others.min_by_key(|at| self.entries[*at].kind.name != likely)
    }

    /// From the one that uses the other. Both ends may state one link.
    fn links(&self) -> BTreeSet<(usize, usize)> {
        let mut links = BTreeSet::new();
        for (at, entry) in self.entries.iter().enumerate() {
            for field in &FIELDS {
                let others = entry.texts(field.name).filter_map(|name| self.find(at, field, name));
                links.extend(others.map(|other| if field.is_reversed { (other, at) } else { (at, other) }));
            }
        }
        links
    }
}
