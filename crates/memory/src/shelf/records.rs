//! Actions on the records of `memory.json`, and on the handoff.

use forge_base::json::{self, Object};
use forge_base::schema::Shape::{self, AnyText, Key, NewId, Text, Time};
use forge_base::schema::{Arguments, Field, Stored};
use forge_store::ROOT;
use serde_json::{Map, Value};

use crate::shelf::editor::{Editor, set_field, set_fields};
use crate::shelf::error::{Error, Result};
use crate::shelf::handoffs::{Handoffs, Journaled, Session};
use crate::shelf::kinds::{
    self, ABANDONED, CONCLUSION, CONFIDENCE, DECISION, DETAIL, FILES, INTERPRETATION, ISSUE, ISSUE_STATUS, KEYWORDS,
    Kind, NOTE, NOTE_INPUT, NOTE_KIND, NOTE_STATUS, READING_CONFIDENCE, READING_STATUS, SCOPE, SESSION_FIELDS, TITLE,
    texts,
};
use crate::shelf::update::{Action, Done};
use crate::shelf::{MEMORY, PLAN};

const ID: Field = Field::required("id", Key);
const ANY_DETAIL: Field = Field::optional("detail", AnyText);
const NEXT_CHECK: Field = Field::optional("nextCheck", Time).help("ISO 8601");
pub(crate) const ITEM: &[Field] = &[TITLE, DETAIL, FILES];
pub(crate) const HANDOFF: &[Field] = &[Field::optional("summary", Text), Field::optional("nextStep", Text)];

const fn action(
    name: &'static str,
    fields: &'static [Field],
    run: fn(&mut Editor<'_, '_>, &Arguments) -> Result<Done>,
) -> Action {
    Action { name, files: &[MEMORY], fields, run }
}

pub(crate) const ACTIONS: &[Action] = &[
    action("add_note", &[Field::required("note", NOTE_INPUT)], |editor, given| {
        add(editor, NOTE, &given.object("note").unwrap_or_default())
    }),
    action(
        "update_note",
        &[
            ID,
            Field::optional("text", Text),
            KEYWORDS,
            SCOPE,
            CONFIDENCE,
            Field::optional("status", NOTE_STATUS),
            FILES,
        ],
        |editor, given| {
            given.require_any("update_note", &["text", "keywords", "scope", "confidence", "status", "relatedFiles"])?;
            update(editor, NOTE, given)
        },
    ),
    action("set_note_status", &[ID, Field::required("status", NOTE_STATUS)], |editor, given| {
        update(editor, NOTE, given)
    }),
    action("add_decision", ITEM, |editor, given| add(editor, DECISION, given)),
    action("add_tried_and_abandoned", ITEM, |editor, given| add(editor, ABANDONED, given)),
    action(
        "add_interpretation",
        &[
            TITLE,
            DETAIL,
            Field::optional("status", READING_STATUS),
            Field::optional("confidence", READING_CONFIDENCE),
            texts("basis"),
            texts("supersedes"),
            FILES,
        ],
        |editor, given| add(editor, INTERPRETATION, given),
    ),
    action(
        "set_interpretation_status",
        &[ID, Field::required("status", READING_STATUS), Field::optional("confidence", READING_CONFIDENCE), ANY_DETAIL],
        |editor, given| update(editor, INTERPRETATION, given),
    ),
    action(
        "add_superseded_conclusion",
        &[
            TITLE,
            Field::required("oldStatus", Text),
            Field::required("reason", Text),
            Field::optional("replacement", Text),
            FILES,
        ],
        |editor, given| add(editor, CONCLUSION, given),
    ),
    action(
        "upsert_issue",
        &[
            Field::optional("id", NewId),
            TITLE,
            ANY_DETAIL,
            Field::optional("status", ISSUE_STATUS),
            texts("transformedInto"),
            NEXT_CHECK,
            FILES,
        ],
        upsert_issue,
    ),
    action(
        "set_issue_status",
        &[
            ID,
            Field::required("status", ISSUE_STATUS),
            ANY_DETAIL,
            Field::optional("resolutionNote", AnyText),
            texts("transformedInto"),
            NEXT_CHECK,
        ],
        |editor, given| update(editor, ISSUE, given),
    ),
    action("set_session_context", HANDOFF, |editor, given| {
        given.require_any("set_session_context", &["summary", "nextStep"])?;
        set_session(editor, Some(given), false).map(|()| Done::new("Updated the handoff."))
    }),
    Action { name: "update_record", files: &[MEMORY, PLAN], fields: EDIT, run: update_record },
    Action {
        name: "remove_record",
        files: &[MEMORY, PLAN],
        fields: &[ID],
        run: |editor, given| {
            let (id, kind) = (given.required("id"), kind_of(editor, given.required("id"))?);
            editor.remove(kind, id)?;
            Ok(Done { file: Some(kind.file), ..Done::of(id, format!("Removed the {}.", noun(kind))) })
        },
    },
];

/// Every field that some record lets a caller change. The record's own kind then says which apply.
const EDIT: &[Field] = &[
    ID,
    Field::optional("title", Text),
    Field::optional("detail", Text),
    Field::optional("text", Text),
    Field { required: false, ..NOTE_KIND },
    Field::optional("status", Key),
    Field::optional("confidence", READING_CONFIDENCE),
    KEYWORDS,
    SCOPE,
    texts("basis"),
    texts("supersedes"),
    Field::optional("oldStatus", Text),
    Field::optional("reason", Text),
    Field::optional("replacement", Text),
    Field::optional("resolutionNote", Text),
    texts("transformedInto"),
    NEXT_CHECK,
    FILES,
    Field::optional("clear", Shape::TEXTS).help("Optional fields to unset"),
];

