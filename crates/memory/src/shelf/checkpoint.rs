//! `forge_checkpoint`: a milestone, a note, finished steps and the handoff, as one write.

use forge_base::schema::Shape::{self, AnyText, Flag, Key, Object, Text};
use forge_base::schema::{Arguments, Field, MAX_ITEMS};
use forge_store::{Kind, Store};
use serde_json::{Map, Value, json};

use crate::shelf::checkout::Checkout;
use crate::shelf::editor::Editor;
use crate::shelf::error::{Error, Result};
use crate::shelf::kinds::{FILES, LEVEL, NOTE, NOTE_INPUT};
use crate::shelf::{phases, records, shape, tool_result};

const STEP: Shape =
    Object(&[Field::required("phaseId", Key), Field::required("stepId", Key), Field::optional("note", AnyText)]);

pub const CHECKPOINT_FIELDS: &[Field] = &[
    Field::optional("summary", Object(&[Field::required("summary", Text), Field::optional("detail", AnyText), FILES]))
        .help("The milestone reached"),
    Field::optional("note", NOTE_INPUT),
    Field::optional("completedSteps", Shape::list(&STEP, MAX_ITEMS)),
    Field::optional(
        "shape",
        Object(&[
            Field::optional("summary", Text),
            Field::optional("projectType", Text),
            Field::optional("confidence", LEVEL),
        ]),
    ),
    Field::optional("session", Object(records::HANDOFF))
        .help("The handoff: where the work stands, and what comes next"),
    Field::optional("closeSession", Flag),
];

pub fn checkpoint(store: &Store, given: &Map<String, Value>) -> Result<Value> {
    let given = check(given)?;
    let checkout = Checkout::of(store);
    let written =
        store.write(Kind::Write, "checkpoint", |draft| apply(&mut Editor::new(draft, checkout.as_ref()), &given))?;
    Ok(tool_result("forge_checkpoint", written, given.redacted()))
}

fn check(raw: &Map<String, Value>) -> Result<Arguments> {
    let holds = |key: &&str| raw.get("shape").and_then(|shape| shape.get(key)).is_some();
    if let Some(key) = ["surfaces", "capabilities", "parts", "remove"].into_iter().find(holds) {
        return Err(Error::invalid(format!("`shape.{key}` does not belong in a checkpoint; use forge_update_shape")));
    }
    let mut given = Arguments::check(CHECKPOINT_FIELDS, raw)?;
    if given.objects("completedSteps").is_empty() {
        given = given.without("completedSteps");
    }
    if !given.flag("closeSession") {
        given.require_any("a checkpoint", &["summary", "note", "completedSteps", "shape", "session"])?;
    }
    given
        .object("shape")
        .map(|shape| shape.require_any("`shape`", &["summary", "projectType", "confidence"]))
        .transpose()?;
    given.object("session").map(|session| session.require_any("`session`", &["summary", "nextStep"])).transpose()?;
    Ok(given)
}

fn apply(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Value> {
    let mut add_note = |note: Arguments| editor.add(NOTE, &note.with("source", "checkpoint")).map(|added| added.id);
    let entry_id = given.object("summary").map(milestone).map(&mut add_note).transpose()?;
    let note_id = given.object("note").map(add_note).transpose()?;

    let mut completed = Vec::new();
    for mut step in given.objects("completedSteps") {
        completed.push(json!({"phaseId": step.required("phaseId"), "stepId": step.required("stepId")}));
        if let Some(note) = step.get("note").cloned() {
            step = step.with("notes", note);
        }
        phases::update_step(editor, &step.with("status", "done"))?;
    }
    let outline = given.object("shape").map(|outline| shape::set_outline(editor, &outline)).transpose()?;
    let (handoff, close) = (given.object("session"), given.flag("closeSession"));
    if handoff.is_some() || close {
        records::set_session(editor, handoff.as_ref(), close)?;
    }

    let parts = [
        (entry_id.is_some(), "memory", "the milestone"),
        (note_id.is_some(), "memory", "the note"),
        (handoff.is_some(), "memory", "the handoff"),
        (close, "memory", "the close of the session"),
        (!completed.is_empty(), "phases", "the completed steps"),
        (outline.is_some(), "shape", "the shape"),
    ];
    let (mut files, saved): (Vec<&str>, Vec<&str>) =
        parts.into_iter().filter(|part| part.0).map(|part| (part.1, part.2)).unzip();
    files.dedup();
    Ok(json!({
        "updatedFiles": files,
        "message": format!("Saved {}.", saved.join(", ")),
        "entryId": entry_id,
        "noteId": note_id,
        "completedSteps": completed,
        "sessionUpdated": handoff.is_some(),
        "sessionClosed": close,
        "shapeUpdated": outline.is_some(),
    }))
}

fn milestone(given: Arguments) -> Arguments {
    let text = [given.text("summary"), given.text("detail")].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    given.with("kind", "milestone").with("scope", "session").with("text", text)
}
