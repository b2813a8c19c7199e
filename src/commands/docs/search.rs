use std::num::NonZeroUsize;
use std::path::PathBuf;

use forge_app::Context;
use forge_docs::crawl::Serving;
use forge_docs::okf::{Hit, Search, Trust, Workspace};
use jiff::Timestamp;
use serde_json::json;

use super::targets::Targets;
use super::{Outcome, plain, report};
use crate::commands::text_or_stdin;
use crate::ui::{FAINT, STRONG, Ui};

/// Find the pages and sections that answer a question
///
/// Words are stemmed, identifiers are split, typos are corrected, and nothing in a query is syntax.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A question, words or an identifier, as one argument; `-` reads it from stdin
    query: String,

    #[command(flatten)]
    targets: Targets,

    /// Only concepts of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,

    /// Only concepts with this tag, or with any of several
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,

    /// The most results to show
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let is_stray_word = |target: &PathBuf| target.components().count() == 1 && !context.directory.join(target).exists();
    let mut workspace = args.targets.workspace(context, &Serving::default(), ui).map_err(|problem| {
        match args.targets.named.first() {
            Some(first) if is_stray_word(first) => {
                problem.with_hint("if it is part of the query, put the query in quotes")
            }
            _ => problem,
        }
    })?;
    let (query, now) = (text_or_stdin(args.query)?, (context.options.clock)());
    let tags = args.tag.iter().map(String::as_str).collect();
    let search =
        Search { query: &query, kind: args.kind.as_deref(), tags, limit: args.limit.get(), ..Search::default() };
    let results = workspace.search(&search)?;
    for (typed, meant) in &results.corrections {
        ui.hint(&format!("no page has `{typed}`; searched for `{meant}`"));
    }
    report(
        ui,
        || json!({"results": workspace.hits_to_json(&results, now), "total": results.total}),
        || results.hits.iter().map(|hit| show(hit, &workspace, now)).collect::<Vec<_>>().join("\n"),
    );
    if results.total == 0 {
        ui.hint("nothing matches");
    }
    Ok(())
}

pub(super) fn show(hit: &Hit, workspace: &Workspace, now: Timestamp) -> String {
    let (card, lifecycle) = (&hit.card, &hit.card.lifecycle);
    let section = hit.subsection().map_or(String::new(), |section| format!("#{section}"));
    let trust = match lifecycle.trust {
        Trust::Unverified => None,
        Trust::MachineConfirmed => Some("machine-confirmed"),
        Trust::HumanReviewed => Some("human-reviewed"),
    };
    let status = Some(lifecycle.status.as_str()).filter(|status| *status != "stable");
    let facts = [card.resource.as_deref(), trust, status, lifecycle.is_stale(now).then_some("stale")];
    let lines = [
        format!("{STRONG}{}{STRONG:#}", plain(&hit.headline())),
        format!(
            "  {}  {FAINT}{}{FAINT:#}",
            plain(&(workspace.name_of(hit.source, &card.id) + &section)),
            plain(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        ),
        format!("  {}", hit.snippet),
    ];
    lines.iter().filter(|line| !line.trim().is_empty()).map(|line| format!("{line}\n")).collect()
}
