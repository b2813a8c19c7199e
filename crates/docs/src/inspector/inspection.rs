//! Everything that the Inspector shows of some docs. Its report has OKFy's shape.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::inspector::{document, preview, tree, without_nulls};
use crate::okf::{Concept, Contents, Source, Trust, Workspace};

/// The worst first.
const FRESHNESS: [&str; 5] = ["failed", "missing", "refreshing", "stale", "fresh"];

pub struct Inspection {
    pub report: Value,
    parts: Vec<Part>,
}

/// One source, as it was read.
struct Part {
    source: Source,
    contents: crate::okf::Result<Contents>,
    /// False for a lone folder, whose concepts go by their ids.
    in_workspace: bool,
}

impl Inspection {
    /// Reads every page, and fetches and writes nothing. A source that cannot be read is reported as unavailable.
    pub fn of(workspace: &Workspace, now: Timestamp) -> Self {
        let in_workspace = workspace.has_several() || workspace.sources().iter().any(|source| source.origin.is_some());
        let read =
            |source: &Source| Part { source: source.clone(), contents: Contents::read(&source.folder), in_workspace };
        let parts: Vec<Part> = workspace.sources().iter().map(read).collect();
        let names: Vec<&str> = parts.iter().map(|part| part.source.name.as_str()).collect();
        let target = match &parts[..] {
            [lone] if !in_workspace => json!({"kind": "bundle", "bundleDir": lone.source.folder.to_string_lossy()}),
            _ => json!({"kind": "workspace", "sourceNames": names}),
        };
        let sources: Vec<Value> = parts.iter().map(Part::describe).collect();
        let concepts: Vec<Value> = parts.iter().flat_map(|part| part.describe_concepts(now)).collect();
        let (readiness, preview) = (readiness(&sources), preview::of(&concepts, workspace.has_several()));
        let mut report = json!({
            "schemaVersion": 1, "title": names.join(", "), "generatedBy": "okfy", "target": target,
            "sources": sources, "readiness": readiness,
        });
        report["concepts"] = concepts.into();
        report["edges"] = parts.iter().flat_map(Part::edges).collect();
        report["agentPreview"] = preview;
        Self { report, parts }
    }

    /// The Inspector. The same docs give the same bytes.
    pub fn html(&self) -> String {
        let mut pages = Vec::new();
        for part in &self.parts {
            let reference = |number| part.reference(number);
            let page = |(number, concept)| json!([reference(number), tree::of(concept, &reference)]).to_string();
            pages.extend(part.concepts().iter().enumerate().map(page));
        }
        document::assemble(&self.report.to_string(), &format!("[{}]", pages.join(",")))
    }
}

impl Part {
    fn concepts(&self) -> &[Concept] {
        self.contents.as_ref().map_or(&[], |contents| &contents.concepts)
    }

    fn reference(&self, number: usize) -> String {
        self.reference_of(&self.concepts()[number].card.id)
    }

    fn reference_of(&self, id: &str) -> String {
        if self.in_workspace { self.source.reference(id) } else { id.to_owned() }
    }

    fn source_name(&self) -> Option<&str> {
        self.in_workspace.then_some(&self.source.name)
    }

    fn describe(&self) -> Value {
        let (source, nothing) = (&self.source, Default::default());
        let summary = self.contents.as_ref().map_or(&nothing, |contents| &contents.summary);
        let validation = match self.contents {
            Ok(_) if summary.is_valid() => "valid",
            Ok(_) => "invalid",
            Err(_) => "unavailable",
        };
        let freshness = source.freshness(self.contents.as_ref().err());
        json!({
            "sourceName": source.name,
            "name": source.name,
            "label": source.name,
            "kind": source.kind(),
            "seedUrl": source.seed_url(),
            "bundleDir": source.folder.to_string_lossy(),
            "availabilityStatus": availability(self.contents.is_ok()),
            "validationStatus": validation,
            "conceptCount": summary.stats.concept_count,
            "warningCount": summary.stats.warning_count,
            "brokenLinkCount": summary.stats.broken_links,
            "validationIssues": summary.issues,
            "orphanConcepts": summary.stats.orphan_concepts.iter().map(|id| self.reference_of(id)).collect::<Value>(),
            "freshnessStatus": freshness.freshness_status,
            "refreshInProgress": freshness.refresh_in_progress,
            "lastSuccessfulRefreshAt": freshness.last_successful_refresh_at,
            "nextRefreshAllowedAt": freshness.next_refresh_allowed_at,
            "lastRefreshError": freshness.last_refresh_error,
        })
    }

