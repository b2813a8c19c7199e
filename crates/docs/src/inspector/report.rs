//! An inspection as JSON, in OKFy's shape.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::inspection::{InspectedSource, Inspection};
use super::preview;
use crate::library::object;
use crate::okf::Stats;
use crate::okf::contents::Concept;

pub(super) const GENERATED_BY: &str = "okfy";

impl Inspection {
    /// `activation` is how to connect a client, which only a packet's report has.
    pub fn report(&self, activation: Option<Value>) -> Value {
        let concepts = self.concepts();
        let described = concepts.iter().map(|(source, concept)| self.describe(source, concept)).collect();
        // Not `json!`, which would copy every concept once more.
        let fields = [
            ("schemaVersion", 1.into()),
            ("title", self.title().into()),
            ("generatedBy", GENERATED_BY.into()),
            ("target", self.target()),
            ("sources", self.describe_sources()),
            ("readiness", self.readiness()),
            ("concepts", described),
            ("edges", self.sources.iter().flat_map(edges).collect()),
            ("agentPreview", preview::of(concepts, self.has_several)),
        ];
        fields.into_iter().chain(activation.map(|activation| ("activation", activation))).collect()
    }

    pub(super) fn title(&self) -> String {
        self.names().join(", ")
    }

    pub(super) fn target(&self) -> Value {
        match &self.sources[..] {
            [lone] if lone.prefix.is_none() => {
                json!({"kind": "bundle", "bundleDir": lone.source.folder.to_string_lossy()})
            }
            _ => json!({"kind": "workspace", "sourceNames": self.names()}),
        }
    }

    pub(super) fn describe_sources(&self) -> Value {
        self.sources.iter().map(describe_source).collect()
    }

    pub(super) fn readiness(&self) -> Value {
        let total =
            |of: fn(&Stats) -> usize| self.sources.iter().map(|source| of(&source.summary.stats)).sum::<usize>();
        let freshness = || self.sources.iter().map(|source| &source.freshness);
        let usable = self.sources.iter().filter(|source| source.is_available).count();
        let mut statuses = BTreeMap::<_, usize>::new();
        for one in freshness() {
            *statuses.entry(one.freshness_status).or_default() += 1;
        }
        json!({
            "availabilityStatus": availability(usable == self.sources.len()),
            "validationStatus": if self.sources.iter().all(InspectedSource::is_valid) { "valid" } else { "invalid" },
            "sourceCount": self.sources.len(),
            "usableSourceCount": usable,
            "conceptCount": total(|stats| stats.concept_count),
            "warningCount": total(|stats| stats.warning_count),
            "brokenLinkCount": total(|stats| stats.broken_links),
            "brokenLinks": total(|stats| stats.broken_links),
            "orphanConcepts": Value::from_iter(self.sources.iter().flat_map(orphans)),
            "refreshInProgress": freshness().any(|one| one.refresh_in_progress),
            "freshnessStatus": statuses.keys().min(),
            "freshnessStatuses": statuses,
            "lastSuccessfulRefreshAt": freshness().filter_map(|one| one.last_successful_refresh_at.as_ref()).max(),
            "nextRefreshAllowedAt": freshness().filter_map(|one| one.next_refresh_allowed_at.as_ref()).min(),
            "lastRefreshError": freshness().find_map(|one| one.last_refresh_error.as_ref()),
            "sources": self.describe_sources(),
        })
    }

    fn names(&self) -> Vec<&str> {
        self.sources.iter().map(|inspected| inspected.source.name.as_str()).collect()
    }

    fn describe(&self, source: &InspectedSource, concept: &Concept) -> Map<String, Value> {
        let card = &concept.card;
        let reference = source.reference(&card.id);
        let mut outbound: Vec<String> = concept.outbound.iter().map(|to| source.reference_at(*to)).collect();
        let mut backlinks: Vec<String> = concept.backlinks.iter().map(|from| source.reference_at(*from)).collect();
        outbound.sort_unstable();
        backlinks.sort_unstable();
        let origin = source.prefix.as_ref().map(|_| &source.origin);
        object(json!({
            "id": card.id,
            "ref": reference,
            "path": card.path,
            "title": card.title,
            "type": card.kind,
            "tags": card.tags,
            "description": card.description,
            "resource": card.resource,
            "resourceUrl": card.resource,
            "sourceName": source.prefix,
            "sourceKind": origin.map(|origin| origin.source_kind),
            "seedUrl": origin.map(|origin| &origin.seed_url),
            "trust": card.lifecycle.notable_trust(),
            "status": card.lifecycle.notable_status(),
            "stale": card.lifecycle.is_stale(self.now).then_some(true),
            "outbound": outbound,
            "outboundLinks": outbound,
            "backlinks": backlinks,
            "citation": object(json!({
                "ref": reference, "conceptPath": card.path, "sourceResource": card.resource, "sourceName": source.prefix,
            })),
        }))
    }
}

fn describe_source(inspected: &InspectedSource) -> Value {
    let InspectedSource { source, origin, summary, freshness, .. } = inspected;
    json!({
        "sourceName": source.name,
        "name": source.name,
        "label": source.name,
        "kind": origin.source_kind,
        "seedUrl": origin.seed_url,
        "bundleDir": source.folder.to_string_lossy(),
        "availabilityStatus": availability(inspected.is_available),
        "validationStatus": inspected.validation(),
        "conceptCount": summary.stats.concept_count,
        "warningCount": summary.stats.warning_count,
        "brokenLinkCount": summary.stats.broken_links,
        "validationIssues": summary.issues,
        "orphanConcepts": Value::from_iter(orphans(inspected)),
        "freshnessStatus": freshness.freshness_status,
        "refreshInProgress": freshness.refresh_in_progress,
        "lastSuccessfulRefreshAt": freshness.last_successful_refresh_at,
        "nextRefreshAllowedAt": freshness.next_refresh_allowed_at,
        "lastRefreshError": freshness.last_refresh_error,
    })
}

fn orphans(source: &InspectedSource) -> impl Iterator<Item = String> {
    source.summary.stats.orphan_concepts.iter().map(|id| source.reference(id))
}

/// One for each pair of linked concepts, whichever way their links go.
fn edges(source: &InspectedSource) -> Vec<Map<String, Value>> {
    let mut edges = Vec::new();
    for (from, concept) in source.concepts.iter().enumerate() {
        for &to in concept.outbound.iter().filter(|to| from < **to || !source.concepts[**to].outbound.contains(&from)) {
            edges.push(object(json!({
                "from": source.reference_at(from), "to": source.reference_at(to), "kind": "internal_link",
                "label": "Markdown link", "sourceName": source.prefix,
            })));
        }
    }
    edges
}

fn availability(is_available: bool) -> &'static str {
    if is_available { "available" } else { "unavailable" }
}
