//! The shelf as readers see it: defaults filled in, legacy records shown as notes, bad records skipped and named.

use std::ops::Deref;

use forge_base::budget::line;
use forge_base::{Problem, json, parallel, time};
use forge_store::{Document, Project, ROOT, Snapshot, id_of};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::shelf::kinds::{self, Kind, NOTE, OUTLINE_FIELDS, PLAN_FIELDS, PLAN_LISTS, SESSION_FIELDS, SHAPE_KINDS};
use crate::shelf::stored::Stored;
use crate::shelf::{FILES, MEMORY, PLAN, SHAPE, legacy};

const WORTH_A_THREAD: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Record {
    pub kind: &'static Kind,
    stored: Stored,
}

impl Deref for Record {
    type Target = Stored;

    fn deref(&self) -> &Stored {
        &self.stored
    }
}

impl Record {
    pub(crate) fn parse(kind: &'static Kind, raw: &str, faults: &mut Vec<String>) -> Result<Self, String> {
        Stored::parse(kind.fields, raw, faults).map(|stored| Self { kind, stored })
    }

    pub fn id(&self) -> &str {
        self.text("id")
    }

    pub fn title(&self) -> &str {
        self.text(self.kind.title)
    }

    /// The texts that say more than the title.
    pub fn details(&self) -> impl Iterator<Item = &str> {
        let texts = self.kind.details.iter().flat_map(|name| self.texts(name).chain([self.text(name)]));
        texts.filter(|text| !text.is_empty())
    }

    /// Its status or state; empty for a kind that has none.
    pub fn status(&self) -> &str {
        self.first_of(&["status", "state", "newStatus"])
    }

    pub fn is_live(&self) -> bool {
        !self.kind.closed.contains(&self.status())
    }

    /// When it last changed.
    pub fn time(&self) -> Option<Timestamp> {
        time::parse(self.first_of(&["updatedAt", "lastUpdated", "createdAt"]))
    }

    fn first_of(&self, names: &[&str]) -> &str {
        names.iter().map(|name| self.text(name)).find(|text| !text.is_empty()).unwrap_or_default()
    }
}

/// A generated id up to the first group of its UUID. Any other id stays whole.
pub fn short_id(id: &str) -> &str {
    match id.split_once('_') {
        Some((prefix, rest)) if rest.len() == 36 && uuid::Uuid::try_parse(rest).is_ok() => &id[..prefix.len() + 9],
        _ => id,
    }
}

#[derive(Debug)]
pub struct Shelf {
    /// One list for each of [`kinds::ALL`].
    records: Vec<Vec<Record>>,
    /// The handoff.
    pub session: Stored,
    /// The plan's four lists of plain values.
    pub plan: Stored,
    /// What `shape.json` says of the project as a whole.
    pub outline: Stored,
    pub warnings: Vec<Problem>,
}

impl Shelf {
    pub fn read(snapshot: &Snapshot) -> Self {
        Self::from_documents(|file| snapshot.document(file))
    }

