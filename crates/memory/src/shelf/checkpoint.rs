//! A milestone, a note, finished steps and the handoff, as one write.

use forge_base::Problem;
use forge_store::{Store, Written};
use serde::Serialize;
use serde_json::{Value, json};

use crate::shelf::actions::{Checkpoint, CompletedStep, Milestone, Outline, ShapeAction};
use crate::shelf::editor::{self, Editor};
use crate::shelf::kinds::{NOTE, NoteKind, NoteScope, Progress};
use crate::shelf::{Result, phases, records, shape};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub updated_files: Vec<&'static str>,
    pub message: String,
    /// The milestone's.
    pub entry_id: Option<String>,
    pub note_id: Option<String>,
    pub completed_steps: Vec<CompletedStep>,
    pub session_updated: bool,
    pub session_closed: bool,
    pub shape_updated: bool,
}

pub fn checkpoint(store: &Store, given: &Checkpoint) -> Result<Written<Saved>> {
    let parts = [
        (given.summary.is_some(), "memory", "the milestone"),
        (given.note.is_some(), "memory", "the note"),
        (given.session.is_some(), "memory", "the handoff"),
        (given.close_session, "memory", "the close of the session"),
        (!given.completed_steps.is_empty(), "phases", "the completed steps"),
        (given.shape.is_some(), "shape", "the shape"),
    ];
    let (mut updated_files, saved): (Vec<&str>, Vec<&str>) =
        parts.into_iter().filter(|part| part.0).map(|part| (part.1, part.2)).unzip();
    updated_files.dedup();
    if saved.is_empty() {
        return Err(Problem::new("a checkpoint needs at least one of summary, note, completedSteps, shape, session"));
    }
    let outline = given.shape.as_ref().map(outline_actions).transpose()?;

    editor::write(store, "checkpoint", |editor| {
        let entry_id = add_note(editor, given.summary.as_ref().map(milestone))?;
        let note_id = add_note(editor, given.note.as_ref().map(|note| json!(note)))?;
        for step in &given.completed_steps {
            let values = json!({"status": Progress::Done, "notes": step.note});
            phases::update_step(editor, &step.phase_id, &step.step_id, &values, None)?;
        }
        for action in outline.iter().flatten() {
            shape::apply(editor, action)?;
        }
        if given.session.is_some() || given.close_session {
            records::set_session(editor, given.session.as_ref(), given.close_session)?;
        }
        Ok(Saved {
            updated_files: updated_files.clone(),
            message: format!("Saved {}.", saved.join(", ")),
            entry_id,
            note_id,
            completed_steps: given.completed_steps.clone(),
            session_updated: given.session.is_some(),
            session_closed: given.close_session,
            shape_updated: outline.is_some(),
        })
    })
}

fn outline_actions(outline: &Outline) -> Result<Vec<ShapeAction>> {
    let actions = [
        outline.summary.clone().map(|summary| ShapeAction::SetSummary { summary }),
        outline.project_type.clone().map(|project_type| ShapeAction::SetProjectType { project_type }),
        outline.confidence.map(|confidence| ShapeAction::SetConfidence { confidence }),
    ];
    if actions.iter().all(Option::is_none) {
        return Err(Problem::new("`shape` needs at least one of summary, projectType, confidence"));
    }
    Ok(actions.into_iter().flatten().collect())
}

fn add_note(editor: &mut Editor<'_, '_>, note: Option<Value>) -> Result<Option<String>> {
    let Some(mut note) = note else { return Ok(None) };
    note["source"] = "checkpoint".into();
    Ok(editor.add(NOTE, note)?.entity_id)
}

fn milestone(Milestone { summary, detail, related_files }: &Milestone) -> Value {
    let text = [Some(&**summary), detail.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    json!({"kind": NoteKind::Milestone, "scope": NoteScope::Session, "text": text, "relatedFiles": related_files})
}
