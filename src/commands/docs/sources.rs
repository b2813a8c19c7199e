use forge_app::Context;
use forge_base::{Problem, time};
use forge_docs::crawl::{Row, Sources};
use serde_json::json;

use super::{Outcome, plain, report, targets};
use crate::ui::{FAINT, STRONG, Ui, count, local_time};

/// List the registered sources, and the docs that this project has attached
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let all = match Sources::of(&context.home).and_then(|sources| sources.all()) {
        Ok(all) => all,
        Err(error) => return fail(json!({}), error.into(), ui),
    };
    let rows: Vec<Row> = all.iter().map(|website| website.row((context.options.clock)(), None)).collect();
    report(ui, || json!(rows), || rows.iter().map(show).chain(show_attached(context)).collect());
    if rows.is_empty() {
        ui.hint("no source is registered; `forge docs add NAME URL` registers one");
    }
    Ok(())
}

fn show_attached(context: &Context) -> Option<String> {
    let entries: Vec<String> = targets::attached_entries(context).iter().map(|entry| plain(entry)).collect();
    (!entries.is_empty()).then(|| format!("Attached to this project: `{}`\n", entries.join("`, `")))
}

fn show(row: &Row) -> String {
    let facts = [
        Some(row.status.name().to_owned()),
        row.concept_count.map(|concepts| count(concepts, "page")),
        refreshed(row).map(|at| format!("refreshed {at}")),
    ];
    let details = row.seed_url.iter().chain(row.last_error.iter().map(|failure| &failure.message));
    let details: String = details.map(|detail| format!("  {FAINT}{}{FAINT:#}\n", plain(detail))).collect();
    format!("{STRONG}{}{STRONG:#}: {}\n{details}", row.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub(super) fn refreshed(row: &Row) -> Option<String> {
    row.last_successful_refresh_at.as_deref().and_then(time::parse).map(local_time)
}

/// A source's name as the last word of a command.
pub(super) fn as_argument(name: &str) -> String {
    if name.starts_with('-') { format!("-- {name}") } else { name.to_owned() }
}

/// Fails in a command's own form: its `fields`, and the `error`.
pub(super) fn fail(mut fields: serde_json::Value, problem: Problem, ui: &Ui) -> Outcome {
    fields["error"] = json!(problem);
    report(ui, || fields, String::new);
    ui.complain(&problem);
    ui.fail();
    Ok(())
}
