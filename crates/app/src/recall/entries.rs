//! Everything that can be recalled, in one form.

use std::sync::LazyLock;

use forge_base::budget::line;
use forge_base::files::mix_bytes;
use forge_memory::decisions::{self, Commitment, Key, Kind, Model, is_missing};
use forge_memory::shelf::kinds::{NOTE_KINDS, PHASE};
use forge_memory::shelf::{MEMORY, PLAN, PLAN_LISTS, Record, SHAPE};
use forge_store::Project;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Memory;

/// The kinds that a result can have. A filter also takes a note's own kind, such as `concern`.
pub static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let on_shelf =
        forge_memory::shelf::kinds::ALL.iter().map(|kind| kind.name).filter(|name| !Kind::WORDS.contains(name));
    let others = ["step", "plan", "handoff", "global", super::pages::KIND, super::code::KIND];
    Kind::WORDS.iter().copied().chain(on_shelf).chain(others).collect()
});

pub(crate) fn is_kind(word: &str) -> bool {
    KINDS.contains(&word) || NOTE_KINDS.contains(&word)
}

/// The index keeps all of it but the shelf's record.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Searchable<'a> {
    pub(crate) id: String,
    pub(crate) kind: &'a str,
    pub(crate) title: &'a str,
    pub(crate) details: Vec<&'a str>,
    pub(crate) files: Vec<&'a str>,
    pub(crate) status: &'a str,
    pub(crate) closed: bool,
    /// Its file's path in the store; empty for the user's global file.
    file: &'a str,
    #[serde(skip)]
    pub(crate) record: Option<&'a Record>,
    #[serde(skip)]
    pub(crate) decided: Option<&'a decisions::Record>,
    /// The ADR or rule file that has its words.
    pub(crate) document: Option<&'a str>,
    /// A note's own kind.
    pub(crate) note_kind: Option<&'a str>,
    /// For a record of the shelf, its time in milliseconds.
    noted_at: Option<i64>,
    pub(crate) level: Option<Commitment>,
    pub(crate) superseded_by: Option<&'a str>,
    has_lost_its_words: bool,
}

/// An entry that is put together only if it is wanted.
pub(crate) enum Listed<'a> {
    Record(&'a decisions::Record),
    OnShelf(&'a Record),
    Other(Box<Searchable<'a>>),
}

impl<'a> Listed<'a> {
    pub(crate) fn entry(&self, model: &'a Model) -> Searchable<'a> {
        match self {
            Self::Record(record) => Searchable::of_model(record, model),
            Self::OnShelf(record) => Searchable::of_shelf(record, model),
            Self::Other(entry) => (**entry).clone(),
        }
    }
}

impl<'a> Searchable<'a> {
    fn of_shelf(record: &'a Record, model: &'a Model) -> Self {
        let superseded_by = model.replacement(record.id()).map(|new| new.id.as_str());
        Self {
            id: record.id().to_owned(),
            kind: record.kind.name,
            title: record.title(),
            details: record.details().collect(),
            files: record.texts("relatedFiles").collect(),
            status: superseded_by.map_or(record.status(), |_| "superseded"),
            closed: !record.is_live() || superseded_by.is_some(),
            superseded_by,
            file: record.kind.file,
            record: Some(record),
            note_kind: Some(record.text("kind")).filter(|kind| !kind.is_empty()),
            noted_at: record.time().map(Timestamp::as_millisecond),
            ..Self::default()
        }
    }

    pub(crate) fn of_model(record: &'a decisions::Record, model: &'a Model) -> Self {
        let lists = [
            Key::RevivalCondition,
            Key::OpenQuestions,
            Key::SuccessCriteria,
            Key::InScope,
            Key::OutOfScope,
            Key::Resolution,
        ];
        let mut details: Vec<&str> = [record.reason(), model.origin(record).map_or("", |origin| origin.reason())]
            .into_iter()
            .chain(lists.into_iter().flat_map(|key| record.texts(key)))
            .collect();
        details.extend(model.sides(record).into_iter().flatten().map(|side| side.statement()));
        details.retain(|text| !text.is_empty());
        let state = model.state(record);
        Self {
            id: record.id.clone(),
            kind: record.kind.as_str(),
            title: Some(record.statement()).filter(|statement| !statement.is_empty()).unwrap_or("Scope"),
            details,
            files: record.texts(Key::RelatedFiles).collect(),
            status: if state.is_live() && record.kind != Kind::Tension {
                model.level(record).as_str()
            } else {
                state.as_str()
            },
            closed: !state.is_live(),
            file: &record.path,
            decided: Some(record),
            document: model.source(record),
            level: Some(model.level(record)),
            superseded_by: model.replacement(&record.id).map(|new| new.id.as_str()),
            has_lost_its_words: model.has_lost_its_words(record),
            ..Self::default()
        }
    }

    fn step(phase: &Record, step: &'a Value) -> Self {
        let text = |key: &str| step[key].as_str().unwrap_or_default();
        Self {
            id: format!("{}/{}", phase.id(), text("id")),
            kind: "step",
            title: text("title"),
            details: step["notes"].as_str().into_iter().collect(),
            files: step["relatedFiles"].as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
            status: text("status"),
            file: PHASE.file,
            ..Self::default()
        }
    }

    fn plain(id: String, kind: &'static str, file: &'static str, title: &'a str) -> Self {
        Self { id, kind, file, title, ..Self::default() }
    }

    pub(crate) fn text(&self) -> String {
        [self.title].iter().chain(&self.details).copied().collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn source(&self, project: &Project) -> String {
        match self.document {
            Some(source) => source.to_owned(),
            None if self.file.is_empty() => "~/.forge/global.json".to_owned(),
            None => project.location(self.file),
        }
    }

    pub(crate) fn time(&self) -> Option<Timestamp> {
        self.decided.map_or_else(
            || Timestamp::from_millisecond(self.noted_at?).ok(),
            |record| forge_base::time::parse(record.changed()),
        )
    }

    /// The related files that are no longer there.
    pub(crate) fn missing_files(&self, project: &Project) -> Vec<&'a str> {
        // A step's files may be yet to be written.
        let is_checked = !matches!(self.kind, "step" | "phase") && self.document.is_none();
        self.files.iter().copied().filter(|file| is_checked && is_missing(project.root(), file)).collect()
    }

    /// What it speaks of that is gone, as a clause.
    pub(crate) fn stale(&self, project: &Project) -> Option<String> {
        match self.decided {
            Some(_) if self.closed => None,
            Some(record) => record.gone(project.root(), self.has_lost_its_words),
            None => Some(format!("`{}` is gone", line(self.missing_files(project).first()?, 80))),
        }
    }

    /// The files that the code index found for it. Their names are no part of its words, and may go stale unremarked.
    pub(crate) fn code(&self) -> impl Iterator<Item = &'a str> {
        self.decided.into_iter().flat_map(|record| record.texts(Key::RelatedCode))
    }

    pub(crate) fn keywords(&self) -> impl Iterator<Item = &'a str> {
        let named = |record: &'a decisions::Record| {
            [Key::Topic, Key::Choice, Key::Alternatives, Key::Cues].into_iter().flat_map(|key| record.texts(key))
        };
        self.record
            .into_iter()
            .flat_map(|record| record.texts("keywords"))
            .chain(self.decided.into_iter().flat_map(named))
    }
}

