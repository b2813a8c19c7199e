//! Reading what a file holds. It is as lenient as it can be without guessing, and reports what it skips.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::schema::{Field, Shape, choose};
use crate::{json, time};

/// A stored object read against its fields.
#[derive(Clone, Debug)]
pub struct Stored {
    fields: &'static [Field],
    /// The JSON that it was read from, which plain slots point into.
    text: Box<str>,
    /// One for each field.
    slots: Vec<Slot>,
    unknown: Vec<(String, Value)>,
}

/// Most values are strings that need no repair. Leaving them in the text halves the time to read a large file.
#[derive(Clone, Debug)]
enum Slot {
    Unset,
    Plain(Range<u32>),
    Parsed(Box<Value>),
}

impl Stored {
    /// An object with every field unset.
    pub fn blank(fields: &'static [Field]) -> Self {
        Self { fields, text: Box::default(), slots: vec![Slot::Unset; fields.len()], unknown: Vec::new() }
    }

    /// Reads JSON text. A bad optional field is left unset and described in `faults`; a bad required one fails.
    pub fn parse(fields: &'static [Field], text: &str, faults: &mut Vec<String>) -> Result<Self, String> {
        let stored = serde_json::Deserializer::from_str(text).deserialize_map(Reader { fields, text });
        stored.map_err(|_| "it is not a JSON object".to_owned())?.checked(faults)
    }

    /// As [`Self::parse`], from keys and values.
    pub fn from_entries(
        fields: &'static [Field],
        entries: impl IntoIterator<Item = (String, Value)>,
        faults: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut stored = Self::blank(fields);
        entries.into_iter().for_each(|(key, value)| stored.put(&key, value));
        stored.checked(faults)
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    fn put(&mut self, key: &str, value: Value) {
        match self.index(key) {
            Some(index) => self.slots[index] = if value.is_null() { Slot::Unset } else { Slot::Parsed(value.into()) },
            None => self.unknown.push((key.to_owned(), value)),
        }
    }

    fn checked(mut self, faults: &mut Vec<String>) -> Result<Self, String> {
        for (field, slot) in self.fields.iter().zip(&mut self.slots) {
            let good = match slot {
                Slot::Unset => !field.required,
                Slot::Plain(_) => true,
                Slot::Parsed(value) => read_value(&field.shape, value, faults),
            };
            if !good {
                let fault = format!("`{}` must be {}", field.name, field.shape.description());
                if field.required {
                    return Err(fault);
                }
                faults.push(fault);
                *slot = Slot::Unset;
            }
        }
        Ok(self)
    }

    fn text_at(&self, index: usize) -> Option<&str> {
        match &self.slots[index] {
            Slot::Unset => self.fields[index].default,
            Slot::Plain(range) => Some(&self.text[range.start as usize..range.end as usize]),
            Slot::Parsed(value) => value.as_str(),
        }
    }

    /// A field's text or default; empty if it has neither.
    pub fn text(&self, name: &str) -> &str {
        self.index(name).and_then(|index| self.text_at(index)).unwrap_or_default()
    }

    pub fn items(&self, name: &str) -> &[Value] {
        match self.index(name).map(|index| &self.slots[index]) {
            Some(Slot::Parsed(value)) => value.as_array().map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    pub fn texts(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> + use<'_> {
        self.items(name).iter().filter_map(Value::as_str)
    }

    /// The known fields, with defaults filled in.
    pub fn to_json(&self) -> Map<String, Value> {
        let entry = |(index, field): (usize, &Field)| {
            let value = match (&self.slots[index], field.shape) {
                (Slot::Parsed(value), _) => (**value).clone(),
                (_, Shape::List { .. }) => Value::Array(Vec::new()),
                _ => self.text_at(index)?.into(),
            };
            Some((field.name.to_owned(), value))
        };
        self.fields.iter().enumerate().filter_map(entry).collect()
    }

    /// As [`Self::to_json`], followed by the keys that no field names.
    pub fn to_whole_json(&self) -> Map<String, Value> {
        let mut json = self.to_json();
        json.extend(self.unknown.iter().cloned());
        json
    }
}

/// Whether a string has its shape as it stands.
fn fits(shape: &Shape, text: &str) -> bool {
    match shape {
        Shape::Text | Shape::Key | Shape::NewId => !text.is_empty(),
        Shape::AnyText => true,
        Shape::Choice { words, .. } => words.contains(&text),
        Shape::Time => text.ends_with('Z') && text.get(10..11) == Some("T") && time::parse(text).is_some(),
        _ => false,
    }
}

/// Brings a stored value into its shape, and returns whether that was possible. Limits on arguments do not apply.
fn read_value(shape: &Shape, value: &mut Value, faults: &mut Vec<String>) -> bool {
    let normal: Option<Value> = match (shape, &mut *value) {
        (shape, Value::String(text)) if fits(shape, text) => return true,
        (Shape::Flag, value) => return value.is_boolean(),
        (Shape::Integer { .. }, value) => return value.is_u64(),
        (Shape::Choice { words, aliases }, Value::String(text)) => choose(words, aliases, text).map(Value::from),
        (Shape::Time, Value::String(text)) => time::parse(text).map(|time| time::format(time).into()),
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

struct Reader<'a> {
    fields: &'static [Field],
    text: &'a str,
}

impl<'de> Visitor<'de> for Reader<'de> {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Stored, A::Error> {
        // A bare `Cow` would copy every key.
        #[derive(serde::Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut stored = Stored { text: self.text.into(), ..Stored::blank(self.fields) };
        while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
            let value = value.get();
            let plain = value.strip_prefix('"').filter(|_| !value.contains('\\')).map(|rest| &rest[..rest.len() - 1]);
            match (stored.index(&key), plain) {
                (Some(index), Some(plain)) if fits(&self.fields[index].shape, plain) => {
                    let start = (plain.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
                    stored.slots[index] = Slot::Plain(start..start + plain.len() as u32);
                }
                (Some(index), None) if value == "[]" && matches!(self.fields[index].shape, Shape::List { .. }) => {}
                _ => stored.put(&key, json::parse(value).unwrap_or_default()),
            }
        }
        Ok(stored)
    }
}
