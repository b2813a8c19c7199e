//! Deleting a record or a text for good, from every place where Forge has put it.

use std::collections::BTreeSet;

use forge_base::budget::line;
use forge_base::{Problem, ids};
use forge_hub::Hub;
use forge_memory::decisions::{Model, SPEC_PATH, Spec, words_behind};
use forge_store::{Project, Purge, Purged, ROOT, Registry, Store};

use crate::Context;

/// A shorter text would hit ordinary words.
const SHORTEST_TEXT: usize = 4;
/// The same for the texts of a record, which the user does not get to choose.
const SHORTEST_WORDS: usize = 12;
const UNCHANGED: &str = "nothing was changed";

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A record's id, or a start that only it has.
    Id(&'a str),
    Text(&'a str),
}

pub struct Report {
    pub id: Option<String>,
    pub purged: Purged,
    pub hub_entries: usize,
}

pub fn purge(context: &Context, store: &Store, target: Target<'_>) -> Result<Report, Problem> {
    let id = match target {
        Target::Id(prefix) => resolve(store, prefix)?,
        Target::Text(text) if text.trim().len() < SHORTEST_TEXT => {
            let problem = Problem::new(format!("the text must have at least {SHORTEST_TEXT} bytes"));
            return Err(problem.with_hint("give more of it"));
        }
        Target::Text(_) => None,
    };
    let (ids, words) = id.as_ref().map(|id| traces(store, id)).transpose().map_err(unchanged)?.unwrap_or_default();
    // Even with nothing to find it runs, to finish one that was stopped after the record had gone.
    let what = match target {
        Target::Id(_) => Purge::Records { ids: &ids, words: &words, restated_in: SPEC_PATH },
        Target::Text(text) => Purge::Text(text),
    };
    let (mut purged, hub_entries) = purge_with_hub(context, store, what).map_err(unchanged)?;
    if purged.reached_everywhere {
        purge_other_projects(context, store, what, &mut purged);
    }
    if !purged.unfinished.is_empty() {
        let left: Vec<&str> = purged.unfinished.iter().map(|problem| problem.message.as_str()).collect();
        let problem = Problem::new(format!("the purge stopped part-way: {}", left.join("; ")));
        return Err(problem.with_hint("remove that cause, and run the same purge again"));
    }
    let above = held_above(store, target);
    if purged.records + purged.journal_entries + purged.copies + hub_entries == 0 {
        return Err(above.unwrap_or_else(|| not_found(target)));
    }
    purged.warnings.extend(id.as_ref().and_then(|id| still_states(store, id)));
    purged.warnings.extend(above);
    Ok(Report { id, purged, hub_entries })
}

fn not_found(target: Target<'_>) -> Problem {
    match target {
        Target::Id(prefix) => Problem::new(format!("no record, past or present, has the id `{}`", line(prefix, 200)))
            .with_hint("`forge recall` finds a record's id; `--text` purges a step, a handoff or any other text"),
        Target::Text(_) => Problem::new("neither the files nor the journal hold that")
            .with_hint("case and spacing must match exactly; the search caches were emptied all the same"),
    }
}

/// The specification says what a record said in words of its own, which only the user can point out.
fn still_states(store: &Store, id: &str) -> Option<Problem> {
    let spec = Spec::read(&store.read().ok()?)?;
    let section = spec.sections.iter().find(|section| section.record_ids().any(|cited| cited == id))?;
    let problem = Problem::new(format!("the specification's section `{}` may still say it in other words", section.id));
    Some(problem.with_hint("`forge purge --text` with its words takes them out of that file and its history"))
}

/// A rule that this project inherits is purged only where it lies.
fn held_above(store: &Store, target: Target<'_>) -> Option<Problem> {
    let project = store.project();
    let snapshot = project.above().and_then(|_| store.read().ok())?;
    let holds = |path: &&str| match target {
        Target::Id(prefix) => snapshot.document(path).list(ROOT).any(|(id, _)| id.starts_with(prefix)),
        Target::Text(text) => snapshot.text(path).is_some_and(|file| file.contains(text)),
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
    let mut ids = BTreeSet::from([id.to_owned()]);
    let mut words = BTreeSet::new();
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
fn purge_with_hub(context: &Context, store: &Store, target: Purge<'_>) -> Result<(Purged, usize), Problem> {
    let is_text = matches!(target, Purge::Text(_));
    // They hold stems, so there is no telling which of them has the text.
    let docs = context.home.forge.as_deref().map(forge_docs::library::Library::cache_directory);
    if let Some(docs) = docs.filter(|docs| is_text && docs.is_dir()) {
        std::fs::remove_dir_all(&docs)
            .map_err(|error| Problem::new(format!("cannot delete `{}`: {error}", docs.display())))?;
    }
    let project = || store.purge(target, forge_memory::shelf::damage).map_err(Problem::from);
    // Another workspace may have its own reasons to say what a record said.
    let workspace = if is_text {
        None
    } else {
        forge_hub::Members::read(&context.home)?
            .of(store.project(), &context.directory)
            .map(|member| member.name.clone())
    };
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
    Ok(ids::unique(store.ids_from(prefix)?, prefix, |id| id)?.pop())
}
