//! Changing records in a draft, field by field, so that keys Forge does not know stay as they are.

use forge_base::budget::line;
use forge_base::json::{Object, Raw};
use forge_base::{Problem, time};
use forge_store::{Document, Draft, ROOT, Store, Written};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::shelf::checkout::Checkout;
use crate::shelf::fields::{fill_record, new_record, set_fields};
use crate::shelf::kinds::{self, Kind, NOTE, PLAN_LISTS};
use crate::shelf::read::{Record, short_id};
use crate::shelf::{PHASES, Result, SHAPE, domain, legacy};

/// How many known ids a hint lists.
const LISTED: usize = 12;
/// Keeps an error on one short line, whatever it quotes.
pub(crate) const QUOTED_BYTES: usize = 100;
/// Fields that Forge fills in, and that so play no part in whether two records say the same.
const STAMPS: [&str; 7] = ["id", "source", "createdAt", "updatedAt", "lastReassessedAt", "resolvedAt", "lastUpdated"];

pub(crate) struct Editor<'a, 'b> {
    pub(crate) draft: &'a mut Draft<'b>,
    pub(crate) checkout: Option<&'a Checkout>,
    /// The time of the write, as stored.
    pub(crate) now: String,
}

/// What an action did.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub updated_file: &'static str,
    pub message: String,
    pub entity_id: Option<String>,
    pub phase_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub step_ids: Vec<String>,
}

impl Change {
    pub(crate) fn new(file: &'static str, message: impl Into<String>) -> Self {
        Self { updated_file: domain(file), message: message.into(), ..Self::default() }
    }

    /// `verb` is in the past tense.
    pub(crate) fn of(verb: &str, kind: &Kind, id: &str) -> Self {
        Self { entity_id: Some(id.to_owned()), ..Self::new(kind.file, format!("{verb} the {}.", kind.noun())) }
    }
}

/// Makes one write, which the journal calls `action`.
pub(crate) fn write<T>(
    store: &Store,
    action: &str,
    mut change: impl FnMut(&mut Editor<'_, '_>) -> Result<T>,
) -> Result<Written<T>> {
    let checkout = Checkout::of(store);
    store.write(forge_store::Kind::Write, action, |draft| {
        change(&mut Editor { now: time::format(draft.time()), draft, checkout: checkout.as_ref() })
    })
}

impl Editor<'_, '_> {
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
            Some(single) if single.starts_with('"') && PLAN_LISTS.contains(&list) => {
                let single = single.into();
                document.set(ROOT, list, "[]".into());
                document.push(list, single);
            }
            Some(_) => return Err(wrong_type(file, list, "a list")),
        }
        Ok(document)
    }

    /// Sets a top-level field, at its place in the file's order.
    pub(crate) fn set_top_level(&mut self, file: &str, key: &str, value: Raw) -> Result<()> {
        set_top_level(self.file(file)?, file, key, value);
        Ok(())
    }

    /// Appends a record made of `values`, unless an identical one is there.
    pub(crate) fn add(&mut self, kind: &'static Kind, mut values: Value) -> Result<Change> {
        let given_id = values["id"].as_str().map(str::to_owned);
        let id = given_id.clone().unwrap_or_else(|| format!("{}_{}", kind.id_prefix, uuid::Uuid::new_v4()));
        values["id"] = id.as_str().into();
        for stamp in ["createdAt", "lastUpdated", "lastReassessedAt"] {
            values[stamp] = self.now.as_str().into();
        }
        let raw = new_record(kind.fields, &values).to_raw();
        let document = self.file_with_list(kind.file, kind.list)?;
        if given_id.is_none()
            && let Some(id) = find_identical(document, kind, &raw)
        {
            let message = format!("An identical {} is already stored.", kind.noun());
            return Ok(Change { entity_id: Some(id), ..Change::new(kind.file, message) });
        }
        document.push(kind.list, raw);
        Ok(Change::of("Added", kind, &id))
    }

    /// The one id that `id` abbreviates, as the brief shows it, or else `id` itself. Any other look-up is exact.
    pub(crate) fn whole_id(&self, id: &str) -> String {
        let kinds = kinds::ALL.into_iter().filter(|kind| id.starts_with(kind.id_prefix));
        let ids = kinds.flat_map(|kind| self.document(kind.file).list(kind.list)).map(|(id, _)| id);
        match ids.filter(|whole| short_id(whole) == id).collect::<Vec<_>>().as_slice() {
            [whole] => (*whole).to_owned(),
            _ => id.to_owned(),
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
    pub(crate) fn update(&mut self, kind: &'static Kind, id: &str, mut values: Value) -> Result<Change> {
        values["id"] = Value::Null;
        for stamp in ["updatedAt", "lastUpdated", "lastReassessedAt"] {
            values[stamp] = self.now.as_str().into();
        }
        self.edit(kind, id, |record| {
            set_fields(record, kind.fields, &values);
            Ok(Change::of("Updated", kind, id))
        })
    }

    pub(crate) fn remove(&mut self, kind: &'static Kind, id: &str) -> Result<Change> {
        self.adopt_legacy(kind, id)?;
        self.file(kind.file)?.remove(kind.list, id).ok_or_else(|| self.unknown(kind, id))?;
        Ok(Change::of("Removed", kind, id))
    }

    fn unknown(&self, kind: &'static Kind, id: &str) -> Problem {
        // Ids that people chose are few and worth listing; generated ones are for search.
        let listed = [PHASES, SHAPE].contains(&kind.file);
        let known = self.document(kind.file).list(kind.list).filter(|_| listed).map(|(id, _)| id.to_owned());
        unknown("the project", kind.name, id, &known.collect::<Vec<_>>())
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

pub(crate) fn unknown(owner: &str, noun: &str, id: &str, known: &[String]) -> Problem {
    let listed: Vec<String> = known.iter().take(LISTED).map(|id| format!("`{}`", line(id, QUOTED_BYTES))).collect();
    let hint = match (known, noun) {
        ([], "phase" | "step") => format!("forge_update's add_{noun} makes one"),
        ([], _) => "forge_recall finds a record and its id".to_owned(),
        _ => format!("it has {}{}", listed.join(", "), if known.len() > LISTED { " and more" } else { "" }),
    };
    Problem::new(format!("{owner} has no {noun} `{}`", line(id, QUOTED_BYTES))).with_hint(hint)
}

pub(crate) fn wrong_type(file: &str, key: &str, expected: &str) -> Problem {
    Problem::new(format!("`{key}` in `.forge/{file}` is not {expected}"))
        .with_hint("mend the file; Forge will not write over that value")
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
