//! `forge_recall`.

use forge_app::Memory;
use forge_app::recall::{KINDS, Query, RECALL_BYTES};
use forge_base::Problem;
use forge_base::schema::{Arguments, Field, Shape, json_schema};
use serde_json::Value;

use super::{Call, Effect, Reply, Tool};

const FIELDS: &[Field] = &[
    Field::optional("query", Shape::AnyText).help("Plain words; nothing is syntax"),
    Field::optional("id", Shape::Key).help("An id or its start: returns the whole record"),
    Field::optional("kinds", Shape::list(&Shape::Key, 30)),
    Field::optional("file", Shape::Key).help("A file or folder that the records concern"),
    Field::optional("limit", Shape::Integer { min: 1, max: 100 }),
    Field::optional("offset", Shape::Integer { min: 0, max: u32::MAX as u64 }),
];

pub(super) const TOOLS: &[Tool] = &[Tool {
    name: "forge_recall",
    title: "Search the project's memory",
    effect: Effect::Reads,
    is_structured: true,
    describe: || {
        format!(
            "Finds what a load or brief left out, retired and resolved records too, and related code, best first and with its source. Give \
             query, id, file or kinds; they combine. Kinds: {}.",
            KINDS.join(", ")
        )
    },
    input: || json_schema(FIELDS),
    run: recall,
}];

fn recall(&Call { context, given: raw, .. }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(FIELDS, raw)?;
    // A blank query is a search that finds nothing, not a missing argument.
    let is_blank =
        raw.get("query").is_some_and(Value::is_string) && !["id", "kinds", "file"].iter().any(|name| given.has(name));
    if !is_blank {
        given.require_any("forge_recall", &["query", "id", "kinds", "file"])?;
    }
    let query = Query {
        words: given.text("query").or(is_blank.then_some("")),
        id: given.text("id"),
        file: given.text("file"),
        kinds: given.texts("kinds"),
        limit: given.number("limit"),
        offset: given.number("offset").unwrap_or(0),
    };
    let mut memory = Memory::read(&context.store()?, &context.home)?;
    let recalled = forge_app::recall::recall(&mut memory, context, &query, Some(context.code.cortex()))?;
    Ok(recalled.to_json(Some(RECALL_BYTES), &memory.warnings).into())
}
