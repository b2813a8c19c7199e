//! Shrinking JSON to a size, as measured once it is encoded.

use forge_base::Problem;
use forge_base::budget::clip;
pub(crate) use forge_base::budget::warnings;
use serde_json::{Map, Value};

pub(crate) fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// Clips text until it takes at most `bytes` as a JSON string, where escapes can make it six times as long.
pub(crate) fn text(text: &str, bytes: usize) -> String {
    let mut allowed = bytes;
    loop {
        let clipped = clip(text, allowed);
        let encoded = size(&clipped.as_ref().into());
        if encoded <= bytes || allowed < 8 {
            return clipped.into_owned();
        }
        allowed = (allowed.min(text.len()) * bytes / encoded).saturating_sub(1);
    }
}

/// Clips a record's texts and lists until it takes about `bytes`, and marks it as `truncated` if that cut anything.
pub(crate) fn record(record: Map<String, Value>, bytes: usize) -> Value {
    let mut record = Value::Object(record);
    let mut text_bytes = bytes;
    let mut items = 32;
    while size(&record) > bytes && text_bytes > 40 {
        shrink(&mut record, text_bytes, items);
        record["truncated"] = true.into();
        (text_bytes, items) = (text_bytes * 3 / 4, (items * 3 / 4).max(1));
    }
    record
}

fn shrink(value: &mut Value, text_bytes: usize, items: usize) {
    match value {
        Value::String(string) => *string = text(string, text_bytes),
        Value::Array(list) => {
            list.truncate(items);
            list.iter_mut().for_each(|item| shrink(item, text_bytes, items));
        }
        // A clipped id would find nothing.
        Value::Object(fields) => {
            fields.iter_mut().filter(|(key, _)| *key != "id").for_each(|(_, field)| shrink(field, text_bytes, items))
        }
        _ => {}
    }
}

pub(crate) fn add_warnings(result: &mut Value, problems: &[Problem]) {
    if !problems.is_empty() {
        result["warnings"] = warnings(problems).into();
    }
}
