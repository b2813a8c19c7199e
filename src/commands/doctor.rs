use std::fmt::Write;

use forge_app::{Context, Diagnosis, Health, doctor};
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{Outcome, machine};
use crate::ui::{GREEN, RED, Style, Ui, YELLOW, for_a_person, local_time};

/// Check the project, the server, each client and its hooks, and any provider
///
/// Each failure names its fix, and makes the exit code 1.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store().map_err(|error| for_a_person(error.into()));
    let diagnoses = doctor::examine(context, store, machine(context), local_time);
    let is_healthy = diagnoses.iter().all(|diagnosis| diagnosis.status != Health::Failure);
    ui.report(
        || json!({"ok": is_healthy, "checks": diagnoses.iter().map(to_json).collect::<Value>()}),
        || describe(&diagnoses),
    );
    if !is_healthy {
        ui.fail();
    }
    Ok(())
}

fn label(status: Health) -> (&'static str, Style) {
    match status {
        Health::Ok => ("ok", GREEN),
        Health::Warning => ("warn", YELLOW),
        Health::Failure => ("fail", RED),
    }
}

fn to_json(diagnosis: &Diagnosis) -> Value {
    json!({"check": diagnosis.check, "status": label(diagnosis.status).0, "message": diagnosis.message, "fix": diagnosis.fix})
}

pub(super) fn describe(diagnoses: &[Diagnosis]) -> String {
    let width = diagnoses.iter().map(|diagnosis| diagnosis.check.len()).max().unwrap_or(0);
    let mut text = String::new();
    for diagnosis in diagnoses {
        let (label, style) = label(diagnosis.status);
        let _ =
            writeln!(text, "{style}{label:4}{style:#}  {:width$}  {}", diagnosis.check, line(&diagnosis.message, 1000));
        if let Some(fix) = &diagnosis.fix {
            let _ = writeln!(text, "      {:width$}  fix: {}", "", line(fix, 1000));
        }
    }
    text
}
