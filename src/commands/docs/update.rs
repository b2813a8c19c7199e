use std::fmt::Write;

use forge_app::Context;
use forge_app::docs::{self, Failure, Status, Update, UpdateOptions, Updated};
use serde_json::json;

use super::{Outcome, crawl, report, with_progress};
use crate::commands::network;
use crate::ui::Ui;

/// Of each kind. `--json` has them all.
const SHOWN_CHANGES: usize = 20;

/// Refresh a source now, and say what changed
///
/// Unchanged pages are not downloaded. A page that fails keeps its earlier copy, and a refresh that fails keeps the
/// whole bundle.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The name of a source
    name: String,

    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Replace the bundle even if the site has lost most of its pages, or they look like a sign-in page
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let options = UpdateOptions { force: args.force, dry_run: args.dry_run };
    let Updated { source, status, outcome } =
        with_progress(ui, |progress| docs::update(context, &args.name, options, network(), progress))?;
    let update = outcome.as_ref().ok().and_then(Option::as_ref);
    let is_locked = matches!(outcome, Ok(None));
    let json = || {
        let mut fields = json!({
            "name": source.name,
            "status": status,
            "skipped": is_locked,
            "reason": is_locked.then_some("locked"),
            "dryRun": args.dry_run,
            "oldConceptCount": update.map(|update| update.old_concept_count).or(source.concept_count),
            "newConceptCount": update.map(|update| update.pages.len()).or(source.concept_count),
            "warningCount": source.warning_count,
            "bundlePath": source.bundle_path,
            "error": outcome.as_ref().err().map(Failure::from),
            "changes": update.map(|update| &update.changes),
            "pages": update.map(|update| &update.report),
        });
        if let Some(update) = update.filter(|_| args.dry_run) {
            fields["dryRunPages"] = json!(update.pages);
        }
        fields
    };
    update.iter().for_each(|update| crawl::warn(&update.report, ui));
    report(ui, json, || {
        let dry_run = if args.dry_run { "Dry run: nothing was written\n" } else { "" };
        format!("Source: {}\nStatus: {status}\n{}{dry_run}", source.name, update.map(show).unwrap_or_default())
    });
    match outcome {
        Ok(Some(_)) => {}
        Ok(None) => ui.hint(&format!("another process is refreshing `{}`", source.name)),
        Err(error) => {
            ui.complain(&error);
            if source.status == Status::Missing {
                ui.hint(
                    "this repeats the source's own address and flags; `forge docs add NAME URL --force` takes others",
                );
            }
            ui.fail();
        }
    }
    Ok(())
}

fn show(Update { report, changes, old_concept_count, pages }: &Update) -> String {
    let kinds = [("added", &changes.added), ("changed", &changes.changed), ("removed", &changes.removed)];
    let counts = kinds.map(|(kind, urls)| format!("{} {kind}", urls.len())).join(", ");
    let mut out =
        format!("{}Concepts: {}, from {old_concept_count}\nChanges: {counts}\n", crawl::counts(report), pages.len());
    for (kind, urls) in kinds {
        let more = (urls.len() > SHOWN_CHANGES).then(|| format!("{} more", urls.len() - SHOWN_CHANGES));
        for line in urls.iter().take(SHOWN_CHANGES).chain(&more) {
            let _ = writeln!(out, "  {kind} {line}");
        }
    }
    out
}
