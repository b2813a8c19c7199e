use std::collections::BTreeSet;

use forge_app::Context;
use forge_base::Problem;
use forge_base::budget::line;
use forge_hub::Hub;
use forge_memory::decisions::{Model, SPEC_PATH, words_behind};
use forge_store::{Project, Purge, Purged, ROOT, Registry, Store};
use serde_json::json;

use super::{Outcome, artifacts, hub, not_blank, text_or_stdin};
use crate::ui::{Ui, count};

/// A shorter text would hit ordinary words.
const SHORTEST_TEXT: usize = 4;
/// The same for the texts of a record, which the user does not get to choose.
const SHORTEST_WORDS: usize = 12;
const UNCHANGED: &str = "nothing was changed";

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
    if text.as_ref().is_some_and(|text| text.trim().len() < SHORTEST_TEXT) {
        return Err(
            Problem::new(format!("the text must have at least {SHORTEST_TEXT} bytes")).with_hint("give more of it")
        );
    }
    let id = args.id.as_ref().map(|prefix| resolve(&store, prefix)).transpose()?.flatten();
    let (ids, words) = id.as_ref().map(|id| traces(&store, id)).transpose().map_err(unchanged)?.unwrap_or_default();
    // Even with nothing to find it runs, to finish one that was stopped after the record had gone.
    let target =
        text.as_deref().map_or(Purge::Records { ids: &ids, words: &words, restated_in: SPEC_PATH }, Purge::Text);

    let (mut purged, hub_entries) = purge(context, &store, target).map_err(unchanged)?;
    if purged.reached_everywhere {
        purge_other_projects(context, &store, target, &mut purged);
    }
    purged.warnings.extend(id.as_ref().and_then(|id| artifacts::still_states(&store, id)));
    ui.warn(&purged.warnings);
    let above = held_above(&store, args.id.as_deref(), text.as_deref());
    if !purged.unfinished.is_empty() {
        let left: Vec<&str> = purged.unfinished.iter().map(|problem| problem.message.as_str()).collect();
        return Err(Problem::new(format!("the purge stopped part-way: {}", left.join("; ")))
            .with_hint("remove that cause, and run the same purge again"));
    }
    if purged.records + purged.journal_entries + purged.copies + hub_entries == 0 {
        return Err(above.unwrap_or_else(|| match args.id {
            Some(prefix) => Problem::new(format!("no record, past or present, has the id `{}`", line(&prefix, 200)))
                .with_hint("`forge recall` finds a record's id; `--text` purges a step, a handoff or any other text"),
            None => Problem::new("neither the files nor the journal hold that")
                .with_hint("case and spacing must match exactly; the search caches were emptied all the same"),
        }));
    }
    ui.warn(above.as_slice());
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

/// A rule that this project inherits is purged only where it lies.
fn held_above(store: &Store, id: Option<&str>, text: Option<&str>) -> Option<Problem> {
    let project = store.project();
    let snapshot = project.above().and_then(|_| store.read().ok())?;
    let holds = |path: &&str| {
        let mut ids = snapshot.document(path).list(ROOT).map(|(id, _)| id);
        id.is_some_and(|prefix| ids.any(|id| id.starts_with(prefix)))
            || text.is_some_and(|text| snapshot.text(path).is_some_and(|file| file.contains(text)))
    };
    let path = snapshot.files().map(|(path, _)| path).filter(|path| Project::is_inherited(path)).find(holds)?;
    let problem = Problem::new(format!("the project above, `{}`, holds that", project.owner(path).0.root().display()));
    Some(problem.with_hint("run the same purge there"))
}

fn unchanged(problem: Problem) -> Problem {
    match &problem.hint {
        Some(hint) if hint.contains(UNCHANGED) => problem,
        Some(hint) => Problem::new(&problem.message).with_hint(format!("{UNCHANGED}; {hint}")),
        None => problem.with_hint(UNCHANGED),
    }
}

