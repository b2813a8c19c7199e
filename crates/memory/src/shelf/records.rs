//! Actions on the records of `memory.json`, and on the handoff.

use forge_base::Problem;
use forge_base::json::{self, Object};
use forge_store::ROOT;
use serde_json::{Value, json};

use crate::shelf::actions::{MemoryAction, NewHandoff, NoteEdit, RecordEdit};
use crate::shelf::editor::{Change, Editor, unknown, wrong_type};
use crate::shelf::fields::{Field, set_field, set_fields};
use crate::shelf::handoffs::{Handoffs, Journaled, Session};
use crate::shelf::kinds::{
    self, ABANDONED, CONCLUSION, DECISION, INTERPRETATION, ISSUE, IssueStatus, Kind, NOTE, SESSION_FIELDS,
};
use crate::shelf::stored::{self, Stored};
use crate::shelf::{MEMORY, PLAN, Result};

pub(crate) fn apply(editor: &mut Editor<'_, '_>, action: &MemoryAction) -> Result<Change> {
    // An action's fields have the names that they are stored under.
    let mut values = json!(action);
    match action {
        MemoryAction::AddNote { note } => editor.add(NOTE, json!(note)),
        MemoryAction::AddDecision(_) => editor.add(DECISION, values),
        MemoryAction::AddTriedAndAbandoned(_) => editor.add(ABANDONED, values),
        MemoryAction::AddInterpretation(_) => editor.add(INTERPRETATION, values),
        MemoryAction::AddSupersededConclusion(_) => editor.add(CONCLUSION, values),
        MemoryAction::UpdateNote(NoteEdit { id, .. }) | MemoryAction::SetNoteStatus { id, .. } => {
            editor.update(NOTE, &editor.whole_id(id), values)
        }
        MemoryAction::SetInterpretationStatus(edit) => {
            editor.update(INTERPRETATION, &editor.whole_id(&edit.id), values)
        }
        MemoryAction::SetIssueStatus(edit) => update_issue(editor, &editor.whole_id(&edit.id), values),
        MemoryAction::UpsertIssue(issue) => match issue.id.as_ref().map(|id| editor.whole_id(id)) {
            Some(id) if editor.holds(ISSUE, &id) => update_issue(editor, &id, values),
            _ => {
                if issue.status == Some(IssueStatus::Resolved) {
                    values["resolvedAt"] = editor.now.as_str().into();
                }
                editor.add(ISSUE, values)
            }
        },
        MemoryAction::SetSessionContext(handoff) => {
            set_session(editor, Some(handoff), false)?;
            Ok(Change::new(MEMORY, "Updated the handoff."))
        }
        MemoryAction::UpdateRecord(edit) => update_record(editor, edit),
        MemoryAction::RemoveRecord { id } => {
            let id = editor.whole_id(id);
            let kind = kind_of(editor, &id)?;
            editor.remove(kind, &id)
        }
    }
}

/// Keeps `resolvedAt` in step with a new status.
fn update_issue(editor: &mut Editor<'_, '_>, id: &str, values: Value) -> Result<Change> {
    let now = json::raw(&editor.now);
    editor.edit(ISSUE, id, |issue| {
        match values["status"].as_str() {
            Some("resolved") if issue.get::<String>("resolvedAt").is_none() => {
                set_field(issue, ISSUE.fields, "resolvedAt", now)
            }
            Some("resolved") | None => {}
            Some(_) => ["resolvedAt", "resolution"].into_iter().for_each(|key| drop(issue.remove(key))),
        }
        Ok(())
    })?;
    editor.update(ISSUE, id, values)
}

