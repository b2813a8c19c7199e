//! Shows that the docs answer, by doing what an agent would: a search, a read of the best hit, and its links.

use forge_base::time;
use serde::Serialize;
use serde_json::{Value, json};

use super::inspection::Inspection;
use super::report::GENERATED_BY;
use crate::Result;
use crate::library::{Library, object};
use crate::okf::{Hit, Search};

const HITS: usize = 5;
const READ_CHARS: usize = 4000;
const PREVIEW_CHARS: usize = 500;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub query: String,
    pub search_result_count: usize,
    /// The best hit, and the source that it cites.
    pub read_ref: Option<String>,
    pub citation: Option<String>,
    /// Each call with its result, in OKFy's shape.
    #[serde(skip)]
    pub transcript: Value,
}

impl Proof {
    /// Searches for `task`, or else for the first concept's title.
    pub fn of(inspection: &Inspection, library: &mut Library, task: Option<&str>) -> Result<Self> {
        let first = inspection.concepts().first().copied().filter(|_| task.is_none());
        let query = task.or(first.map(|(_, concept)| concept.card.name())).unwrap_or_default();
        let source = first.and_then(|(source, _)| source.prefix.as_deref()).filter(|_| inspection.has_several);
        let hits = library.search(&Search { query, source, limit: HITS, ..Search::default() })?.hits;
        let reference = |hit: &Hit| inspection.sources[hit.source].reference(&hit.card.id);
        let result = |hit: &Hit| {
            object(json!({
                "sourceName": inspection.sources[hit.source].prefix, "id": hit.card.id, "ref": reference(hit),
                "title": hit.card.title, "type": hit.card.kind, "resource": hit.card.resource,
                "snippet": hit.snippet, "score": hit.rounded_score(),
            }))
        };
        let best = hits.first();
        let (read, neighbors) = best.map(|hit| follow(inspection, library, hit)).transpose()?.unzip();
        let transcript = json!({
            "schemaVersion": 1,
            "generatedBy": GENERATED_BY,
            "generatedAt": time::format(inspection.now),
            "target": inspection.target(),
            "summary": {
                "tool": "bundle_summary",
                "result": {
                    "title": inspection.title(),
                    "readiness": inspection.readiness(),
                    "sources": inspection.describe_sources(),
                },
            },
            "search": {
                "tool": "search_concepts",
                "input": object(json!({"query": query, "limit": HITS, "source": source})),
                "results": Value::from_iter(hits.iter().map(result)),
            },
            "read": read,
            "neighbors": neighbors,
        });
        let citation = best.and_then(|hit| hit.card.resource.clone());
        let read_ref = best.map(reference);
        Ok(Self { query: query.to_owned(), search_result_count: hits.len(), read_ref, citation, transcript })
    }

    /// What it found, in a sentence.
    pub fn outcome(&self) -> String {
        let query = json!(self.query);
        match (self.read_ref.as_deref().map(Value::from), self.citation.as_deref().map(Value::from)) {
            (None, _) => format!("A search for {query} found nothing."),
            (Some(best), None) => format!("A search for {query} led to {best}, which names no source."),
            (Some(best), Some(cited)) => format!("A search for {query} led to {best}, which cites {cited}."),
        }
    }
}

/// The transcripts of reading a hit and of listing its links.
fn follow(inspection: &Inspection, library: &mut Library, Hit { source, card, .. }: &Hit) -> Result<(Value, Value)> {
    let inspected = &inspection.sources[*source];
    let reference = inspected.reference(&card.id);
    // A lone source's tools take no `source`.
    let source = inspected.prefix.as_ref().filter(|_| inspection.has_several);
    let preview: String = library.read_whole(&reference)?.text.chars().take(PREVIEW_CHARS).collect();
    let read = json!({
        "tool": "read_concept",
        "input": object(json!({"id": card.id, "source": source, "max_chars": READ_CHARS})),
        "result": object(json!({
            "id": card.id, "ref": reference, "title": card.title, "type": card.kind, "resource": card.resource,
            "bodyPreview": preview,
            "citation": object(json!({"ref": reference, "sourceResource": card.resource, "sourceName": inspected.prefix})),
        })),
    });
    let links = library.links(&reference)?;
    let references = |ends: &[(i64, String)]| Value::from_iter(ends.iter().map(|(_, id)| inspected.reference(id)));
    let neighbors = json!({
        "tool": "get_neighbors",
        "input": object(json!({"id": card.id, "source": source, "depth": 1})),
        "result": {"outbound": references(&links.outbound), "backlinks": references(&links.backlinks)},
    });
    Ok((read, neighbors))
}
