use forge_app::Context;
use forge_app::purge::{Report, Target, purge};
use forge_base::budget::line;
use serde_json::json;

use super::{Outcome, not_blank, text_or_stdin};
use crate::ui::{Ui, count};

/// Delete a record or a text for good
///
/// It goes from every worktree's files, the journal, the caches and the hub, and cannot be undone. A purge that cannot
/// finish changes nothing. Git commits and stashes are not touched.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Args {
    /// The record's id, or a prefix that only it has
    #[arg(value_parser = not_blank)]
    id: Option<String>,

    /// Replace this exact text with "[purged]" everywhere; `-` reads it from stdin, out of the shell's history
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let text = args.text.map(text_or_stdin).transpose()?;
    let target = text.as_deref().map_or(Target::Id(args.id.as_deref().unwrap_or_default()), Target::Text);
    let Report { id, purged, hub_entries } = purge(context, &store, target)?;
    ui.warn(&purged.warnings);
    ui.report(
        || {
            json!({
                "id": id,
                "records": purged.records,
                "journalEntries": purged.journal_entries,
                "hubEntries": hub_entries,
                "otherFiles": purged.copies,
            })
        },
        || {
            let what = id.as_ref().map_or("the text".to_owned(), |id| format!("`{}`", line(id, 200)));
            let places = [
                Some(format!("{} in the files", count(purged.records, "record"))),
                Some(format!("{} in the journal", count(purged.journal_entries, "change"))),
                (hub_entries > 0).then(|| format!("{} in the hub", count(hub_entries, "text"))),
                (purged.copies > 0).then(|| count(purged.copies, "other file")),
            ];
            format!("Purged {what}: {}\n", places.into_iter().flatten().collect::<Vec<_>>().join(", "))
        },
    );
    if store.project().repository().is_some() {
        ui.hint("Git commits and stashes keep their own copies");
    }
    Ok(())
}
