//! Shows that the docs answer, by making the calls that an agent would.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::inspector::{preview, without_nulls};
use crate::okf::{Read, Search, ToolError, Workspace};

const HITS: usize = 5;
const READ_CHARS: usize = 4000;
const PREVIEW_CHARS: usize = 500;

/// Searches for `task`, or else for the first concept's title, then reads the best hit and lists its links.
pub(crate) fn of(
    workspace: &mut Workspace,
    report: &Value,
    task: Option<&str>,
    now: Timestamp,
) -> Result<Value, ToolError> {
    workspace.bundle_summary(None)?;
    let (first, has_several) = (&report["concepts"][0], workspace.has_several());
    let query = task.unwrap_or_else(|| preview::name_of(first));
    let source = first["sourceName"].as_str().filter(|_| has_several && task.is_none());
    let hits = workspace.search_concepts(&Search { query, source, limit: HITS, ..Search::default() }, now)?;

    // A lone source's tools leave its name out, but the report's refs have it.
    let source_of = |hit: &Value| hit["sourceName"].as_str().or(first["sourceName"].as_str()).map(str::to_owned);
    let reference = |hit: &Value, id: &Value| {
        let id = id.as_str().unwrap_or_default();
        source_of(hit).map_or_else(|| id.to_owned(), |source| format!("{source}:{id}"))
    };
    let result = |hit: &Value| {
        without_nulls(json!({
            "sourceName": source_of(hit), "id": hit["id"], "ref": reference(hit, &hit["id"]), "title": hit["title"],
            "type": hit["type"], "resource": hit["resource"], "snippet": hit["snippet"], "score": hit["score"],
        }))
    };
    let mut proof = json!({
        "schemaVersion": 1,
        "generatedBy": report["generatedBy"],
        "generatedAt": forge_base::time::format(now),
        "target": report["target"],
        "summary": {
            "tool": "bundle_summary",
            "result": {"title": report["title"], "readiness": report["readiness"], "sources": report["sources"]},
        },
        "search": {
            "tool": "search_concepts",
            "input": without_nulls(json!({"query": query, "limit": HITS, "source": source})),
            "results": hits.as_array().into_iter().flatten().map(result).collect::<Value>(),
        },
        "read": null,
        "neighbors": null,
    });
    let best = &hits[0];
    let Some(id) = best["id"].as_str() else { return Ok(proof) };
    let (source, own_ref) = (best["sourceName"].as_str(), reference(best, &best["id"]));

    let page = workspace.read_concept(&Read { id, source, max_chars: Some(READ_CHARS), ..Read::default() }, now)?;
    let text: String = page["markdown_body"].as_str().unwrap_or_default().chars().take(PREVIEW_CHARS).collect();
    let citation = json!({"ref": own_ref, "sourceResource": page["source_resource"], "sourceName": source_of(best)});
    proof["read"] = json!({
        "tool": "read_concept",
        "input": without_nulls(json!({"id": id, "source": source, "max_chars": READ_CHARS})),
        "result": without_nulls(json!({
            "id": id, "ref": own_ref, "title": best["title"], "type": best["type"], "resource": best["resource"],
            "bodyPreview": text, "citation": without_nulls(citation),
        })),
    });

    let (mut edges, mut offset) = (Vec::new(), Some(0));
    while let Some(start) = offset {
        let neighbours = workspace.get_neighbors(id, source, 1, start)?;
        edges.extend(neighbours["edges"].as_array().into_iter().flatten().cloned());
        offset = neighbours["next_offset"].as_u64().map(|next| next as usize);
    }
    let ends = |direction: &str, end: &str| -> Value {
        edges.iter().filter(|edge| edge["direction"] == direction).map(|edge| reference(best, &edge[end])).collect()
    };
    proof["neighbors"] = json!({
        "tool": "get_neighbors",
        "input": without_nulls(json!({"id": id, "source": source, "depth": 1})),
        "result": {"outbound": ends("outbound", "to"), "backlinks": ends("backlink", "from")},
    });
    Ok(proof)
}