pub(crate) fn add(editor: &mut Editor<'_, '_>, kind: &'static Kind, given: &Arguments) -> Result<Done> {
    Ok(Done::added(noun(kind), editor.add(kind, given)?))
}

fn update(editor: &mut Editor<'_, '_>, kind: &'static Kind, given: &Arguments) -> Result<Done> {
    let id = given.required("id");
    editor.update(kind, id, given)?;
    if kind == ISSUE {
        reassess(editor, id, given.text("status"))?;
    }
    Ok(Done { file: Some(kind.file), ..Done::of(id, format!("Updated the {}.", noun(kind))) })
}

fn upsert_issue(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    if given.text("id").is_some_and(|id| editor.holds(ISSUE, id)) {
        return update(editor, ISSUE, given);
    }
    let added = editor.add(ISSUE, given)?;
    if added.is_new {
        reassess(editor, &added.id, given.text("status"))?;
    }
    Ok(Done::added("issue", added))
}

/// Stamps an issue as looked at, and keeps `resolvedAt` in step with a new status.
fn reassess(editor: &mut Editor<'_, '_>, id: &str, status: Option<&str>) -> Result<()> {
    let now = json::raw(&editor.now);
    editor.edit(ISSUE, id, |issue| {
        match status {
            Some("resolved") if issue.get::<String>("resolvedAt").is_none() => {
                set_field(issue, ISSUE.fields, "resolvedAt", now.clone())
            }
            Some("resolved") | None => {}
            Some(_) => ["resolvedAt", "resolution"].into_iter().for_each(|key| drop(issue.remove(key))),
        }
        set_field(issue, ISSUE.fields, "lastReassessedAt", now);
        Ok(())
    })
}

fn update_record(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    let id = given.required("id");
    let kind = kind_of(editor, id)?;
    let editable = |field: &&Field| field.name != "id" && EDIT.iter().any(|edit| edit.name == field.name);
    let fields: Vec<Field> =
        kind.fields.iter().filter(editable).map(|field| Field { required: false, ..*field }).collect();
    let names: Vec<&str> = fields.iter().map(|field| field.name).collect();
    let cleared = given.texts("clear");

    let changed: Vec<&str> =
        given.names().filter(|name| !["id", "clear"].contains(name)).chain(cleared.iter().copied()).collect();
    if changed.is_empty() || changed.iter().any(|name| !names.contains(name)) {
        return Err(Error::invalid(format!(
            "update_record: this {} takes one or more of {}",
            noun(kind),
            names.join(", ")
        )));
    }
    if let Some(field) = kind.fields.iter().find(|field| field.required && cleared.contains(&field.name)) {
        return Err(Error::invalid(format!("update_record: `clear` cannot unset `{}`, which is required", field.name)));
    }
    let values: Map<String, Value> =
        names.iter().filter_map(|name| Some(((*name).to_owned(), given.get(name)?.clone()))).collect();
    let checked = Arguments::check(&fields, &values)?.with("id", id);
    editor.edit(kind, id, |record| {
        cleared.iter().for_each(|name| drop(record.remove(name)));
        Ok(())
    })?;
    update(editor, kind, &checked)
}

fn kind_of(editor: &mut Editor<'_, '_>, id: &str) -> Result<&'static Kind> {
    let kinds = kinds::ALL.into_iter().filter(|kind| [MEMORY, PLAN].contains(&kind.file) && editor.holds(kind, id));
    match kinds.collect::<Vec<_>>().as_slice() {
        [kind] => Ok(kind),
        // If a file cannot be read, that is the likelier cause.
        [] => editor.file(MEMORY).and(Err(Error::unknown("note, decision, interpretation or issue", id))),
        [first, second, ..] => Err(Error::invalid(format!(
            "`id` names records in both `{}` and `{}`; give one of them another id in its file",
            first.list, second.list
        ))),
    }
}

fn noun(kind: &Kind) -> &'static str {
    match kind.name {
        "abandoned" => "abandoned attempt",
        "architecture" => "architecture decision",
        "conclusion" => "superseded conclusion",
        name => name,
    }
}

/// Updates this branch's handoff, or records that the session was closed, or both. A new handoff reopens a closed session.
pub(crate) fn set_session(editor: &mut Editor<'_, '_>, handoff: Option<&Arguments>, close: bool) -> Result<()> {
    let now = json::raw(&editor.now);
    let session = editor.file(MEMORY)?.get(ROOT, "session").and_then(Object::parse);
    let mut session =
        session.ok_or(Error::WrongType { file: MEMORY, key: "session".to_owned(), expected: "an object" })?;
    let mut handoffs = None;
    if let Some(checkout) = editor.checkout {
        let (journaled, file) = (Journaled::read(editor.draft.memos(), checkout)?, known_fields(&session));
        let own = handoffs.insert(Handoffs::new(&journaled, file.clone(), checkout)).own();
        for Field { name, .. } in SESSION_FIELDS.iter().filter(|field| own.get(field.name) != file.get(field.name)) {
            match own.get(*name) {
                Some(value) => set_field(&mut session, SESSION_FIELDS, name, json::raw(value)),
                None => drop(session.remove(name)),
            }
        }
    }
    if let Some(handoff) = handoff {
        set_fields(&mut session, SESSION_FIELDS, handoff);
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
