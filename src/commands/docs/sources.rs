use forge_app::Context;
use forge_app::docs::{self, Overview};
use forge_base::{Problem, time};
use serde_json::{Value, json};

use super::{Outcome, plain, report};
use crate::ui::{FAINT, STRONG, Ui, count, local_time};

/// List the registered sources, and the docs that this project has attached
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let sources = match docs::sources(context) {
        Ok(all) => all,
        Err(problem) => return fail(json!({}), problem, ui),
    };
    report(ui, || json!(sources), || sources.iter().map(show).chain(show_attached(context)).collect());
    if sources.is_empty() {
        ui.hint("no source is registered; `forge docs add NAME URL` registers one");
    }
    Ok(())
}

fn show_attached(context: &Context) -> Option<String> {
    let entries: Vec<String> = docs::attached_entries(context).iter().map(|entry| plain(entry)).collect();
    (!entries.is_empty()).then(|| format!("Attached to this project: `{}`\n", entries.join("`, `")))
}

fn show(source: &Overview) -> String {
    let facts = [
        Some(source.status.to_string()),
        source.concept_count.map(|concepts| count(concepts, "page")),
        refreshed(source).map(|at| format!("refreshed {at}")),
    ];
    let details = source.seed_url.iter().chain(source.last_error.iter().map(|failure| &failure.message));
    let details: String = details.map(|detail| format!("  {FAINT}{}{FAINT:#}\n", plain(detail))).collect();
    format!(
        "{STRONG}{}{STRONG:#}: {}\n{details}",
        source.name,
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}

pub(super) fn refreshed(source: &Overview) -> Option<String> {
    source.last_successful_refresh_at.as_deref().and_then(time::parse).map(local_time)
}

/// Fails in a command's own form: its `fields`, and the `error`.
pub(super) fn fail(mut fields: Value, problem: Problem, ui: &Ui) -> Outcome {
    fields["error"] = json!(problem);
    report(ui, || fields, String::new);
    ui.complain(&problem);
    ui.fail();
    Ok(())
}
