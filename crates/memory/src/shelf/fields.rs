//! Tables of a stored object's fields, and writing in their order.
//!
//! A struct could not stand in for a table: a record with a bad field is still read, and a write keeps what it does
//! not understand.

use forge_base::json::{self, Object, Raw};
use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Type {
    /// Text that is not empty.
    Text,
    AnyText,
    Time,
    /// One of some words, or of their aliases.
    Choice(&'static [&'static str], &'static [(&'static str, &'static str)]),
    /// With the most items that forge-mcp reads.
    Texts(Option<usize>),
    Objects(&'static [Field]),
}

impl Type {
    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::Texts(_) | Self::Objects(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) value: Type,
    pub(crate) required: bool,
    /// What a record has when the field is unset. A list's default is always the empty list.
    pub(crate) default: Option<&'static str>,
}

pub(crate) const fn required(name: &'static str, value: Type) -> Field {
    Field { name, value, required: true, default: None }
}

pub(crate) const fn optional(name: &'static str, value: Type) -> Field {
    Field { name, value, required: false, default: None }
}

pub(crate) const fn texts(name: &'static str) -> Field {
    optional(name, Type::Texts(None))
}

pub(crate) const fn choice(name: &'static str, words: &'static [&'static str], default: &'static str) -> Field {
    Field { default: Some(default), ..optional(name, Type::Choice(words, &[])) }
}

/// Sets one field, at its place in the order of `fields`.
pub(crate) fn set_field(record: &mut Object, fields: &[Field], name: &str, value: Raw) {
    record.set(name, value, fields.iter().map(|field| field.name).skip_while(|field| *field != name));
}

/// Sets each of `fields` that the object `values` has, and that is not null there.
pub(crate) fn set_fields(record: &mut Object, fields: &[Field], values: &Value) {
    for field in fields.iter().filter(|field| !values[field.name].is_null()) {
        set_field(record, fields, field.name, json::raw(&values[field.name]));
    }
}

/// A record of the given fields and the defaults of the rest.
pub(crate) fn new_record(fields: &[Field], values: &Value) -> Object {
    let mut record = Object::default();
    set_fields(&mut record, fields, values);
    fill_record(&mut record, fields);
    record
}

/// Writes out the defaults that a record lacks, and drops the nulls that forge-mcp would refuse.
pub(crate) fn fill_record(record: &mut Object, fields: &[Field]) {
    for field in fields {
        let filled = match (record.raw(field.name), field.value) {
            (None | Some("null"), value) if value.is_list() => Some("[]".into()),
            (None | Some("null"), _) => field.default.map(json::raw),
            (Some(raw), Type::Objects(fields)) => {
                let fill = |raw: Raw| {
                    let Some(mut nested) = Object::parse(&raw) else { return raw };
                    fill_record(&mut nested, fields);
                    nested.to_raw()
                };
                let Some(items) = json::items(raw) else { continue };
                Some(json::array(&items.into_iter().map(fill).collect::<Vec<_>>()))
            }
            (Some(_), _) => continue,
        };
        match filled {
            Some(value) => set_field(record, fields, field.name, value),
            None => drop(record.remove(field.name)),
        }
    }
}

/// A string field of an object; empty if there is none.
pub(crate) fn text_of(raw: &str, key: &str) -> String {
    Object::parse(raw).and_then(|object| object.get(key)).unwrap_or_default()
}
