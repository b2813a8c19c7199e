//! Changing records in a draft, field by field, so that keys Forge does not know stay as they are.

use forge_base::json::{self, Object, Raw};
use forge_base::schema::{Arguments, Field, Shape};
use forge_base::time;
use forge_store::{Document, Draft, ROOT};
use serde_json::{Map, Value};

use crate::shelf::checkout::Checkout;
use crate::shelf::error::{Error, Result};
use crate::shelf::kinds::{self, Kind, NOTE};
use crate::shelf::legacy;
use crate::shelf::read::{Record, short_id};

/// Fields that Forge fills in, and that so play no part in whether two records say the same.
const STAMPS: [&str; 7] = ["id", "source", "createdAt", "updatedAt", "lastReassessedAt", "resolvedAt", "lastUpdated"];

pub(crate) struct Editor<'a, 'b> {
    pub(crate) draft: &'a mut Draft<'b>,
    pub(crate) checkout: Option<&'a Checkout>,
    /// The time of the write, as stored.
    pub(crate) now: String,
}

/// The id of a record that was added, or of an identical one that was there.
pub(crate) struct Added {
    pub(crate) id: String,
    pub(crate) is_new: bool,
}

impl<'a, 'b> Editor<'a, 'b> {
    pub(crate) fn new(draft: &'a mut Draft<'b>, checkout: Option<&'a Checkout>) -> Self {
        Self { now: time::format(draft.time()), draft, checkout }
    }

    pub(crate) fn document(&self, file: &str) -> &Document {
        self.draft.document(file)
    }

    /// A file to change, with the top-level keys that it lacks filled in.
    pub(crate) fn file(&mut self, file: &str) -> Result<&mut Document> {
        let document = self.draft.edit(file)?;
        fill_defaults(document, file);
        Ok(document)
    }

    /// As [`Self::file`], once `list` is known to be a list.
    pub(crate) fn file_with_list(&mut self, file: &'static str, list: &str) -> Result<&mut Document> {
        let document = self.file(file)?;
        match document.get(ROOT, list) {
            None | Some("[]") => {}
            // One value in the place of a list reads as a list of one.
            Some(single) if single.starts_with('"') && crate::shelf::PLAN_LISTS.contains(&list) => {
                let single = single.into();
                document.set(ROOT, list, "[]".into());
                document.push(list, single);
            }
            Some(_) => return Err(Error::WrongType { file, key: list.to_owned(), expected: "a list" }),
        }
        Ok(document)
    }

    /// Sets a top-level field, at its place in the file's order.
    pub(crate) fn set_top_level(&mut self, file: &str, key: &str, value: Raw) -> Result<()> {
        set_top_level(self.file(file)?, file, key, value);
        Ok(())
    }

    /// Appends a record made of `given`, unless an identical one is there.
    pub(crate) fn add(&mut self, kind: &'static Kind, given: &Arguments) -> Result<Added> {
        let now = self.now.clone();
        let document = self.file_with_list(kind.file, kind.list)?;
        let id = given.text("id").map_or_else(|| format!("{}_{}", kind.id_prefix, uuid::Uuid::new_v4()), str::to_owned);
        let given_id = given.has("id");
        let record =
            new_record(kind.fields, &given.clone().with("id", &*id).with("createdAt", &*now).with("lastUpdated", now));
        let raw = record.to_raw();
        if let Some(id) = find_identical(document, kind, &raw).filter(|_| !given_id) {
            return Ok(Added { id, is_new: false });
        }
        document.push(kind.list, raw);
        Ok(Added { id, is_new: true })
    }

    /// The one id that `short` abbreviates, as the brief shows it. Any other look-up is exact.
    pub(crate) fn expand_short_id(&self, short: &str) -> Option<String> {
        let kinds = kinds::ALL.into_iter().filter(|kind| short.starts_with(kind.id_prefix));
        let ids = kinds.flat_map(|kind| self.document(kind.file).list(kind.list)).map(|(id, _)| id);
        match ids.filter(|id| short_id(id) == short).collect::<Vec<_>>().as_slice() {
            [id] => Some((*id).to_owned()),
            _ => None,
        }
    }

    /// Whether a record of this kind has this id.
    pub(crate) fn holds(&self, kind: &Kind, id: &str) -> bool {
        self.document(kind.file).get(kind.list, id).is_some() || kind == NOTE && self.legacy_list(id).is_some()
    }

    /// Changes one record. A legacy record first becomes the note that it is shown as.
    pub(crate) fn edit<T>(
        &mut self,
        kind: &'static Kind,
        id: &str,
        change: impl FnOnce(&mut Object) -> Result<T>,
    ) -> Result<T> {
        self.adopt_legacy(kind, id)?;
        let record = self.file(kind.file)?.get(kind.list, id).and_then(Object::parse);
        let mut record = record.ok_or_else(|| self.unknown(kind, id))?;
        let value = change(&mut record)?;
        fill_record(&mut record, kind.fields);
        self.file(kind.file)?.set(kind.list, id, record.to_raw());
        Ok(value)
    }

