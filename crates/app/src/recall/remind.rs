//! The records that a prompt brings back.

use std::collections::HashSet;

use forge_base::budget::{clip, line};
use forge_memory::decisions::documents::Documents;
use forge_memory::decisions::{Key, Kind, MAX_TURN_BYTES, Model, Record, Reminder, noun};
use forge_memory::shelf::{Global, short_id};
use forge_store::{Fingerprint, Project, Store};

use super::catalogue::{Catalogue, Sources};
use super::meaning;
use crate::recall::entries::Searchable;
use crate::recall::rank::Ranking;
use crate::{Context, Memory};

const MOST: usize = 3;
const MOST_IN_PLACE: usize = 2;
const CONSIDERED: usize = 100;
const TEXT_BYTES: usize = 220;
/// Of the shelf. The brief has the rest, and a prompt is no reason to repeat them.
const NOTED: &[&str] = &["decision", "architecture", "abandoned", "issue", "note"];

/// Whether it is of a kind that comes up unasked.
pub(crate) fn is_brought_up(entry: &Searchable<'_>) -> bool {
    match entry.decided {
        Some(record) => !matches!(record.kind, Kind::Goal | Kind::Tension),
        None => NOTED.contains(&entry.kind) && entry.note_kind != Some("milestone"),
    }
}

/// What the store has for a prompt.
pub(crate) struct Reminders {
    /// Best first.
    own: Vec<Reminder>,
    /// The statements of the records that match the prompt, each of which stands for an ADR or a rule in the same words.
    statements: HashSet<String>,
    /// The ids of the ADRs and rules that a record replaces.
    replaced: Vec<String>,
}

impl Reminders {
    pub(crate) fn of(store: &Store, memory: &Memory, prompt: &str) -> Self {
        let (prompt, replaced) = (clip(prompt, MAX_TURN_BYTES), memory.model.replaced_elsewhere());
        Ranking::of_best(memory, &prompt, CONSIDERED, |ranking| Self::among(store, ranking, &prompt, replaced))
    }

    /// From the index alone, if it was made from these `files`.
    pub(crate) fn in_index(context: &Context, store: &Store, files: Fingerprint, prompt: &str) -> Option<Self> {
        if meaning::is_installed(context.models().as_deref()) {
            return None;
        }
        let (project, prompt) = (store.project(), clip(prompt, MAX_TURN_BYTES));
        let sources = Sources::new(files, &Global::read(&context.home), 0);
        let shortlist = store
            .read_cache(|cache| Catalogue::Stored(project, cache, sources).shortlist(&prompt, false, CONSIDERED))?;
        Some(Self::among(store, &Ranking::of_shortlist(&shortlist), &prompt, shortlist.facts.replaced.clone()))
    }

    fn among(store: &Store, ranking: &Ranking<'_>, prompt: &str, replaced: Vec<String>) -> Self {
        let project = store.project();
        let wanted = ranking.reminders(prompt).into_iter().map(|at| &ranking.entries[at]);
        let wanted: Vec<&Searchable<'_>> = wanted.filter(|entry| is_brought_up(entry)).take(MOST).collect();
        // Only an annotation's document has its reason, and tells whether it still holds.
        let annotations: Vec<Record> =
            wanted.iter().filter_map(|entry| entry.document.and(entry.decided).cloned()).collect();
        let model = match annotations.is_empty() {
            true => Model::default(),
            false => Model::of_records(project, annotations.into_iter()).with_documents(Documents::read(store)),
        };
        let stands =
            |record: &Record| model.is_live(record) && model.origin(record).is_none_or(|it| !replaced.contains(&it.id));
        let own = wanted.into_iter().filter_map(|entry| match model.get(&entry.id) {
            Some(annotation) => stands(annotation).then(|| remind(project, &Searchable::of_model(annotation, &model))),
            None => Some(remind(project, entry)),
        });
        let matching = ranking.hits.iter().filter_map(|(at, _)| ranking.entries[*at].decided);
        let statements =
            matching.filter(|record| record.stored_state().is_live()).map(|record| record.statement().to_owned());
        Self { own: own.collect(), statements: statements.collect(), replaced }
    }

    /// After its own come those of `in_place` for which none of its records stands.
    pub(crate) fn joined(self, in_place: Vec<(Record, Reminder)>) -> Vec<Reminder> {
        let is_new = |(record, _): &(Record, Reminder)| {
            !self.replaced.contains(&record.id) && !self.statements.contains(record.statement())
        };
        let in_place = in_place.into_iter().filter(is_new).map(|(_, reminder)| reminder);
        self.own.into_iter().chain(in_place).take(MOST).collect()
    }
}

fn remind(project: &Project, entry: &Searchable<'_>) -> Reminder {
    Reminder { id: entry.id.clone(), line: describe(project, entry) }
}

/// The same among the ADRs and rule files, which needs no lock, and so can run beside the store's work.
pub(crate) fn reminders_in_place(store: &Store, prompt: &str) -> Vec<(Record, Reminder)> {
    let project = store.project();
    let cache = project.existing_cache();
    let digest = Documents::current_digest(store, cache.as_ref());
    if digest == 0 {
        return Vec::new();
    }
    let (prompt, sources) = (clip(prompt, MAX_TURN_BYTES), Sources::of_documents(digest));
    let stored =
        cache.and_then(|cache| Catalogue::Stored(project, &cache, sources).shortlist(&prompt, false, CONSIDERED));
    let shortlist = stored.or_else(|| {
        Catalogue::OfDocuments(project, &Model::default().with_documents(Documents::read(store)))
            .shortlist(&prompt, false, CONSIDERED)
    });
    let Some(ranking) = shortlist.as_ref().map(Ranking::of_shortlist) else { return Vec::new() };
    let mut seen = HashSet::new();
    let wanted =
        ranking.reminders(&prompt).into_iter().map(|at| &ranking.entries[at]).filter(|entry| seen.insert(entry.title));
    let with_record = |entry: &Searchable<'_>| Some((entry.decided?.clone(), remind(project, entry)));
    wanted.take(MOST_IN_PLACE).filter_map(with_record).collect()
}

pub(crate) fn describe(project: &Project, entry: &Searchable<'_>) -> String {
    let label = match entry.decided.zip(entry.level) {
        Some((record, level)) => noun(record.kind, level),
        None => format!("{}, noted by the agent", entry.kind),
    };
    let text = [entry.title].into_iter().chain(entry.details.first().copied()).collect::<Vec<_>>().join(" — ");
    // An annotation is only as old as its cues.
    let time = entry.time().filter(|_| entry.decided.is_none_or(|record| record.text(Key::Annotates).is_none()));
    let day = time.map(|time| time.strftime("; from %Y-%m-%d").to_string()).unwrap_or_default();
    let gone = entry.stale(project).map(|gone| format!("; {gone}")).unwrap_or_default();
    let source = entry.document.map(|source| format!(", {}", line(source, 120))).unwrap_or_default();
    format!("[{label}] {}{gone}{day} ({}{source})", line(&text, TEXT_BYTES), line(short_id(&entry.id), 60))
}
