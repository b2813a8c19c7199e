//! Reading what a file holds. It is as lenient as it can be without guessing, and reports what it skips.

use std::borrow::Cow;
use std::fmt;

use forge_store::{json, time};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value};

use crate::{Field, Shape, choose};

/// A stored object read against its fields.
#[derive(Clone, Debug)]
pub struct Stored {
    fields: &'static [Field],
    /// One for each field; null where it is unset.
    values: Vec<Value>,
    unknown: Vec<(String, Value)>,
}

impl Stored {
    /// An object with every field unset.
    pub fn blank(fields: &'static [Field]) -> Self {
        Self { fields, values: vec![Value::Null; fields.len()], unknown: Vec::new() }
    }

    /// Reads JSON text. A bad optional field is left unset and described in `faults`; a bad required one fails.
    pub fn parse(fields: &'static [Field], raw: &str, faults: &mut Vec<String>) -> Result<Self, String> {
        let parse = |raw: &str| serde_json::Deserializer::from_str(raw).deserialize_map(Self::blank(fields));
        let stored = parse(raw).or_else(|_| parse(&json::repair_surrogates(raw)));
        stored.map_err(|_| "it is not a JSON object that can be read".to_owned())?.checked(faults)
    }

    /// As [`Self::parse`], from keys and values.
    pub fn from_entries(
        fields: &'static [Field],
        entries: impl IntoIterator<Item = (String, Value)>,
        faults: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut stored = Self::blank(fields);
        entries.into_iter().for_each(|(key, value)| stored.put(key.into(), value));
        stored.checked(faults)
    }

    fn put(&mut self, key: Cow<'_, str>, value: Value) {
        match self.fields.iter().position(|field| field.name == key) {
            Some(index) => self.values[index] = value,
            None => self.unknown.push((key.into_owned(), value)),
        }
    }

    fn checked(mut self, faults: &mut Vec<String>) -> Result<Self, String> {
        for (field, value) in self.fields.iter().zip(&mut self.values) {
            if value.is_null() && !field.required || read_value(&field.shape, value, faults) {
                continue;
            }
            let fault = format!("`{}` must be {}", field.name, field.shape.description());
            if field.required {
                return Err(fault);
            }
            faults.push(fault);
            *value = Value::Null;
        }
        Ok(self)
    }

    fn slot(&self, name: &str) -> Option<(&Field, &Value)> {
        self.fields.iter().zip(&self.values).find(|(field, _)| field.name == name)
    }

    /// A field's text or default; empty if it has neither.
    pub fn text(&self, name: &str) -> &str {
        self.slot(name).and_then(|(field, value)| value.as_str().or(field.default)).unwrap_or_default()
    }

    pub fn items(&self, name: &str) -> &[Value] {
        self.slot(name).and_then(|(_, value)| value.as_array()).map_or(&[], Vec::as_slice)
    }

    pub fn texts(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> + use<'_> {
        self.items(name).iter().filter_map(Value::as_str)
    }

    /// The known fields, with defaults filled in.
    pub fn to_json(&self) -> Map<String, Value> {
        let entry = |(field, value): (&Field, &Value)| {
            let value = match (value, field.shape) {
                (Value::Null, Shape::List { .. }) => Value::Array(Vec::new()),
                (Value::Null, _) => field.default?.into(),
                _ => value.clone(),
            };
            Some((field.name.to_owned(), value))
        };
        self.fields.iter().zip(&self.values).filter_map(entry).collect()
    }

    /// As [`Self::to_json`], followed by the keys that no field names.
    pub fn to_whole_json(&self) -> Map<String, Value> {
        let mut json = self.to_json();
        json.extend(self.unknown.iter().cloned());
        json
    }
}

/// Brings a stored value into its shape, and returns whether that was possible. Limits on arguments do not apply.
pub fn read_value(shape: &Shape, value: &mut Value, faults: &mut Vec<String>) -> bool {
    let normal: Option<Value> = match (shape, &mut *value) {
        (Shape::Text | Shape::Key | Shape::NewId, Value::String(text)) => return !text.is_empty(),
        (Shape::AnyText, Value::String(_)) | (Shape::Flag, Value::Bool(_)) => return true,
        (Shape::Integer { .. }, value) => return value.is_u64(),
        (Shape::Choice { words, .. }, Value::String(text)) if words.contains(&text.as_str()) => return true,
        (Shape::Choice { words, aliases }, Value::String(text)) => choose(words, aliases, text).map(Value::from),
        (Shape::Time, Value::String(text)) => match time::parse(text) {
            Some(_) if text.ends_with('Z') && text.get(10..11) == Some("T") => return true,
            time => time.map(|time| time::format(time).into()),
        },
        (Shape::List { item, .. }, Value::Array(items)) => {
            items.retain_mut(|value| {
                let blank = value.is_null() || value == "";
                let good = !blank && read_value(item, value, faults);
                if !good && !blank {
                    faults.push(format!("an item is skipped: it must be {}", item.description()));
                }
                good
            });
            return true;
        }
        (Shape::List { .. }, Value::String(_)) => {
            *value = Value::Array(vec![value.take()]);
            return read_value(shape, value, faults);
        }
        (Shape::Object(fields), Value::Object(entries)) => {
            Stored::from_entries(fields, std::mem::take(entries), faults)
                .ok()
                .map(|stored| stored.to_whole_json().into())
        }
        _ => None,
    };
    normal.map(|normal| *value = normal).is_some()
}

impl<'de> Visitor<'de> for Stored {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        // A bare `Cow` would copy every key.
        #[derive(serde::Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        while let Some((Key(key), value)) = map.next_entry()? {
            self.put(key, value);
        }
        Ok(self)
    }
}
