use std::num::NonZeroUsize;

use forge_app::Context;
use forge_app::docs::{self, Hit, Library, Search, Searched};
use jiff::Timestamp;
use serde_json::json;

use super::flags::Targets;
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
    let query = text_or_stdin(args.query)?;
    let now = (context.options.clock)();
    let tags = args.tag.iter().map(String::as_str).collect();
    let search =
        Search { query: &query, kind: args.kind.as_deref(), tags, limit: args.limit.get(), ..Search::default() };
    let searched = docs::search(context, &args.targets.into(), &search)?;
    let Searched { library, results, warnings } = &searched;
    ui.warn(warnings);
    for (typed, meant) in &results.corrections {
        ui.hint(&format!("no page has `{typed}`; searched for `{meant}`"));
    }
    report(
        ui,
        || json!({"results": library.hits_to_json(results, now), "total": results.total}),
        || show(&searched, now),
    );
    if results.total == 0 {
        ui.hint("nothing matches");
    }
    Ok(())
}

pub(super) fn show(Searched { library, results, .. }: &Searched, now: Timestamp) -> String {
    results.hits.iter().map(|hit| show_hit(hit, library, now)).collect::<Vec<_>>().join("\n")
}

fn show_hit(hit: &Hit, library: &Library, now: Timestamp) -> String {
    let card = &hit.card;
    let lifecycle = &hit.card.lifecycle;
    let section = hit.subsection().map_or(String::new(), |section| format!("#{section}"));
    let stale = lifecycle.is_stale(now).then_some("stale");
    let facts = [card.resource.as_deref(), lifecycle.notable_trust(), lifecycle.notable_status(), stale];
    let lines = [
        format!("{STRONG}{}{STRONG:#}", plain(&hit.headline())),
        format!(
            "  {}  {FAINT}{}{FAINT:#}",
            plain(&(library.name_of(hit.source, &card.id) + &section)),
            plain(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        ),
        format!("  {}", hit.snippet),
    ];
    lines.iter().filter(|line| !line.trim().is_empty()).map(|line| format!("{line}\n")).collect()
}
