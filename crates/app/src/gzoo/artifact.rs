//! The specification as one of GZOO Forge's artifacts.

use forge_memory::decisions::{Drift, Kind, Model, SPEC_PATH, Section, Spec};
use serde_json::{Value, json};

pub fn artifact_json(spec: &Spec, model: &Model) -> Value {
    let progress = spec.progress(model);
    let ids = |sections: &[Section], kind: Kind| -> Value {
        let cited = sections.iter().flat_map(Section::record_ids);
        cited.filter(|id| model.get(id).is_some_and(|record| record.kind == kind)).collect()
    };
    let section = |(section, drift): (&Section, &Drift)| {
        json!({
            "id": section.id,
            "artifactId": spec.id,
            "childSectionIds": [],
            "title": section.title,
            "content": {"format": "markdown", "body": section.body},
            "status": match section.is_approved {
                _ if drift.is_outdated() => "superseded",
                true => "approved",
                false => "draft",
            },
            "version": section.version,
            "sourceDecisionIds": ids(std::slice::from_ref(section), Kind::Decision),
            "sourceConstraintIds": ids(std::slice::from_ref(section), Kind::Constraint),
            "sourceRecordIds": section.record_ids().collect::<Value>(),
            "changedRecordIds": drift.changed,
            "missingRecordIds": drift.missing,
        })
    };
    json!({
        "id": spec.id,
        "type": "spec",
        "name": spec.title,
        "description": "Drafted from the committed records",
        "status": progress.status(),
        "version": format!("{}.0", spec.sections.iter().map(|section| section.version).max().unwrap_or(1)),
        "fullyCommitted": progress.is_complete(),
        "sourceDecisionIds": ids(&spec.sections, Kind::Decision),
        "sourceConstraintIds": ids(&spec.sections, Kind::Constraint),
        "sections": spec.sections.iter().zip(&progress.drifts).map(section).collect::<Value>(),
        "uncoveredRecords": progress.uncovered,
        "file": forge_store::Project::display(SPEC_PATH),
    })
}
