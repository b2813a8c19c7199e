use std::fmt::Write;

use forge_app::{Context, Health, Verdict, doctor};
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
    let verdicts = doctor::examine(context, store, machine(context), local_time);
    let is_healthy = verdicts.iter().all(|verdict| verdict.status != Health::Failure);
    ui.report(
        || json!({"ok": is_healthy, "checks": verdicts.iter().map(to_json).collect::<Value>()}),
        || describe(&verdicts),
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

fn to_json(verdict: &Verdict) -> Value {
    json!({"check": verdict.check, "status": label(verdict.status).0, "message": verdict.message, "fix": verdict.fix})
}

pub(super) fn describe(verdicts: &[Verdict]) -> String {
    let width = verdicts.iter().map(|verdict| verdict.check.len()).max().unwrap_or(0);
    let mut text = String::new();
    for verdict in verdicts {
        let (label, style) = label(verdict.status);
        let _ = writeln!(text, "{style}{label:4}{style:#}  {:width$}  {}", verdict.check, line(&verdict.message, 1000));
        if let Some(fix) = &verdict.fix {
            let _ = writeln!(text, "      {:width$}  fix: {}", "", line(fix, 1000));
        }
    }
    text
}