pub(crate) fn all(memory: &Memory) -> Vec<Searchable<'_>> {
    listed(memory).iter().map(|(_, listed)| listed.entry(&memory.model)).collect()
}

/// Each entry, after a digest that changes whenever it does.
pub(crate) fn listed(memory: &Memory) -> Vec<(i64, Listed<'_>)> {
    let shelf = &memory.shelf;
    let mut entries = Vec::new();
    for phase in shelf.records(PHASE) {
        entries.extend(phase.items("steps").iter().map(|step| Searchable::step(phase, step)));
    }
    for list in PLAN_LISTS {
        let values = shelf.plan.texts(list).zip(1..);
        entries
            .extend(values.map(|(value, number)| Searchable::plain(format!("{list}/{number}"), "plan", PLAN, value)));
    }
    for (list, values) in [("constraints", &memory.global.constraints), ("preferences", &memory.global.preferences)] {
        entries.extend(
            values
                .iter()
                .zip(1..)
                .map(|(value, number)| Searchable::plain(format!("{list}/{number}"), "global", "", value)),
        );
    }
    for key in ["summary", "nextStep"] {
        entries.push(Searchable::plain(format!("handoff/{key}"), "handoff", MEMORY, shelf.session.text(key)));
    }
    entries.push(Searchable::plain("shape/summary".to_owned(), "plan", SHAPE, shelf.outline.text("summary")));
    let others = entries.into_iter().map(|entry| Listed::Other(Box::new(entry)));
    let with_digest = |listed| with_digest(listed, &memory.model);
    let on_shelf = shelf.all().map(Listed::OnShelf).filter_map(with_digest);
    on_shelf.chain(of_model(&memory.model)).chain(others.filter_map(with_digest)).collect()
}

pub(crate) fn of_model(model: &Model) -> impl Iterator<Item = (i64, Listed<'_>)> {
    let own = model.digests().filter(|(record, _)| !record.is_noted());
    own.map(|(record, digest)| (digest.cast_signed(), Listed::Record(record)))
}

/// `None` for an entry with no title.
fn with_digest<'a>(listed: Listed<'a>, model: &'a Model) -> Option<(i64, Listed<'a>)> {
    let entry = Some(listed.entry(model)).filter(|entry| !entry.title.trim().is_empty())?;
    let bytes = postcard::to_stdvec(&(&entry, Vec::from_iter(entry.keywords()))).unwrap_or_default();
    Some((mix_bytes(0, &bytes).cast_signed(), listed))
}
