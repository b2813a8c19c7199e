//! The calls that an agent would make, with examples that work on these docs.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::inspector::without_nulls;

const CITATION_GUIDANCE: &str = "Cite the source_resource that read_concept returns, or else the concept's id.";

/// `concepts` are the report's. With `has_several` sources, the tools take a `source`.
pub(crate) fn of(concepts: &[Value], has_several: bool) -> Value {
    let mut best: Vec<&Value> = concepts.iter().collect();
    best.sort_by_key(|concept| Reverse(concept["backlinks"].as_array().map_or(0, Vec::len)));
    let example = best.first().copied().unwrap_or(&Value::Null);
    let source = has_several.then_some(&example["sourceName"]);
    let steps = [
        ("bundle_summary", "Learn what the docs cover, and whether they are valid and fresh.", json!({})),
        (
            "search_concepts",
            "Find the pages and sections that bear on the question.",
            json!({"query": name_of(example), "limit": 5}),
        ),
        (
            "read_concept",
            "Read the best page, or only the section that is needed.",
            json!({"id": example["id"], "source": source, "max_chars": 4000}),
        ),
        (
            "get_neighbors",
            "Follow the page's links when it does not settle the question.",
            json!({"id": example["id"], "source": source, "depth": 1}),
        ),
    ];
    let tools: Value = steps.iter().map(|(tool, purpose, _)| json!({"name": tool, "purpose": purpose})).collect();
    let step = |(tool, purpose, arguments): (&str, &str, Value)| json!({"tool": tool, "name": tool, "purpose": purpose, "example": format!("{tool}({})", without_nulls(arguments))});
    let question = |concept: &&Value| format!("What do the docs say about \"{}\"? Cite the pages.", name_of(concept));
    json!({
        "sequence": steps.map(step),
        "tools": tools,
        "citationGuidance": CITATION_GUIDANCE,
        "suggestedQuestions": best.iter().take(3).map(question).collect::<Value>(),
    })
}

/// A reported concept's title, or else its id.
pub(crate) fn name_of(concept: &Value) -> &str {
    concept["title"].as_str().or(concept["id"].as_str()).unwrap_or_default()
}
