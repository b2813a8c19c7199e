//! GZOO Forge's last draft as the specification. The drafts before it stay in the journal.

use forge_store::Draft;
use serde_json::Value;

use super::records::{Converted, Records, safe_id};
use crate::decisions::error::Result;
use crate::decisions::spec::{SPEC_PATH, Section, Source, Spec};
use crate::gzoo::{Loose, Node, Project};

/// Writes it, unless the project has one. Returns whether it did.
pub(super) fn place(draft: &mut Draft<'_>, artifact: &Node, records: &Records<'_>, project: &Project) -> Result<bool> {
    if draft.snapshot().exists(SPEC_PATH) {
        return Ok(false);
    }
    let stored = &artifact.fields["sections"];
    let entries = stored.get("entries").unwrap_or(stored).items();
    let all = entries.iter().map(|entry| entry.get(1).unwrap_or(entry));
    // The root holds the whole text over again.
    let (roots, children): (Vec<_>, Vec<_>) =
        all.partition(|section| section["id"] == artifact.fields["rootSectionId"]);
    let chosen = if children.is_empty() { roots } else { children };
    let sections: Vec<Section> = chosen.into_iter().filter_map(|stored| section(stored, artifact, records)).collect();
    if sections.is_empty() {
        return Ok(false);
    }
    let mut spec = Spec::new(safe_id(&artifact.id), &project.name);
    spec.sections = sections;
    spec.put(draft)?;
    Ok(true)
}

fn section(stored: &Value, artifact: &Node, records: &Records<'_>) -> Option<Section> {
    let source = |Converted { record, node, .. }: &Converted<'_>| match node.events.last() > artifact.events.first() {
        true => Source::changed_since(record),
        false => Source::of(record),
    };
    let ids = [stored["sourceDecisionIds"].texts(), stored["sourceConstraintIds"].texts()].concat();
    let title = stored["title"].text().unwrap_or_else(|| "Untitled".to_owned());
    let mut section = Section::new(&safe_id(&stored["id"].text()?), &title, &stored["content"]["body"].text()?);
    section.sources = ids.iter().filter_map(|id| records.get(id.as_str())).map(source).collect();
    section.is_approved = stored["status"] == "approved" || stored["status"] == "committed";
    section.is_imported = true;
    Some(section)
}
