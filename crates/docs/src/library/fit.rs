//! Keeping a result within its limit, as valid JSON that says what it left out.

use serde_json::{Map, Value};

/// Room for a note on what was left out.
pub(super) const NOTE_CHARS: usize = 160;

/// The length of a value as indented JSON, as JavaScript counts it.
pub(super) fn size(value: &Value) -> usize {
    format!("{value:#}").encode_utf16().count()
}

/// The largest count up to `most` that `fits`, or else 0. Every count below one that fits must fit too.
pub(super) fn largest(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(most) {
        return most;
    }
    let mut good = 0;
    let mut bad = most;
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *(if fits(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

/// Cuts every list and map in `value` to the same length, the largest that fits. Maps of counts keep their highest.
///
/// `is_open` says which keys hold such a list or map. The number of items dropped from each is under `omitted`.
pub(super) fn shorten(value: &Value, limit: usize, is_open: &dyn Fn(&str) -> bool) -> Value {
    // No item takes fewer characters than this, so no more of them need be tried.
    let most = limit / 8;
    cut(value, largest(most, |items| size(&cut(value, items, is_open)) <= limit), is_open)
}

fn cut(value: &Value, items: usize, is_open: &dyn Fn(&str) -> bool) -> Value {
    let fields = match value {
        Value::Object(fields) => fields,
        Value::Array(list) => return list.iter().map(|item| cut(item, items, is_open)).collect(),
        other => return other.clone(),
    };
    let mut kept = Map::new();
    let mut omitted = Map::new();
    for (key, value) in fields {
        let (value, length) = match value {
            Value::Array(list) if is_open(key) => (list.iter().take(items).cloned().collect(), list.len()),
            Value::Object(map) if is_open(key) => (Value::Object(highest(map, 0, items)), map.len()),
            other => (cut(other, items, is_open), 0),
        };
        kept.insert(key.clone(), value);
        if length > items {
            omitted.insert(key.clone(), (length - items).into());
        }
    }
    if !omitted.is_empty() {
        kept.insert("omitted".to_owned(), omitted.into());
    }
    kept.into()
}

/// The `count` entries with the highest values after the first `skip`, in their own order.
pub(super) fn highest(map: &Map<String, Value>, skip: usize, count: usize) -> Map<String, Value> {
    let mut entries: Vec<(usize, (&String, &Value))> = map.iter().enumerate().collect();
    entries.sort_by_key(|(_, (_, value))| std::cmp::Reverse(value.as_u64()));
    let mut chosen: Vec<_> = entries.into_iter().skip(skip).take(count).collect();
    chosen.sort_by_key(|(position, _)| *position);
    chosen.into_iter().map(|(_, (key, value))| (key.clone(), value.clone())).collect()
}
