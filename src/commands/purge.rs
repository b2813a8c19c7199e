use forge_recall::{Memory, Place};
use forge_search::budget::line;
use forge_store::{Problem, Purge, Store};
use serde_json::json;

use super::{Outcome, artifacts, not_blank, text_or_stdin};
use crate::ui::{Ui, count};

/// A shorter text would hit ordinary words.
const SHORTEST_TEXT: usize = 4;

/// Delete a record or a text for good
///
/// It goes from the files, the journal and the cache, and cannot be undone. Git commits, stashes and other worktrees'
/// files are not touched.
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

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    let store = place.store()?;
    let (id, text) = (args.id.map(|id| resolve(&store, &id)).transpose()?, args.text.map(text_or_stdin).transpose()?);
    let target = match (&id, text.as_deref().unwrap_or_default()) {
        (Some(id), _) => Purge::Record(id),
        (None, text) if text.trim().len() >= SHORTEST_TEXT => Purge::Text(text),
        (None, _) => {
            return Err(
                Problem::new(format!("the text must have at least {SHORTEST_TEXT} bytes")).with_hint("give more of it")
            );
        }
    };
    let mut purged = store.purge(target, forge_shelf::damage)?;
    // A tension says what its sides say.
    let model = Memory::read(&store, &place.home)?.model;
    for tension in id.iter().flat_map(|id| model.tensions_of(id)) {
        let also = store.purge(Purge::Record(&tension.id), forge_shelf::damage)?;
        purged.records += also.records;
        purged.journal_entries += also.journal_entries;
    }
    purged.warnings.extend(id.as_ref().and_then(|id| artifacts::still_states(&store, id)));
    ui.warn(&purged.warnings);
    if purged.records + purged.journal_entries == 0 {
        return Err(Problem::new("neither the files nor the journal hold that")
            .with_hint("case and spacing must match exactly"));
    }
    ui.report(
        || json!({"id": id, "records": purged.records, "journalEntries": purged.journal_entries}),
        || {
            let what = id.as_ref().map_or("the text".to_owned(), |id| format!("`{}`", line(id, 200)));
            format!(
                "Purged {what}: {} in the files, {} in the journal\n",
                count(purged.records, "record"),
                count(purged.journal_entries, "change")
            )
        },
    );
    if store.project().repository().is_some() {
        ui.hint("Git commits, stashes and other worktrees keep their own copies");
    }
    Ok(())
}

fn resolve(store: &Store, prefix: &str) -> Result<String, Problem> {
    let shown = line(prefix, 200);
    match store.ids_from(prefix)?.as_slice() {
        ids if ids.iter().any(|id| id == prefix) => Ok(prefix.to_owned()),
        [id] => Ok(id.clone()),
        [] => Err(Problem::new(format!("no record, past or present, has the id `{shown}`"))
            .with_hint("`forge recall` finds a record's id; `--text` purges a step, a handoff or any other text")),
        ids => Err(Problem::new(format!("{} ids start with `{shown}`", ids.len())).with_hint(format!(
            "give more of it, such as `{}` or `{}`",
            line(&ids[0], 200),
            line(&ids[1], 200)
        ))),
    }
}
