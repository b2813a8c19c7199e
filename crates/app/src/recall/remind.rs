//! The records that a prompt brings back.

use forge_base::budget::{clip, line};
use forge_memory::decisions::{Model, Reminder, noun};
use forge_memory::shelf::{Global, Shelf, short_id};
use forge_store::{Home, Project, Snapshot};

use crate::Searched;
use crate::recall::entries::{self, Searchable};
use crate::recall::meaning::Meaning;
use crate::recall::rank::Ranking;

const MOST: usize = 3;
const TEXT_BYTES: usize = 220;
/// The brief has the rest, and a prompt is no reason to repeat them.
const KINDS: &[&str] =
    &["decision", "constraint", "rejection", "exploration", "architecture", "abandoned", "issue", "note"];

/// The records that bear on a prompt, best first.
pub(crate) fn reminders(
    project: &Project,
    home: &Home,
    snapshot: &Snapshot,
    model: &Model,
    prompt: &str,
) -> Vec<Reminder> {
    let prompt = clip(prompt, forge_memory::decisions::MAX_TURN_BYTES);
    let (shelf, global) = (Shelf::read(snapshot), Global::read(home));
    let memory = Searched { project, snapshot, shelf: &shelf, model, global: &global, is_shared: false };
    let entries = entries::all(memory);
    let models = home.forge.as_deref().map(forge_models::embedder::models_directory);
    let meaning = models.and_then(|models| Meaning::of_query(&models, &prompt));
    let ranking = Ranking::new(memory, &entries, &prompt, meaning.map(|it| it.similarities(project, &entries, 0)));
    let is_wanted = |entry: &&Searchable<'_>| KINDS.contains(&entry.kind) && entry.note_kind() != Some("milestone");
    let wanted = ranking.reminders().map(|at| &entries[at]).filter(is_wanted);
    wanted.take(MOST).map(|entry| Reminder { id: entry.id.clone(), line: describe(project, entry, model) }).collect()
}

fn describe(project: &Project, entry: &Searchable<'_>, model: &Model) -> String {
    let label = match entry.decided {
        Some(record) => noun(record.kind, model.level(record)),
        None => format!("{}, noted by the agent", entry.kind),
    };
    let text = [entry.title].into_iter().chain(entry.details.first().copied()).collect::<Vec<_>>().join(" — ");
    let day = entry.time().map(|time| time.strftime("; from %Y-%m-%d").to_string()).unwrap_or_default();
    let gone = match entry.missing_files(project).first() {
        Some(file) => format!("; `{}` is gone", line(file, 60)),
        None => String::new(),
    };
    format!("[{label}] {}{gone}{day} ({})", line(&text, TEXT_BYTES), line(short_id(&entry.id), 60))
}
