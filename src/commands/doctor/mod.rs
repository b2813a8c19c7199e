//! `forge doctor`. To add a check, write a function from a [`Subject`] to its verdicts and list it in [`CHECKS`].

mod clients;
mod cortex;
mod docs;
mod hooks;
mod hub;
mod project;
mod provider;
mod server;

use std::fmt::Write;

use forge_agents::setup::Site;
use forge_app::Context;
use forge_base::{Problem, budget};
use forge_store::Store;
use serde_json::{Value, json};

use super::{Outcome, setup};
use crate::ui::{GREEN, RED, Style, Ui, YELLOW, for_a_person};

pub(super) use server::{probe_server, put_on_path, sibling};

const CHECKS: &[fn(&Subject<'_>) -> Vec<Verdict>] = &[
    project::files,
    project::journal,
    docs::check,
    server::check,
    clients::check,
    hooks::check,
    provider::check,
    cortex::check,
    hub::check,
];

/// Check the project, the server, each client and its hooks, and any provider
///
/// Each failure names its fix, and makes the exit code 1.
#[derive(clap::Args)]
pub(crate) struct Args {}

struct Subject<'a> {
    context: &'a Context,
    store: Result<Store, Problem>,
    site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ok,
    /// Worth knowing, but it may be meant.
    Warning,
    Failure,
}

pub(super) struct Verdict {
    pub(super) check: String,
    pub(super) status: Status,
    pub(super) message: String,
    pub(super) fix: Option<String>,
}

impl Verdict {
    pub(super) fn ok(check: &str, message: impl Into<String>) -> Self {
        Self::new(check, Status::Ok, Problem::new(message))
    }

    pub(super) fn warning(check: &str, problem: Problem) -> Self {
        Self::new(check, Status::Warning, problem)
    }

    fn failure(check: &str, problem: Problem) -> Self {
        let fix = problem.hint.clone().unwrap_or_else(|| "remove that cause and run `forge doctor` again".to_owned());
        Self::new(check, Status::Failure, problem.with_hint(fix))
    }

    pub(super) fn new(check: &str, status: Status, problem: Problem) -> Self {
        Self { check: check.to_owned(), status, message: problem.message, fix: problem.hint }
    }

    fn label(&self) -> (&'static str, Style) {
        match self.status {
            Status::Ok => ("ok", GREEN),
            Status::Warning => ("warn", YELLOW),
            Status::Failure => ("fail", RED),
        }
    }

    fn json(&self) -> Value {
        json!({"check": self.check, "status": self.label().0, "message": self.message, "fix": self.fix})
    }
}

pub(crate) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store().map_err(|error| for_a_person(error.into()));
    let site =
        Site::new(setup::machine(context), &context.home, store.as_ref().ok().map(|store| store.project().root()));
    let subject = Subject { context, store, site };
    let verdicts: Vec<Verdict> = CHECKS.iter().flat_map(|check| check(&subject)).collect();
    let is_healthy = verdicts.iter().all(|verdict| verdict.status != Status::Failure);
    ui.report(
        || json!({"ok": is_healthy, "checks": verdicts.iter().map(Verdict::json).collect::<Value>()}),
        || describe(&verdicts),
    );
    if !is_healthy {
        ui.fail();
    }
    Ok(())
}

pub(super) fn describe(verdicts: &[Verdict]) -> String {
    let width = verdicts.iter().map(|verdict| verdict.check.len()).max().unwrap_or(0);
    let mut text = String::new();
    for verdict in verdicts {
        let (label, style) = verdict.label();
        let _ = writeln!(
            text,
            "{style}{label:4}{style:#}  {:width$}  {}",
            verdict.check,
            budget::line(&verdict.message, 1000)
        );
        if let Some(fix) = &verdict.fix {
            let _ = writeln!(text, "      {:width$}  fix: {}", "", budget::line(fix, 1000));
        }
    }
    text
}
