//! The records that a prompt brings back.

use std::collections::HashSet;

use forge_base::budget::{clip, line};
use forge_memory::decisions::Key;
use forge_memory::decisions::Kind;
use forge_memory::decisions::Record;
use forge_memory::decisions::documents::Documents;
use forge_memory::decisions::{MAX_TURN_BYTES, Model, Reminder, noun};
use forge_memory::shelf::short_id;
use forge_store::Project;

use crate::Memory;
use crate::recall::entries::{self, Searchable};
use crate::recall::rank::Ranking;

const MOST: usize = 3;
const MOST_IN_PLACE: usize = 2;
const TEXT_BYTES: usize = 220;
/// Of the shelf. The brief has the rest, and a prompt is no reason to repeat them.
const NOTED: &[&str] = &["decision", "architecture", "abandoned", "issue", "note"];

/// Whether it is of a kind that comes up unasked.
pub(crate) fn is_brought_up(entry: &Searchable<'_>) -> bool {
    match entry.decided {
        Some(record) => !matches!(record.kind, Kind::Goal | Kind::Tension),
        None => NOTED.contains(&entry.kind) && entry.note_kind() != Some("milestone"),
    }
}

/// The records of the store that bear on a prompt, best first, and the model that they are from.
pub(crate) fn reminders(mut memory: Memory, prompt: &str) -> (Vec<Reminder>, Model) {
    let entries = entries::all(&memory);
    let prompt = clip(prompt, MAX_TURN_BYTES);
    let ranking = Ranking::with_meaning(&memory, &entries, &prompt, 0);
    let wanted = ranking.reminders(&prompt).into_iter().map(|at| &entries[at]).filter(|entry| is_brought_up(entry));
    let own = wanted.map(|entry| (entry.document.is_some(), remind(&memory.project, entry, &memory.model)));
    let own: Vec<(bool, Reminder)> = own.take(MOST).collect();
    // Only an annotation's document has its reason, and tells whether it still holds.
    if own.iter().any(|(is_annotation, _)| *is_annotation) {
        memory.model = memory.model.with_documents(Documents::read(&memory.project));
    }
    let model = &memory.model;
    let with_origin = |(is_annotation, reminder): (bool, Reminder)| match model.get(&reminder.id) {
        Some(record) if is_annotation => {
            model.is_live(record).then(|| remind(&memory.project, &Searchable::of_model(record, model), model))
        }
        _ => Some(reminder),
    };
    (own.into_iter().filter_map(with_origin).collect(), memory.model)
}

/// After a model's `own` reminders come those of `in_place` for which none of its records stands.
pub(crate) fn joined((own, model): (Vec<Reminder>, Model), in_place: Vec<(Record, Reminder)>) -> Vec<Reminder> {
    let is_new = |(record, _): &(Record, Reminder)| {
        let stands_for_it = |own: &Record| own.statement() == record.statement() && own.stored_state().is_live();
        model.replacement(&record.id).is_none() && !model.all().any(stands_for_it)
    };
    let in_place = in_place.into_iter().filter(is_new).map(|(_, reminder)| reminder);
    own.into_iter().chain(in_place).take(MOST).collect()
}

fn remind(project: &Project, entry: &Searchable<'_>, model: &Model) -> Reminder {
    Reminder { id: entry.id.clone(), line: describe(project, entry, model) }
}

/// The same among the ADRs and rule files, which needs nothing of the store, and so can run beside its work.
pub(crate) fn reminders_in_place(project: &Project, prompt: &str) -> Vec<(Record, Reminder)> {
    let model = Model::default().with_documents(Documents::read(project));
    let entries: Vec<Searchable<'_>> = model.in_place().map(|record| Searchable::of_model(record, &model)).collect();
    if entries.is_empty() {
        return Vec::new();
    }
    let prompt = clip(prompt, MAX_TURN_BYTES);
    let ranking =
        Ranking::in_corpus(project, "documents", &model.documents_digest().to_string(), &entries, &prompt, false);
    let mut seen = HashSet::new();
    let wanted = ranking.reminders(&prompt).into_iter().map(|at| &entries[at]).filter(|entry| seen.insert(entry.title));
    let with_record = |entry: &Searchable<'_>| Some((entry.decided?.clone(), remind(project, entry, &model)));
    wanted.take(MOST_IN_PLACE).filter_map(with_record).collect()
}

pub(crate) fn describe(project: &Project, entry: &Searchable<'_>, model: &Model) -> String {
    let label = match entry.decided {
        Some(record) => noun(record.kind, model.level(record)),
        None => format!("{}, noted by the agent", entry.kind),
    };
    let text = [entry.title].into_iter().chain(entry.details.first().copied()).collect::<Vec<_>>().join(" — ");
    // An annotation is only as old as its cues.
    let time = entry.time().filter(|_| entry.decided.is_none_or(|record| record.text(Key::Annotates).is_none()));
    let day = time.map(|time| time.strftime("; from %Y-%m-%d").to_string()).unwrap_or_default();
    let gone = entry.stale(project, model).map(|gone| format!("; {gone}")).unwrap_or_default();
    let source = entry.document.map(|source| format!(", {}", line(source, 120))).unwrap_or_default();
    format!("[{label}] {}{gone}{day} ({}{source})", line(&text, TEXT_BYTES), line(short_id(&entry.id), 60))
}