fn update_record(editor: &mut Editor<'_, '_>, edit: &RecordEdit) -> Result<Change> {
    let id = editor.whole_id(&edit.id);
    let kind = kind_of(editor, &id)?;
    let mut values = json!(edit);
    let editable: Vec<&Field> = kind.fields.iter().filter(|field| values.get(field.name).is_some()).collect();
    let names: Vec<&str> = editable.iter().map(|field| field.name).collect();
    let cleared: Vec<&str> = edit.clear.iter().map(|name| &**name).collect();

    let given = values.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let changed: Vec<&str> = given.map(|(name, _)| name.as_str()).chain(cleared.iter().copied()).collect();
    if changed.is_empty() || changed.iter().any(|name| !names.contains(name)) {
        let names = names.join(", ");
        return Err(Problem::new(format!("update_record: this {} takes one or more of {names}", kind.noun())));
    }
    for field in editable {
        if field.required && cleared.contains(&field.name) {
            let name = field.name;
            return Err(Problem::new(format!("update_record: `clear` cannot unset `{name}`, which is required")));
        }
        if !values[field.name].is_null() {
            stored::read_field(field, &mut values[field.name], &mut Vec::new()).map_err(Problem::new)?;
        }
    }
    editor.edit(kind, &id, |record| {
        cleared.iter().for_each(|name| drop(record.remove(name)));
        Ok(())
    })?;
    if kind == ISSUE { update_issue(editor, &id, values) } else { editor.update(kind, &id, values) }
}

fn kind_of(editor: &mut Editor<'_, '_>, id: &str) -> Result<&'static Kind> {
    let kinds = kinds::ALL.into_iter().filter(|kind| [MEMORY, PLAN].contains(&kind.file) && editor.holds(kind, id));
    match kinds.collect::<Vec<_>>().as_slice() {
        [kind] => Ok(kind),
        // If a file cannot be read, that is the likelier cause.
        [] => editor.file(MEMORY).and(Err(unknown("the project", "note, decision, interpretation or issue", id, &[]))),
        [first, second, ..] => Err(Problem::new(format!(
            "`id` names records in both `{}` and `{}`; give one of them another id in its file",
            first.list, second.list
        ))),
    }
}

/// Updates this branch's handoff, or records that the session was closed, or both. A new handoff reopens a closed session.
pub(crate) fn set_session(editor: &mut Editor<'_, '_>, handoff: Option<&NewHandoff>, close: bool) -> Result<()> {
    let now = json::raw(&editor.now);
    let session = editor.file(MEMORY)?.get(ROOT, "session").and_then(Object::parse);
    let mut session = session.ok_or_else(|| wrong_type(MEMORY, "session", "an object"))?;
    let mut handoffs = None;
    if let Some(checkout) = editor.checkout {
        let journaled = Journaled::read(editor.draft.memos(), checkout)?;
        let file = known_fields(&session);
        let own = handoffs.insert(Handoffs::new(&journaled, file.clone(), checkout)).own();
        for Field { name, .. } in SESSION_FIELDS.iter().filter(|field| own.get(field.name) != file.get(field.name)) {
            match own.get(*name) {
                Some(value) => set_field(&mut session, SESSION_FIELDS, name, json::raw(value)),
                None => drop(session.remove(name)),
            }
        }
    }
    if let Some(handoff) = handoff {
        set_fields(&mut session, SESSION_FIELDS, &json!(handoff));
        if let Some(previous) = session.get::<String>("updatedAt") {
            set_field(&mut session, SESSION_FIELDS, "previousUpdatedAt", json::raw(&previous));
        }
        set_field(&mut session, SESSION_FIELDS, "updatedAt", now.clone());
        session.remove("closedAt");
    }
    if close {
        set_field(&mut session, SESSION_FIELDS, "closedAt", now);
    }
    if let Some(handoffs) = handoffs {
        handoffs.save(editor.draft, known_fields(&session));
    }
    editor.set_top_level(MEMORY, "session", session.to_raw())
}

/// A stored handoff as readers see it.
fn known_fields(session: &Object) -> Session {
    Stored::parse(SESSION_FIELDS, &session.to_raw(), &mut Vec::new()).map(|stored| stored.to_json()).unwrap_or_default()
}
