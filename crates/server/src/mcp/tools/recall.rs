//! `forge_recall`.

use forge_app::recall::{self, KINDS, Query, RECALL_BYTES};
use forge_base::arguments::{Key, List};
use forge_base::{Problem, secrets};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Effect, Reply, Tool, in_project};

#[derive(Deserialize, JsonSchema)]
struct Recall {
    /// Plain words
    query: Option<String>,
    /// An id or its start, to read whole
    id: Option<Key>,
    kinds: Option<List<Key, 30>>,
    /// A file or folder that they concern
    file: Option<Key>,
    /// An installed dependency whose docs to search
    package: Option<Key>,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
}

pub(super) fn tool() -> Tool {
    Tool::new("forge_recall", "Search the project's memory", Effect::Reads, in_project(recall)).structured().describe(
        format!(
            "Finds what a load or brief left out, retired records too, and related code, best first. Kinds: {}.",
            KINDS.join(", ")
        ),
    )
}

fn recall(&Call { context, .. }: &Call<'_>, given: Recall) -> Result<Reply, Problem> {
    let has_filter = given.id.is_some() || given.kinds.is_some() || given.file.is_some() || given.package.is_some();
    if given.query.is_none() && !has_filter {
        return Err(Problem::new("forge_recall needs at least one of query, id, kinds, file"));
    }
    // Alone, a blank query is a search that finds nothing.
    let words =
        given.query.filter(|words| !has_filter || !words.trim().is_empty()).map(|words| secrets::redacted(&words));
    let query = Query {
        words: words.as_deref(),
        id: given.id.as_deref(),
        file: given.file.as_deref(),
        kinds: given.kinds.iter().flat_map(|kinds| &kinds.0).map(|kind| &**kind).collect(),
        limit: given.limit,
        offset: given.offset,
    };
    if let Some(found) = recall::in_package(context, given.package.as_deref(), &query) {
        return found.map(|(recalled, warnings)| recalled.to_json(Some(RECALL_BYTES), &warnings).into());
    }
    let (recalled, warnings) = recall::search(context, &query, Some(context.code.cortex()))?;
    Ok(recalled.to_json(Some(RECALL_BYTES), &warnings).into())
}
