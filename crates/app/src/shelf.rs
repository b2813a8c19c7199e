//! Writing to the shelf: an agent's own notes, plan, phases and map of the project.

use forge_base::{Problem, arguments};
use forge_memory::decisions::{self, Edit, Key, Outcome};
use forge_memory::shelf;
use forge_memory::shelf::actions::{Action, MemoryAction, Note, PlanAction, RecordEdit};
pub use forge_memory::shelf::actions::{Checkpoint, ShapeAction, Update};
use forge_memory::shelf::kinds::NoteKind;
pub use forge_memory::shelf::{Change, Saved};
pub use forge_store::Written;

use crate::{Connection, Context, remember};

pub struct Updated {
    pub written: Written<Change>,
    /// The tensions that a new choice raised, if it raised any.
    pub clashes: Option<Outcome>,
}

pub struct AddedNote {
    pub id: String,
    /// As it was stored, without secrets.
    pub text: String,
    pub operation: Option<u64>,
    pub warnings: Vec<Problem>,
}

pub fn checkpoint(context: &Context, checkpoint: &Checkpoint) -> Result<Written<Saved>, Problem> {
    shelf::checkpoint(&context.store()?, checkpoint)
}

pub fn update_shape(context: &Context, action: &ShapeAction) -> Result<Written<Change>, Problem> {
    shelf::update_shape(&context.store()?, action)
}

pub fn update(context: &Context, connection: Connection<'_>, update: &Update) -> Result<Updated, Problem> {
    let store = context.store()?;
    let written = match (shelf::update(&store, update), &update.action) {
        (Err(problem), Action::Memory(MemoryAction::UpdateRecord(edit))) => {
            update_decided(context, connection, edit)?.ok_or(problem)?
        }
        (written, _) => written?,
    };
    let is_a_choice = matches!(
        update.action,
        Action::Memory(MemoryAction::AddDecision(_) | MemoryAction::AddTriedAndAbandoned(_))
            | Action::Plan(PlanAction::AddArchitectureDecision(_))
    );
    // The shelf's change is safe by now, so trouble with the scan must not make the call look failed.
    let scan = if is_a_choice { decisions::scan(&store, written.value.entity_id.as_deref()).ok() } else { None };
    Ok(Updated { written, clashes: scan.filter(|outcome| !outcome.effects.is_empty()) })
}

/// `update_record` for a decision, constraint, rejection, open question or goal. `None` if the id names no such record.
fn update_decided(
    context: &Context,
    connection: Connection<'_>,
    given: &RecordEdit,
) -> Result<Option<Written<Change>>, Problem> {
    let mut edit = Edit::default();
    if let Some(title) = &given.title {
        edit.set_statement(title)?;
    }
    if let Some(detail) = &given.detail {
        edit.set_reason(detail)?;
    }
    if let Some(files) = &given.related_files {
        edit.set(Key::RelatedFiles, files.0.iter().map(|file| &**file).collect(), context.store()?.project().root())?;
    }
    let Some(outcome) = remember::update(context, connection, &given.id, &edit)? else { return Ok(None) };
    let message = outcome.effects.iter().map(|effect| effect.sentence()).collect::<Vec<_>>().join("\n");
    let value = Change { updated_file: "model", message, entity_id: Some(given.id.to_string()), ..Change::default() };
    Ok(Some(Written { value, operation: outcome.operation, changes: Vec::new(), warnings: outcome.warnings }))
}

/// Adds a fact in the user's words. `files` are absolute, or relative to the project's root.
pub fn add_note(context: &Context, text: &str, reason: Option<&str>, files: &[String]) -> Result<AddedNote, Problem> {
    decisions::check_text(text)?;
    let store = context.store()?;
    let given = [Some(text), reason].into_iter().flatten().collect::<Vec<_>>().join("\n");
    let files = files.iter().map(|file| decisions::project_path(file, store.project().root()));
    let note = Note {
        kind: NoteKind::Fact,
        text: arguments::parse("text", given.as_str())?,
        related_files: arguments::parse("--file", files.collect::<Result<Vec<_>, _>>()?)?,
        keywords: None,
        scope: None,
        confidence: None,
        status: None,
    };
    let text = note.text.to_string();
    let update = Update { action: Action::Memory(MemoryAction::AddNote { note }), domain: None };
    let Written { value, operation, mut warnings, .. } = shelf::update(&store, &update)?;
    if text != given {
        warnings.push(Problem::new(arguments::REDACTION_WARNING));
    }
    Ok(AddedNote { id: value.entity_id.unwrap_or_default(), text, operation, warnings })
}
