//! The calls that an agent would make, with examples that work on these docs.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::inspection::InspectedSource;
use crate::library::object;
use crate::okf::contents::Concept;

const CITATION_GUIDANCE: &str = "Cite the source_resource that read_concept returns, or else the concept's id.";

/// With `has_several` sources, the tools take a `source`.
pub(super) fn of(mut concepts: Vec<(&InspectedSource, &Concept)>, has_several: bool) -> Value {
    concepts.sort_by_key(|(_, concept)| Reverse(concept.backlinks.len()));
    let example = concepts.first().map(|(_, concept)| &concept.card);
    let id = example.map(|card| &card.id);
    let source = concepts.first().filter(|_| has_several).map(|(source, _)| &source.prefix);
    let steps = [
        ("bundle_summary", "Learn what the docs cover, and whether they are valid and fresh.", json!({})),
        (
            "search_concepts",
            "Find the pages and sections that bear on the question.",
            json!({"query": example.map_or("", |card| card.name()), "limit": 5}),
        ),
        (
            "read_concept",
            "Read the best page, or only the section that is needed.",
            json!({"id": id, "source": source, "max_chars": 4000}),
        ),
        (
            "get_neighbors",
            "Follow the page's links when it does not settle the question.",
            json!({"id": id, "source": source, "depth": 1}),
        ),
    ];
    let mut tools = Vec::new();
    let mut sequence = Vec::new();
    for (tool, purpose, arguments) in steps {
        let example = format!("{tool}({})", Value::from(object(arguments)));
        tools.push(json!({"name": tool, "purpose": purpose}));
        sequence.push(json!({"tool": tool, "name": tool, "purpose": purpose, "example": example}));
    }
    let best = concepts.iter().take(3).map(|(_, concept)| concept.card.name());
    let questions: Value = best.map(|name| format!("What do the docs say about \"{name}\"? Cite the pages.")).collect();
    json!({"sequence": sequence, "tools": tools, "citationGuidance": CITATION_GUIDANCE, "suggestedQuestions": questions})
}