    fn from_documents<'a>(document: impl Fn(&str) -> &'a Document) -> Self {
        let mut reader = Reader { warnings: Vec::new() };
        let records = kinds::ALL.map(|kind| {
            let mut records = Vec::new();
            if kind == NOTE {
                for (file, list) in legacy::LISTS {
                    records.extend(reader.list(document(file), file, list, NOTE, |raw| legacy::as_note(list, raw)));
                }
            }
            records.extend(reader.list(document(kind.file), kind.file, kind.list, kind, |_| None));
            records
        });
        let session = document(MEMORY).get(ROOT, "session").filter(|raw| *raw != "null").unwrap_or("{}");
        Self {
            records: records.into(),
            session: reader.object(MEMORY, "`session`", |faults| {
                let session = Stored::parse(SESSION_FIELDS, session, faults).map_err(|fault| faults.push(fault));
                session.unwrap_or_else(|()| Stored::blank(SESSION_FIELDS))
            }),
            plan: reader.object(PLAN, "the file", |faults| Stored::top_level(PLAN_FIELDS, document(PLAN), faults)),
            outline: reader
                .object(SHAPE, "the file", |faults| Stored::top_level(OUTLINE_FIELDS, document(SHAPE), faults)),
            warnings: reader.warnings,
        }
    }

    /// The records of a kind, in stored order.
    pub fn records(&self, kind: &Kind) -> &[Record] {
        kinds::ALL.iter().position(|known| *known == kind).map_or(&[], |index| &self.records[index])
    }

    pub fn all(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().flatten()
    }

    /// The live records of some kinds, the last changed first.
    pub fn live(&self, kinds: &[&Kind]) -> Vec<&Record> {
        let mut live: Vec<&Record> =
            kinds.iter().flat_map(|kind| self.records(kind)).filter(|record| record.is_live()).collect();
        live.sort_by_cached_key(|record| record.time());
        live.reverse();
        live
    }

    /// forge-mcp's summary of the shape.
    pub fn shape_meta(&self, exists: bool) -> Value {
        let counts: Map<String, Value> =
            SHAPE_KINDS.iter().map(|kind| (kind.list.to_owned(), self.records(kind).len().into())).collect();
        let text = |name| self.outline.text(name);
        let mut meta = json!({"exists": exists, "projectType": text("project_type"), "summary": text("summary")});
        if !text("updated_at").is_empty() {
            meta["updatedAt"] = text("updated_at").into();
        }
        meta["confidence"] = text("confidence").into();
        meta["counts"] = counts.into();
        meta
    }

    /// The whole of `memory.json`, `plan.json` or `phases.json`, with defaults filled in and unknown keys kept.
    pub fn whole_file(&self, snapshot: &Snapshot, file: &str) -> Value {
        let mut whole = Map::new();
        for (key, _) in kinds::top_level(file) {
            let value = match kinds::ALL.into_iter().find(|kind| kind.file == file && kind.list == *key) {
                Some(kind) => self.records(kind).iter().map(|record| Value::from(record.to_whole_json())).collect(),
                None if *key == "session" => self.session.to_whole_json().into(),
                None if PLAN_LISTS.contains(key) => self.plan.items(key).into(),
                None => 1.into(),
            };
            whole.insert((*key).to_owned(), value);
        }
        let document = snapshot.document(file);
        for (key, _) in document.list(ROOT).filter(|(key, _)| !legacy::LISTS.contains(&(file, key))) {
            if !whole.contains_key(key) {
                whole
                    .extend(document.field(key).and_then(|raw| json::parse(&raw)).map(|value| (key.to_owned(), value)));
            }
        }
        whole.into()
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        if self.records.iter().any(|records| records.len() >= WORTH_A_THREAD) {
            parallel::drop_aside(std::mem::take(&mut self.records));
        }
    }
}

/// How many things are wrong with the records of one file.
pub fn damage(file: &str, document: &Document) -> usize {
    let nothing = Document::default();
    match FILES.iter().any(|known| known.name == file) {
        true => Shelf::from_documents(|name| if name == file { document } else { &nothing }).warnings.len(),
        false => 0,
    }
}

/// The readable records of one kind, for a caller that needs no others.
pub fn records_of(snapshot: &Snapshot, kind: &'static Kind) -> Vec<Record> {
    Reader { warnings: Vec::new() }.list(snapshot.document(kind.file), kind.file, kind.list, kind, |_| None)
}

struct Reader {
    warnings: Vec<Problem>,
}

impl Reader {
    fn list(
        &mut self,
        document: &Document,
        file: &str,
        list: &str,
        kind: &'static Kind,
        convert: impl Fn(&str) -> Option<json::Raw> + Sync,
    ) -> Vec<Record> {
        if document.get(ROOT, list).is_some_and(|raw| raw != "[]" && raw != "null") {
            self.warn(file, format!("`{list}` is skipped: it must be a list"));
        }
        let stored = Vec::from_iter(document.list(list));
        let parsed = parallel::map(&stored, WORTH_A_THREAD, |(_, raw)| {
            let mut faults = Vec::new();
            (Record::parse(kind, convert(raw).as_deref().unwrap_or(raw), &mut faults), faults)
        });
        let mut records = Vec::with_capacity(stored.len());
        for (index, (&(key, raw), (record, faults))) in stored.iter().zip(parsed).enumerate() {
            if ![key, ""].contains(&id_of(key)) {
                self.warn(file, format!("`{list}[{index}]` repeats the id `{}`", line(id_of(key), 80)));
            }
            if record.is_err() || !faults.is_empty() {
                let id = json::Object::parse(raw).and_then(|object| object.get::<String>("id"));
                let name = format!(
                    "`{list}[{index}]`{}",
                    id.map(|id| format!(" (id `{}`)", line(&id, 80))).unwrap_or_default()
                );
                match &record {
                    Ok(_) => self.warn(file, format!("{name} is shown in part: {}", faults[0])),
                    Err(fault) => self.warn(file, format!("{name} is skipped: {fault}")),
                }
            }
            records.extend(record);
        }
        records
    }

    fn object(&mut self, file: &str, name: &str, read: impl FnOnce(&mut Vec<String>) -> Stored) -> Stored {
        let mut faults = Vec::new();
        let stored = read(&mut faults);
        faults.into_iter().for_each(|fault| self.warn(file, format!("{name} is shown in part: {fault}")));
        stored
    }

    fn warn(&mut self, file: &str, what: String) {
        let message = format!("in `{}`, {what}", Project::display(file));
        self.warnings.push(Problem::new(message).with_hint("it stays in the file until you mend it"));
    }
}
