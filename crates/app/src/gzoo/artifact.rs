//! The specification as one of GZOO Forge's artifacts.

use serde_json::{Value, json};

use super::{Drift, SPEC_PATH, Section, Spec};
use crate::decisions::{Kind, Model};

impl Spec {
    pub fn to_json(&self, model: &Model) -> Value {
        let progress = self.progress(model);
        let ids = |sections: &[Section], kind: Kind| -> Value {
            let cited = sections.iter().flat_map(Section::record_ids);
            cited.filter(|id| model.get(id).is_some_and(|record| record.kind == kind)).collect()
        };
        let section = |(section, drift): (&Section, &Drift)| {
            json!({
                "id": section.id,
                "artifactId": self.id,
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
            "id": self.id,
            "type": "spec",
            "name": self.title,
            "description": "Drafted from the committed records",
            "status": progress.status(),
            "version": format!("{}.0", self.sections.iter().map(|section| section.version).max().unwrap_or(1)),
            "fullyCommitted": progress.is_complete(),
            "sourceDecisionIds": ids(&self.sections, Kind::Decision),
            "sourceConstraintIds": ids(&self.sections, Kind::Constraint),
            "sections": self.sections.iter().zip(&progress.drifts).map(section).collect::<Value>(),
            "uncoveredRecords": progress.uncovered,
            "file": forge_store::Project::display(SPEC_PATH),
        })
    }
}
