//! Merging two versions of a shelf file, and keeping each losing edit as a note.

use forge_base::json::{self, Object, Raw};
use forge_base::time;
use forge_store::merge::{self, LostEdit, Merged, Rules};
use forge_store::{Document, Draft, Project};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::shelf::MEMORY;
use crate::shelf::editor::fill_defaults;
use crate::shelf::fields::{Field, Type, new_record};
use crate::shelf::handoffs::assign_to_branches;
use crate::shelf::kinds::{self, NOTE, PHASE};
use crate::shelf::legacy::MERGE_NOTES;
use crate::shelf::namesakes::separate_namesakes;
use crate::shelf::phases::follow_steps;

pub const MERGE_RULES: &Rules = &Rules {
    time_keys: &["updatedAt", "lastUpdated", "updated_at", "createdAt", "lastReassessedAt", "resolvedAt"],
    whole_fields: &["session"],
    ranks: &["todo", "in_progress", "done", "open", "narrowed", "dormant", "transformed", "resolved"],
};

/// Merges the shelf file named `file`. `now` dates the notes of lost edits.
pub fn merge(file: &str, base: &Document, ours: &Document, theirs: &Document, now: Timestamp) -> Merged {
    let parted = (file == PHASE.file).then(|| separate_namesakes(base, ours, theirs));
    let (ours, theirs) = parted.as_ref().map_or((ours, theirs), |(ours, theirs)| (ours, theirs));
    let Merged { mut document, mut lost } = merge::documents(base, ours, theirs, MERGE_RULES);
    for kind in kinds::ALL.into_iter().filter(|kind| kind.file == file) {
        let is_from =
            |side: &Document, id: &str, raw: &str| side.get(kind.list, id).is_some_and(|own| json::same(own, raw));
        let mixed: Vec<(String, Object)> = (document.list(kind.list))
            .filter(|(id, raw)| !is_from(ours, id, raw) && !is_from(theirs, id, raw))
            .filter_map(|(id, raw)| Some((id.to_owned(), Object::parse(raw)?)))
            .collect();
        for (id, mut record) in mixed {
            cut_to_limits(&mut record, kind.fields, &[kind.list.to_owned(), id.clone()], &mut lost);
            let steps = |side: &Document| side.get(kind.list, &id).and_then(Object::parse)?.get::<Value>("steps");
            // Each side may have finished some of the steps, and only the two together all of them.
            if kind == PHASE && steps(base) != steps(ours) && steps(base) != steps(theirs) {
                follow_steps(&mut record);
            }
            document.set(kind.list, &id, record.to_raw());
        }
    }
    let list = if file == NOTE.file { NOTE.list } else { MERGE_NOTES };
    for edit in &lost {
        let (id, note) = note(file, edit, now);
        if document.get(list, &id).is_none() {
            document.push(list, note);
        }
    }
    document.tidy();
    Merged { document, lost }
}

/// Merges in the copy that the worktree `holder` kept by itself. The two have only their defaults in common.
pub fn join(draft: &mut Draft<'_>, file: &str, theirs: &Document, holder: &Project) -> forge_store::Result<()> {
    let mut ours = draft.document(file).clone();
    let mut theirs = theirs.clone();
    if file == MEMORY {
        assign_to_branches(draft, &mut ours, &mut theirs, holder)?;
    }
    let mut base = Document::default();
    fill_defaults(&mut base, file);
    *draft.edit(file)? =
        if ours.is_empty() { theirs } else { merge(file, &base, &ours, &theirs, draft.time()).document };
    Ok(())
}

/// Two lists within their limit can join into one beyond it, which forge-mcp would refuse to read.
fn cut_to_limits(record: &mut Object, fields: &[Field], place: &[String], lost: &mut Vec<LostEdit>) {
    for field in fields.iter().filter(|field| field.value.is_list()) {
        let Some(mut items) = record.raw(field.name).and_then(json::items) else { continue };
        let place = [place, &[field.name.to_owned()]].concat();
        if let Type::Objects(fields) = field.value {
            for raw in &mut items {
                let Some(mut nested) = Object::parse(raw) else { continue };
                let place = [&place[..], &[nested.get("id").unwrap_or_default()]].concat();
                cut_to_limits(&mut nested, fields, &place, lost);
                *raw = nested.to_raw();
            }
        } else if let Type::Texts(Some(max)) = field.value
            && items.len() > max
        {
            let rest = items.split_off(max);
            lost.push(LostEdit { place, kept: json::array(&items), lost: json::array(&rest) });
        }
        record.set(field.name, json::array(&items), []);
    }
}

/// Its id comes from its text, so that two people who make the same merge get one note.
fn note(file: &str, edit: &LostEdit, now: Timestamp) -> (String, Raw) {
    let show = |raw: &Raw| json::parse::<String>(raw).unwrap_or_else(|| raw.to_string());
    let text = format!(
        "Two branches changed {} in {file}. This edit lost the merge: {}\n\nKept instead: {}",
        edit.place.join(" > "),
        show(&edit.lost),
        forge_base::budget::clip(&show(&edit.kept), 200),
    );
    let hash = *blake3::hash(text.as_bytes()).as_bytes().first_chunk().expect("32 bytes");
    let id = format!("note_{}", uuid::Builder::from_random_bytes(hash).into_uuid());
    let given =
        json!({"id": id, "kind": "concern", "text": text, "keywords": ["merge"], "createdAt": time::format(now)});
    (id, new_record(NOTE.fields, &given).to_raw())
}