    /// In the order of their ids.
    fn describe_concepts(&self, now: Timestamp) -> Vec<Value> {
        let concepts = self.concepts();
        let mut order = Vec::from_iter(0..concepts.len());
        order.sort_by_key(|number| &concepts[*number].card.id);
        let mut backlinks = vec![Vec::new(); concepts.len()];
        for from in &order {
            concepts[*from].outbound.iter().for_each(|to| backlinks[*to].push(self.reference(*from)));
        }
        let seed_url = self.in_workspace.then(|| self.source.seed_url());
        let describe = |number: usize| {
            let (Concept { card, outbound, .. }, reference) = (&concepts[number], self.reference(number));
            let mut outbound: Vec<String> = outbound.iter().map(|to| self.reference(*to)).collect();
            outbound.sort_unstable();
            let citation = json!({
                "ref": reference, "conceptPath": card.path, "sourceResource": card.resource,
                "sourceName": self.source_name(),
            });
            without_nulls(json!({
                "id": card.id,
                "ref": reference,
                "path": card.path,
                "title": card.title,
                "type": card.kind,
                "tags": card.tags,
                "description": card.description,
                "resource": card.resource,
                "resourceUrl": card.resource,
                "sourceName": self.source_name(),
                "sourceKind": self.in_workspace.then(|| self.source.kind()),
                "seedUrl": seed_url,
                "trust": Some(card.lifecycle.trust).filter(|trust| *trust != Trust::Unverified),
                "status": Some(&card.lifecycle.status).filter(|status| *status != "stable"),
                "stale": card.lifecycle.is_stale(now).then_some(true),
                "outbound": outbound,
                "outboundLinks": outbound,
                "backlinks": backlinks[number],
                "citation": without_nulls(citation),
            }))
        };
        order.into_iter().map(describe).collect()
    }

    /// One for each pair of linked concepts, whichever way their links go.
    fn edges(&self) -> Vec<Value> {
        let concepts = self.concepts();
        let links = concepts.iter().enumerate().flat_map(|(from, concept)| {
            let is_first = move |to: &&usize| from < **to || !concepts[**to].outbound.contains(&from);
            concept.outbound.iter().filter(is_first).map(move |to| (from, *to))
        });
        let edge = |(from, to)| {
            without_nulls(json!({
                "from": self.reference(from), "to": self.reference(to), "kind": "internal_link",
                "label": "Markdown link", "sourceName": self.source_name(),
            }))
        };
        links.map(edge).collect()
    }
}

fn readiness(sources: &[Value]) -> Value {
    let all = |key: &'static str| sources.iter().map(move |source| &source[key]);
    let total = |key| all(key).filter_map(Value::as_u64).sum::<u64>();
    let times = |key| all(key).filter_map(Value::as_str);
    let usable = all("availabilityStatus").filter(|status| *status == "available").count();
    let mut statuses = BTreeMap::<&str, usize>::new();
    all("freshnessStatus").filter_map(Value::as_str).for_each(|status| *statuses.entry(status).or_default() += 1);
    json!({
        "availabilityStatus": availability(usable == sources.len()),
        "validationStatus": if all("validationStatus").all(|status| status == "valid") { "valid" } else { "invalid" },
        "sourceCount": sources.len(),
        "usableSourceCount": usable,
        "conceptCount": total("conceptCount"),
        "warningCount": total("warningCount"),
        "brokenLinkCount": total("brokenLinkCount"),
        "brokenLinks": total("brokenLinkCount"),
        "orphanConcepts": all("orphanConcepts").filter_map(Value::as_array).flatten().collect::<Vec<_>>(),
        "refreshInProgress": all("refreshInProgress").any(|is_refreshing| is_refreshing == true),
        "freshnessStatus": FRESHNESS.iter().find(|status| statuses.contains_key(*status)),
        "freshnessStatuses": statuses,
        "lastSuccessfulRefreshAt": times("lastSuccessfulRefreshAt").max(),
        "nextRefreshAllowedAt": times("nextRefreshAllowedAt").min(),
        "lastRefreshError": all("lastRefreshError").find(|error| !error.is_null()),
        "sources": sources,
    })
}

fn availability(is_available: bool) -> &'static str {
    if is_available { "available" } else { "unavailable" }
}
