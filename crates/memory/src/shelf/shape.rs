//! Actions on `shape.json`, the map of the project's present form.

use forge_base::json::{self, Object};
use forge_base::schema::Shape::{self, Flag, Key, Text};
use forge_base::schema::{Arguments, Field};
use serde_json::Value;

use crate::shelf::SHAPE;
use crate::shelf::editor::{Editor, set_fields};
use crate::shelf::error::{Error, Result};
use crate::shelf::kinds::{
    CAPABILITY, CAPABILITY_INPUT, Kind, LEVEL, MAX_RELATED_FILES, PART, PART_INPUT, SURFACE, SURFACE_INPUT,
};
use crate::shelf::update::{Action, Done};

const ID: &[Field] = &[Field::required("id", Key)];
const REPLACE: Field = Field::optional("replaceLists", Flag);

const fn action(
    name: &'static str,
    fields: &'static [Field],
    run: fn(&mut Editor<'_, '_>, &Arguments) -> Result<Done>,
) -> Action {
    Action { name, files: &[SHAPE], fields, run }
}

pub const SHAPE_ACTIONS: &[Action] = &[
    action("set_summary", &[Field::required("summary", Text)], set_outline),
    action("set_project_type", &[Field::required("projectType", Text)], set_outline),
    action("set_confidence", &[Field::required("confidence", LEVEL)], set_outline),
    action("upsert_surface", &[Field::required("surface", SURFACE_INPUT), REPLACE], |editor, given| {
        upsert(editor, SURFACE, given)
    }),
    action("upsert_capability", &[Field::required("capability", CAPABILITY_INPUT), REPLACE], |editor, given| {
        upsert(editor, CAPABILITY, given)
    }),
    action("upsert_part", &[Field::required("part", PART_INPUT), REPLACE], |editor, given| upsert(editor, PART, given)),
    action("remove_surface", ID, |editor, given| remove(editor, SURFACE, given)),
    action("remove_capability", ID, |editor, given| remove(editor, CAPABILITY, given)),
    action("remove_part", ID, |editor, given| remove(editor, PART, given)),
];

/// Sets whichever of the summary, the project's type and the confidence are given.
pub(crate) fn set_outline(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    for (argument, key) in [("summary", "summary"), ("projectType", "project_type"), ("confidence", "confidence")] {
        if let Some(value) = given.get(argument) {
            editor.set_top_level(SHAPE, key, json::raw(value))?;
        }
    }
    stamp(editor, Done::new("Updated the shape."))
}

fn stamp(editor: &mut Editor<'_, '_>, done: Done) -> Result<Done> {
    editor.set_top_level(SHAPE, "updated_at", json::raw(&editor.now)).map(|()| done)
}

fn remove(editor: &mut Editor<'_, '_>, kind: &'static Kind, given: &Arguments) -> Result<Done> {
    editor.remove(kind, given.required("id"))?;
    stamp(editor, Done::of(given.required("id"), format!("Removed the {}.", kind.name)))
}

fn upsert(editor: &mut Editor<'_, '_>, kind: &'static Kind, given: &Arguments) -> Result<Done> {
    let entry = given.object(kind.name).unwrap_or_default();
    let Some(id) = find(editor, kind, &entry)? else {
        let added = editor.add(kind, &entry)?;
        return stamp(editor, Done::added(kind.name, added));
    };
    let mut entry = entry.without("id").with("lastUpdated", &*editor.now);
    let mut message = format!("Updated the {}.", kind.name);
    editor.edit(kind, &id, |stored| {
        for field in kind.fields.iter().filter(|field| matches!(field.shape, Shape::List { .. })) {
            if given.flag("replaceLists") || !entry.has(field.name) {
                continue;
            }
            let mut items = joined(stored, field.name, &entry);
            if field.name == "relatedFiles" && items.len() > MAX_RELATED_FILES {
                let cut = items.split_off(MAX_RELATED_FILES).len();
                message += &format!(
                    " relatedFiles holds {MAX_RELATED_FILES}, so {cut} did not fit; replaceLists sets them anew."
                );
            }
            entry = std::mem::take(&mut entry).with(field.name, items);
        }
        set_fields(stored, kind.fields, &entry);
        Ok(())
    })?;
    stamp(editor, Done::of(&id, message))
}

/// The stored items of a list, then the new ones, without repeats.
fn joined(stored: &Object, name: &str, entry: &Arguments) -> Vec<Value> {
    let old = match stored.get(name) {
        Some(Value::Array(items)) => items,
        single => single.into_iter().filter(Value::is_string).collect(),
    };
    let mut items = Vec::new();
    for item in old.into_iter().chain(entry.texts(name).into_iter().map(Value::from)) {
        if !items.contains(&item) {
            items.push(item);
        }
    }
    items
}

/// The entry that an upsert means, by its id or its exact name.
fn find(editor: &mut Editor<'_, '_>, kind: &'static Kind, entry: &Arguments) -> Result<Option<String>> {
    let (document, name) = (editor.file_with_list(SHAPE, kind.list)?, entry.required("name"));
    let has_name = |raw: &str| {
        Object::parse(raw).and_then(|stored| stored.get::<String>("name")).is_some_and(|stored| stored == name)
    };
    let by_name = document.list(kind.list).find(|(_, raw)| has_name(raw)).map(|(id, _)| id);
    let by_id = entry.text("id").and_then(|id| Some((id, document.get(kind.list, id)?)));
    match (by_id, by_name) {
        (Some((id, raw)), Some(other)) if !has_name(raw) => {
            Err(Error::TwoEntries { id: id.to_owned(), name: name.to_owned(), other: other.to_owned() })
        }
        (by_id, by_name) => Ok(by_id.map(|(id, _)| id).or(by_name).map(str::to_owned)),
    }
}