    /// Replaces the given fields of a record, leaves the others alone, and stamps it.
    pub(crate) fn update(&mut self, kind: &'static Kind, id: &str, given: &Arguments) -> Result<()> {
        let given = given.clone().without("id").with("updatedAt", &*self.now);
        self.edit(kind, id, |record| {
            set_fields(record, kind.fields, &given);
            Ok(())
        })
    }

    pub(crate) fn remove(&mut self, kind: &'static Kind, id: &str) -> Result<()> {
        self.adopt_legacy(kind, id)?;
        let removed = self.file(kind.file)?.remove(kind.list, id);
        removed.map(drop).ok_or_else(|| self.unknown(kind, id))
    }

    fn unknown(&self, kind: &'static Kind, id: &str) -> Error {
        // Ids that people chose are few and worth listing; generated ones are for search.
        let listed = kind.file == crate::shelf::PHASES || kind.file == crate::shelf::SHAPE;
        let known = self.document(kind.file).list(kind.list).filter(|_| listed).map(|(id, _)| id.to_owned()).collect();
        Error::Unknown { owner: "the project".to_owned(), noun: kind.name, id: id.to_owned(), known }
    }

    fn legacy_list(&self, id: &str) -> Option<(&'static str, &'static str)> {
        legacy::LISTS.into_iter().find(|(file, list)| self.document(file).get(list, id).is_some())
    }

    fn adopt_legacy(&mut self, kind: &Kind, id: &str) -> Result<()> {
        if kind == NOTE
            && self.document(NOTE.file).get(NOTE.list, id).is_none()
            && let Some((file, list)) = self.legacy_list(id)
            && let Some(note) = self.document(file).get(list, id).and_then(|raw| legacy::as_note(list, raw))
        {
            self.file(file)?.remove(list, id);
            self.file_with_list(NOTE.file, NOTE.list)?.push(NOTE.list, note);
        }
        Ok(())
    }
}

pub(crate) fn fill_defaults(document: &mut Document, file: &str) {
    for (key, default) in kinds::top_level(file) {
        if let (None | Some("null"), Some(default)) = (document.get(ROOT, key), default) {
            set_top_level(document, file, key, (*default).into());
        }
    }
}

fn set_top_level(document: &mut Document, file: &str, key: &str, value: Raw) {
    let from_key = kinds::top_level(file).iter().skip_while(|(name, _)| *name != key);
    let index = from_key.filter_map(|(name, _)| document.position(ROOT, name)).next();
    document.set_at(ROOT, key, index.unwrap_or(usize::MAX), value);
}

/// Sets one field, at its place in the order of `fields`.
pub(crate) fn set_field(record: &mut Object, fields: &[Field], name: &str, value: Raw) {
    record.set(name, value, fields.iter().map(|field| field.name).skip_while(|field| *field != name));
}

/// Sets each of `fields` that is given.
pub(crate) fn set_fields(record: &mut Object, fields: &[Field], given: &Arguments) {
    for field in fields {
        if let Some(value) = given.get(field.name) {
            set_field(record, fields, field.name, json::raw(value));
        }
    }
}

/// A record of the given fields and the defaults of the rest.
pub(crate) fn new_record(fields: &[Field], given: &Arguments) -> Object {
    let mut record = Object::default();
    set_fields(&mut record, fields, given);
    fill_record(&mut record, fields);
    record
}

/// Writes out the defaults that a record lacks, and drops the nulls that forge-mcp would refuse.
fn fill_record(record: &mut Object, fields: &[Field]) {
    for field in fields {
        let filled = match (record.raw(field.name), field.shape) {
            (None | Some("null"), Shape::List { .. }) => Some("[]".into()),
            (None | Some("null"), _) => field.default.map(json::raw),
            (Some(raw), Shape::List { item: Shape::Object(fields), .. }) => {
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

fn find_identical(document: &Document, kind: &'static Kind, raw: &str) -> Option<String> {
    let content = |record: &Record| -> Map<String, Value> {
        record.to_json().into_iter().filter(|(key, _)| !STAMPS.contains(&key.as_str())).collect()
    };
    let new = Record::parse(kind, raw, &mut Vec::new()).ok()?;
    // Parsing every record would cost more than the rest of the write. This stretch is the same however a file
    // escapes its text.
    let plain = new
        .title()
        .split(|c: char| !c.is_ascii_alphanumeric() && !" .,:-_".contains(c))
        .max_by_key(|part| part.len())?;
    let finder = memchr::memmem::Finder::new(plain);
    // The same milestone can be reached twice; only a repeat of the last one is a call sent again.
    let stored = || document.list(kind.list).rev().map(|(_, raw)| raw);
    let last_milestone = || stored().position(|raw| raw.contains("\"milestone\"")).map_or(0, |index| index + 1);
    let reach = if new.text("kind") == "milestone" { last_milestone() } else { usize::MAX };
    let suspects = stored().take(reach).filter(|raw| finder.find(raw.as_bytes()).is_some());
    let mut records = suspects.filter_map(|raw| Record::parse(kind, raw, &mut Vec::new()).ok());
    records.find(|old| old.title() == new.title() && content(old) == content(&new)).map(|old| old.id().to_owned())
}
