//! Bringing in a GZOO Forge project. Its nodes become record files; its log and its turns go to the journal alone.

mod archive;
mod offer;
mod records;
mod specification;

use forge_base::Problem;
use forge_store::{Draft, MemoBody, NewMemo, ROOT, Store};
use serde::{Deserialize, Serialize};

use self::records::Converted;
use crate::decisions::error::Result;
use crate::decisions::model::render;
use crate::decisions::{Kind, Model, Record};
use crate::gzoo::{Loose, Project, State};

pub use self::archive::{Archived, Table};
pub use self::archive::{Remainder, Session};
pub use self::offer::{gzoo_offer, hide_gzoo_store, mark_gzoo_imported};

/// The import's name in the journal.
pub const GZOO_IMPORT: &str = "import gzoo";

/// How much of each table was imported, under the GZOO project's id. The tables only grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rows {
    pub events: usize,
    pub turns: usize,
    pub sessions: usize,
    pub notices: usize,
}

impl MemoBody for Rows {
    const KIND: &'static str = "gzoo-import";
}

#[derive(Debug, Default)]
pub struct Imported {
    pub added: Vec<Record>,
    /// Those that GZOO Forge changed after an earlier import, and nobody changed here.
    pub updated: Vec<Record>,
    pub has_specification: bool,
    /// The rows that are new to the journal.
    pub rows: Rows,
    pub operation: Option<u64>,
    pub warnings: Vec<Problem>,
}

/// Adds whatever of `project` no earlier import brought, as one operation.
pub fn import_gzoo(store: &Store, project: &Project) -> Result<Imported> {
    let state = State::replay(&project.events);
    let written = store.write(forge_store::Kind::Write, GZOO_IMPORT, |draft| -> Result<_> {
        if !draft.memos().are_kept() {
            return Err(forge_store::Error::NoJournal(draft.project().private_directory()).into());
        }
        let earlier = draft.memos().with_key::<Rows>(&project.id)?.into_iter().find(|memo| !memo.undone);
        let done = earlier.map(|memo| memo.body).unwrap_or_default();
        let mut imported = Imported::default();
        let goal_id = place_records(draft, project, &state, done, &mut imported)?;
        imported.rows = archive::keep_rows(draft, project, &state, done, goal_id.as_deref())?;
        if imported.rows != Rows::default() {
            let Project { events, turns, sessions, notices, .. } = project;
            let [events, turns, sessions, notices] = [events, turns, sessions, notices].map(Vec::len);
            draft.remember(NewMemo::new(&project.id, &Rows { events, turns, sessions, notices }));
        }
        let unread = state.unread.iter().filter(|at| **at >= done.events);
        imported.warnings.extend(unread.map(|at| {
            let id = project.events[*at]["event_id"].text().unwrap_or_default();
            Problem::new(format!("the event `{id}` cannot be understood, so it changed no record"))
                .with_hint("`forge events --json` shows what it holds")
        }));
        Ok(imported)
    })?;
    let Imported { warnings, .. } = &written.value;
    let warnings = [warnings.clone(), written.warnings].concat();
    Ok(Imported { operation: written.operation, warnings, ..written.value })
}

/// A three-way merge, with the state at the last import as its base. Returns the id that the goal has here.
fn place_records(
    draft: &mut Draft<'_>,
    project: &Project,
    state: &State,
    done: Rows,
    imported: &mut Imported,
) -> Result<Option<String>> {
    let model = Model::read(draft.snapshot(), draft.project());
    let earlier_events = &project.events[..done.events.min(project.events.len())];
    let earlier_state = State::replay(earlier_events);
    let base = records::convert(&earlier_state, project);
    let theirs = records::convert(state, project);
    let turns = archive::TurnKeys::of(project);
    let mut goal_id = None;

    for (key, Converted { record, node, oddities }) in &theirs {
        let base = base.get(key).map(|converted| &converted.record);
        let ours = match record.kind {
            Kind::Goal => model.all().find(|ours| ours.kind == Kind::Goal && ours.scope == forge_store::Scope::Team),
            _ => model.get(&record.id),
        };
        if record.kind == Kind::Goal {
            goal_id = Some(ours.unwrap_or(record).id.clone());
        }
        match (base, ours) {
            (Some(base), _) if base == record => continue,
            (_, Some(ours)) if says_the_same(ours, record) => {
                // The files came through Git, and only the journal lacks their past.
                archive::keep_origin(draft, &ours.id, node, project, &turns, done);
                continue;
            }
            (None, None) if !draft.snapshot().exists(&record.path) => {
                draft.put(&record.path, &record.id, &render::render(record))?;
                imported.added.push(record.clone());
            }
            (Some(base), Some(ours)) if says_the_same(ours, base) && rewrite(draft, ours, record)? => {
                imported.updated.push(record.clone());
            }
            _ => {
                let message = format!("GZOO Forge's {} {} was not taken over", record.kind, record.cited());
                let message = format!("{message}, because this project has its own version or removed it");
                imported.warnings.push(Problem::new(message).with_hint("`forge events` keeps what it said"));
                continue;
            }
        }
        archive::keep_origin(draft, &ours.unwrap_or(record).id, node, project, &turns, done);
        imported.warnings.extend(oddities.iter().cloned());
    }

    let current = state.nodes.iter().rfind(|node| node.kind == "artifact");
    if let Some(artifact) = current.filter(|artifact| earlier_state.node(&artifact.id).is_none()) {
        imported.has_specification = specification::place(draft, artifact, &theirs, project)?;
    }
    Ok(goal_id)
}

fn says_the_same(a: &Record, b: &Record) -> bool {
    a.stored_fields() == b.stored_fields()
}

/// Makes the file of `ours` say what `theirs` says, if its layout allows.
fn rewrite(draft: &mut Draft<'_>, ours: &Record, theirs: &Record) -> Result<bool> {
    let snapshot = draft.snapshot();
    let mut record = theirs.clone();
    (record.id, record.path) = (ours.id.clone(), ours.path.clone());
    let edited = snapshot.text(&ours.path).and_then(|text| render::edit(&text, &record));
    let Some((text, (key, _))) = edited.zip(snapshot.document(&ours.path).list(ROOT).next()) else { return Ok(false) };
    draft.put(&ours.path, key, &text)?;
    Ok(true)
}
