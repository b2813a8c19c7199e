//! Records that are shown as notes but kept in other lists: those of forge-mcp's earlier layout, and edits that lost
//! a merge in a file that has no notes.

use forge_base::json::{self, Object, Raw};

use crate::shelf::fields::set_field;
use crate::shelf::kinds::NOTE;
use crate::shelf::{MEMORY, PHASES, PLAN, SHAPE};

/// A merge driver may write only the file that it merges.
pub(crate) const MERGE_NOTES: &str = "mergeNotes";

pub(crate) const LISTS: [(&str, &str); 8] = [
    (MEMORY, "observations"),
    (MEMORY, "habits"),
    (MEMORY, "favouritePrompts"),
    (MEMORY, "driftLog"),
    (MEMORY, "concerns"),
    (PLAN, MERGE_NOTES),
    (PHASES, MERGE_NOTES),
    (SHAPE, MERGE_NOTES),
];

/// A record of one of [`LISTS`] as a note with the same id. Fields that a note has no place for stay on it.
pub(crate) fn as_note(list: &str, raw: &str) -> Option<Raw> {
    let mut record = Object::parse(raw)?;
    let word = |key| record.get::<String>(key).unwrap_or_default();
    let (kind, text_keys, retired): (_, &[&str], _) = match list {
        "observations" => match word("kind").as_str() {
            "note" => ("fact", &["summary", "detail"], false),
            "ambiguous_item" => ("ambiguity", &["summary", "detail"], false),
            "habit_suggestion" => ("work_style", &["summary", "detail"], false),
            _ => ("concern", &["summary", "detail"], false),
        },
        "habits" => ("work_style", &["description"], word("status") == "declined"),
        "favouritePrompts" => ("snippet", &["title", "prompt"], false),
        "driftLog" => ("concern", &["summary", "detail", "recommendedAction"], word("status") == "resolved"),
        "concerns" => ("concern", &["title", "detail"], false),
        _ => return Some(raw.into()),
    };
    let text: Vec<String> = text_keys.iter().map(|key| word(key)).filter(|text| !text.is_empty()).collect();
    for (key, kept_as) in [("kind", "legacyKind"), ("status", "legacyStatus")] {
        if let Some(value) = record.remove(key) {
            record.set(kept_as, value, []);
        }
    }
    text_keys.iter().for_each(|key| drop(record.remove(key)));
    let status = if retired { "retired" } else { "active" };
    for (key, value) in [("kind", kind), ("text", &text.join("\n\n")), ("source", "migration"), ("status", status)] {
        set_field(&mut record, NOTE.fields, key, json::raw(value));
    }
    Some(record.to_raw())
}
