//! Reading what a file holds. It is as lenient as it can be without guessing, and reports what it skips.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use forge_base::arguments::choose;
use forge_base::{json, time};
use forge_store::Document;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::shelf::fields::{Field, Type};

/// A stored object read against its fields.
#[derive(Clone, Debug)]
pub struct Stored {
    fields: &'static [Field],
    /// The strings of the plain slots, end to end.
    texts: String,
    /// One for each field.
    slots: Vec<Slot>,
    unknown: Vec<(String, Value)>,
}

/// Most values are strings that need no repair. One allocation for all of them halves the time to read a large file.
#[derive(Clone, Debug)]
enum Slot {
    Unset,
    Plain(Range<usize>),
    Parsed(Box<Value>),
}

impl Stored {
    /// An object with every field unset.
    pub(crate) fn blank(fields: &'static [Field]) -> Self {
        Self { fields, texts: String::new(), slots: vec![Slot::Unset; fields.len()], unknown: Vec::new() }
    }

    /// Reads JSON text. A bad optional field is left unset and described in `faults`; a bad required one fails.
    pub(crate) fn parse(fields: &'static [Field], text: &str, faults: &mut Vec<String>) -> Result<Self, String> {
        let blank = Self { texts: String::with_capacity(text.len()), ..Self::blank(fields) };
        let stored = serde_json::Deserializer::from_str(text).deserialize_map(Reader(blank));
        let mut stored = stored.map_err(|_| "it is not a JSON object".to_owned())?;
        stored.texts.shrink_to_fit();
        stored.checked(faults)
    }

    /// As [`Self::parse`], from keys and values.
    pub(crate) fn from_entries(
        fields: &'static [Field],
        entries: impl IntoIterator<Item = (String, Value)>,
        faults: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut stored = Self::blank(fields);
        entries.into_iter().for_each(|(key, value)| stored.put(&key, value));
        stored.checked(faults)
    }

    /// As [`Self::parse`], from the top of a file. No field there is required.
    pub(crate) fn top_level(fields: &'static [Field], document: &Document, faults: &mut Vec<String>) -> Self {
        let entry = |field: &Field| Some((field.name.to_owned(), json::parse(&document.field(field.name)?)?));
        Self::from_entries(fields, fields.iter().filter_map(entry), faults).expect("no required field")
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
            let read = match slot {
                Slot::Unset if field.required => Err(fault(field)),
                Slot::Parsed(value) => read_field(field, value, faults),
                Slot::Unset | Slot::Plain(_) => Ok(()),
            };
            match read {
                Err(fault) if field.required => return Err(fault),
                Err(fault) => {
                    faults.push(fault);
                    *slot = Slot::Unset;
                }
                Ok(()) => {}
            }
        }
        Ok(self)
    }

    fn text_at(&self, index: usize) -> Option<&str> {
        match &self.slots[index] {
            Slot::Unset => self.fields[index].default,
            Slot::Plain(range) => Some(&self.texts[range.clone()]),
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
            let value = match &self.slots[index] {
                Slot::Parsed(value) => (**value).clone(),
                _ if field.value.is_list() => Value::Array(Vec::new()),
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

fn fault(field: &Field) -> String {
    let expected = match field.value {
        Type::Text => "a string that is not blank".to_owned(),
        Type::AnyText => "a string".to_owned(),
        Type::Time => "an ISO 8601 date or time, such as 2031-05-01T09:00:00Z".to_owned(),
        Type::Choice(words, _) => format!("one of {}", words.join(", ")),
        Type::Texts(_) => "a list of strings".to_owned(),
        Type::Objects(_) => "a list of objects".to_owned(),
    };
    format!("`{}` must be {expected}", field.name)
}

/// Whether a string has its type as it stands.
fn fits(expected: Type, text: &str) -> bool {
    match expected {
        Type::Text => !text.is_empty(),
        Type::AnyText => true,
        Type::Choice(words, _) => words.contains(&text),
        Type::Time => text.ends_with('Z') && text.get(10..11) == Some("T") && time::parse(text).is_some(),
        Type::Texts(_) | Type::Objects(_) => false,
    }
}

/// Brings a value into its field's type, if that is possible. Limits on arguments do not apply.
pub(crate) fn read_field(field: &Field, value: &mut Value, faults: &mut Vec<String>) -> Result<(), String> {
    let expected = field.value;
    let normal: Option<Value> = match (expected, &mut *value) {
        (_, Value::String(text)) if fits(expected, text) => return Ok(()),
        (Type::Choice(words, aliases), Value::String(text)) => {
            choose(words.iter().copied(), aliases.iter().copied(), text).map(Value::from)
        }
        (Type::Time, Value::String(text)) => time::parse(text).map(|time| time::format(time).into()),
        (_, Value::String(_)) if expected.is_list() => Some(read_items(expected, vec![value.take()], faults)),
        (_, Value::Array(items)) if expected.is_list() => Some(read_items(expected, std::mem::take(items), faults)),
        _ => None,
    };
    *value = normal.ok_or_else(|| fault(field))?;
    Ok(())
}

fn read_items(list: Type, mut items: Vec<Value>, faults: &mut Vec<String>) -> Value {
    items.retain_mut(|item| {
        let read = match (list, item.take()) {
            (_, blank) if blank.is_null() || blank == "" => return false,
            (Type::Objects(fields), Value::Object(entries)) => {
                Stored::from_entries(fields, entries, faults).map(|stored| stored.to_whole_json().into())
            }
            (Type::Objects(_), _) => Err("it must be an object".to_owned()),
            (_, text @ Value::String(_)) => Ok(text),
            _ => Err("it must be a string that is not blank".to_owned()),
        };
        read.map(|read| *item = read).map_err(|fault| faults.push(format!("an item is skipped: {fault}"))).is_ok()
    });
    items.shrink_to_fit();
    items.into()
}

struct Reader(Stored);

impl<'de> Visitor<'de> for Reader {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Stored, A::Error> {
        // A bare `Cow` would copy every key.
        #[derive(serde::Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut stored = self.0;
        while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
            let value = value.get();
            let plain = value.strip_prefix('"').filter(|_| !value.contains('\\')).map(|rest| &rest[..rest.len() - 1]);
            match (stored.index(&key), plain) {
                (Some(index), Some(plain)) if fits(stored.fields[index].value, plain) => {
                    stored.slots[index] = Slot::Plain(stored.texts.len()..stored.texts.len() + plain.len());
                    stored.texts.push_str(plain);
                }
                (Some(index), None) if value == "[]" && stored.fields[index].value.is_list() => {}
                _ => stored.put(&key, json::parse(value).unwrap_or_default()),
            }
        }
        stored.texts.shrink_to_fit();
        Ok(stored)
    }
}
