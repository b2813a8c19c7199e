//! Actions on `shape.json`, the map of the project's present form.

use forge_base::Problem;
use forge_base::budget::line;
use forge_base::json::{self, Object};
use serde::Serialize;
use serde_json::{Value, json};

use crate::shelf::actions::{ShapeAction, ShapeEntry};
use crate::shelf::editor::{Change, Editor, QUOTED_BYTES};
use crate::shelf::fields::{Type, text_of};
use crate::shelf::kinds::{CAPABILITY, Kind, PART, SURFACE};
use crate::shelf::{Result, SHAPE};

pub(crate) fn apply(editor: &mut Editor<'_, '_>, action: &ShapeAction) -> Result<Change> {
    let change = match action {
        ShapeAction::SetSummary { summary } => set_outline(editor, "summary", summary),
        ShapeAction::SetProjectType { project_type } => set_outline(editor, "project_type", project_type),
        ShapeAction::SetConfidence { confidence } => set_outline(editor, "confidence", confidence.into()),
        ShapeAction::UpsertSurface { surface, replace_lists } => upsert(editor, SURFACE, surface, *replace_lists),
        ShapeAction::UpsertCapability { capability, replace_lists } => {
            upsert(editor, CAPABILITY, capability, *replace_lists)
        }
        ShapeAction::UpsertPart { part, replace_lists } => upsert(editor, PART, part, *replace_lists),
        ShapeAction::RemoveSurface { id } => editor.remove(SURFACE, &editor.whole_id(id)),
        ShapeAction::RemoveCapability { id } => editor.remove(CAPABILITY, &editor.whole_id(id)),
        ShapeAction::RemovePart { id } => editor.remove(PART, &editor.whole_id(id)),
    }?;
    editor.set_top_level(SHAPE, "updated_at", json::raw(&editor.now))?;
    Ok(change)
}

fn set_outline(editor: &mut Editor<'_, '_>, key: &str, value: &str) -> Result<Change> {
    editor.set_top_level(SHAPE, key, json::raw(value))?;
    Ok(Change::new(SHAPE, "Updated the shape."))
}

fn upsert<T: Serialize>(
    editor: &mut Editor<'_, '_>,
    kind: &'static Kind,
    entry: &ShapeEntry<T>,
    replace_lists: Option<bool>,
) -> Result<Change> {
    let mut values = json!(entry);
    let Some((id, stored)) = find(editor, kind, entry.id.as_deref(), &entry.name)? else {
        return editor.add(kind, values);
    };
    let mut overflow = String::new();
    for field in kind.fields.iter().filter(|_| replace_lists != Some(true)) {
        let (Type::Texts(limit), Value::Array(items)) = (field.value, &mut values[field.name]) else { continue };
        *items = joined(stored.get(field.name), items);
        if let Some(limit) = limit.filter(|limit| items.len() > *limit) {
            let cut = items.split_off(limit).len();
            overflow += &format!(" {} holds {limit}, so {cut} did not fit; replaceLists sets them anew.", field.name);
        }
    }
    let change = editor.update(kind, &id, values)?;
    Ok(Change { message: change.message + &overflow, ..change })
}

/// The stored items of a list, then the new ones, without repeats.
fn joined(stored: Option<Value>, new: &[Value]) -> Vec<Value> {
    let old = match stored {
        Some(Value::Array(items)) => items,
        single => single.into_iter().filter(Value::is_string).collect(),
    };
    let mut items = Vec::new();
    for item in old.iter().chain(new) {
        if !items.contains(item) {
            items.push(item.clone());
        }
    }
    items
}

/// The entry that an upsert means, by its id or its exact name.
fn find(editor: &mut Editor<'_, '_>, kind: &Kind, id: Option<&str>, name: &str) -> Result<Option<(String, Object)>> {
    let document = editor.file_with_list(SHAPE, kind.list)?;
    let by_name = document.list(kind.list).find(|(_, raw)| text_of(raw, "name") == name);
    let by_id = id.and_then(|id| Some((id, document.get(kind.list, id)?)));
    if let (Some((id, raw)), Some((other, _))) = (by_id, by_name)
        && text_of(raw, "name") != name
    {
        let [name, other] = [name, other].map(|text| line(text, QUOTED_BYTES));
        let problem = Problem::new(format!("the id `{id}` and the name `{name}` belong to two different entries"));
        return Err(problem.with_hint(format!("give only one of them, or rename `{other}` first")));
    }
    Ok(by_id.or(by_name).map(|(id, raw)| (id.to_owned(), Object::parse(raw).unwrap_or_default())))
}