/// The ids that go with a record, and the texts that say what it says.
fn traces(store: &Store, id: &str) -> Result<(Vec<String>, Vec<String>), Problem> {
    let (mut ids, mut words) = (BTreeSet::from([id.to_owned()]), BTreeSet::new());
    for store in store.in_every_worktree() {
        let model = Model::read(&store.read()?, store.project());
        // A tension says what its sides say.
        ids.extend(model.tensions_of(id).map(|tension| tension.id.clone()));
        words.extend(model.get(id).into_iter().flat_map(|it| [it.statement().to_owned(), it.reason().to_owned()]));
    }
    words.extend(store.texts_of(id)?);
    words.extend(store.read_with(|_, memos| words_behind(memos, id))?.1);
    // Times, ids and paths are one word, and other memos need theirs.
    words.retain(|text| text.len() >= SHORTEST_WORDS && (text.contains(' ') || !text.is_ascii()));
    Ok((Vec::from_iter(ids), Vec::from_iter(words)))
}

/// Purges the project and the hub, both or neither. The second value counts the hub's texts.
fn purge(context: &Context, store: &Store, target: Purge<'_>) -> Result<(Purged, usize), Problem> {
    let is_text = matches!(target, Purge::Text(_));
    // They hold stems, so there is no telling which of them has the text.
    let docs = context.home.forge.as_deref().map(forge_docs::okf::Workspace::cache_directory);
    if let Some(docs) = docs.filter(|docs| is_text && docs.is_dir()) {
        std::fs::remove_dir_all(&docs)
            .map_err(|error| Problem::new(format!("cannot delete `{}`: {error}", docs.display())))?;
    }
    let project = || store.purge(target, forge_memory::shelf::damage).map_err(Problem::from);
    // Another workspace may have its own reasons to say what a record said.
    let workspace = if is_text { None } else { hub::member(context)?.map(|member| member.name) };
    if !Hub::path(&context.home).is_ok_and(|path| path.exists()) || !is_text && workspace.is_none() {
        return Ok((project()?, 0));
    }
    let (mut purged, in_hub) = Hub::open(&context.home)?.purge(target, workspace.as_deref(), project)?;
    let failure = in_hub.as_ref().err().map(|error| Problem::new(format!("the hub may still hold it: {error}")));
    purged.unfinished.extend(failure);
    Ok((purged, in_hub.unwrap_or(0)))
}

/// Each project has a history of the `everywhere` records that were written in it, and an index of them all.
fn purge_other_projects(context: &Context, store: &Store, target: Purge<'_>, purged: &mut Purged) {
    let registry = Registry::read(&context.home).map_err(|error| purged.warnings.push(error.into()));
    for root in registry.iter().flat_map(Registry::projects).map(|project| &project.root) {
        let done = context.enter(Some(root)).and_then(|context| context.store()).and_then(|other| {
            let is_done = other.project().private_directory() == store.project().private_directory();
            if is_done { Ok(Purged::default()) } else { other.purge_everywhere(target) }
        });
        let failures = match done {
            Ok(done) => {
                purged.journal_entries += done.journal_entries;
                done.unfinished
            }
            Err(error) => vec![error.into()],
        };
        purged.warnings.extend(failures.into_iter().map(|failure| {
            Problem::new(format!("the project in `{}` may still hold it: {}", root.display(), failure.message))
                .with_hint("remove that cause, and run the same purge there")
        }));
    }
}

fn resolve(store: &Store, prefix: &str) -> Result<Option<String>, Problem> {
    // Another worktree may hold a record that the journal has yet to see.
    store.in_every_worktree()[1..].iter().try_for_each(|other| other.read().map(drop))?;
    let shown = line(prefix, 200);
    match store.ids_from(prefix)?.as_slice() {
        ids if ids.iter().any(|id| id == prefix) => Ok(Some(prefix.to_owned())),
        [id] => Ok(Some(id.clone())),
        [] => Ok(None),
        ids => Err(Problem::new(format!("{} ids start with `{shown}`", ids.len())).with_hint(format!(
            "give more of it, such as `{}` or `{}`",
            line(&ids[0], 200),
            line(&ids[1], 200)
        ))),
    }
}
