use std::collections::BTreeSet;

use forge_app::gzoo::project_id;
use forge_app::projects::{Preference, Projects};
use forge_app::{Context, Memory};
use forge_base::budget::line;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui, count};

const PREFERENCES_SHOWN: usize = 20;

/// List your projects, and the preferences that their records show
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args, context: &Context, ui: &Ui) -> Outcome {
    let projects = Projects::read(context)?;
    ui.warn(&projects.warnings);
    ui.report(|| to_json(&projects), || show(&projects));
    if projects.all.is_empty() {
        ui.hint("`forge init` or `forge setup` in a project adds it");
    }
    Ok(())
}

fn to_json(projects: &Projects) -> Value {
    let project = |memory: &Memory| json!({"id": project_id(&memory.name()), "name": memory.name(), "root": memory.project.root().to_string_lossy()});
    let preference = |preference: &Preference<'_>| {
        let sources = || preference.rejections.iter();
        json!({
            "statement": preference.statement,
            "confidence": preference.confidence(),
            "evidenceCount": preference.rejections.len(),
            "sourceRejectionIds": sources().map(|(_, record)| record.id.as_str()).collect::<Value>(),
            "sourceDecisionIds": [],
            "sourceProjectIds": sources().map(|(memory, _)| project_id(&memory.name())).collect::<BTreeSet<_>>(),
        })
    };
    json!({
        "id": "ws_default",
        "projects": projects.all.iter().map(project).collect::<Value>(),
        "inferredPreferences": projects.preferences().iter().map(preference).collect::<Value>(),
        "riskProfile": Value::from_iter(projects.risk_profile()),
    })
}

fn show(projects: &Projects) -> String {
    let mut text = format!("{STRONG}Projects{STRONG:#}\n");
    for memory in &projects.all {
        let root = line(&memory.project.root().to_string_lossy(), 500);
        text += &format!("  {}: {} {FAINT}({root}){FAINT:#}\n", line(&memory.name(), 100), memory.model.tally());
    }
    let preferences = projects.preferences();
    if !preferences.is_empty() {
        text += &format!("\n{STRONG}Preferences{STRONG:#}\n");
    }
    for preference in preferences.iter().take(PREFERENCES_SHOWN) {
        let evidence = count(preference.rejections.len(), "rejection");
        text += &format!(
            "  {} {FAINT}({}, {evidence}){FAINT:#}\n",
            line(&preference.statement, 300),
            preference.confidence()
        );
    }
    if let Some(rest @ 1..) = preferences.len().checked_sub(PREFERENCES_SHOWN) {
        text += &format!("  and {rest} more, which `--json` lists\n");
    }
    text += &format!("\n{STRONG}Risk profile{STRONG:#}\n");
    text.extend(projects.risk_profile().map(|(area, profile)| format!("  {area}: {profile}\n")));
    text
}
