//! The records that a prompt brings back.

use forge_base::budget::{clip, line};
use forge_memory::decisions::Kind;
use forge_memory::decisions::{MAX_TURN_BYTES, Model, Reminder, noun};
use forge_memory::shelf::short_id;
use forge_store::Project;

use crate::Memory;
use crate::recall::entries::{self, Searchable};
use crate::recall::rank::Ranking;

const MOST: usize = 3;
const TEXT_BYTES: usize = 220;
/// Of the shelf. The brief has the rest, and a prompt is no reason to repeat them.
const NOTED: &[&str] = &["decision", "architecture", "abandoned", "issue", "note"];

/// The records that bear on a prompt, best first.
pub(crate) fn reminders(memory: &Memory, prompt: &str) -> Vec<Reminder> {
    let entries = entries::all(memory);
    let prompt = clip(prompt, MAX_TURN_BYTES);
    let ranking = Ranking::with_meaning(memory, &entries, &prompt, 0);
    let is_wanted = |entry: &&Searchable<'_>| match entry.decided {
        Some(record) => !matches!(record.kind, Kind::Goal | Kind::Tension),
        None => NOTED.contains(&entry.kind) && entry.note_kind() != Some("milestone"),
    };
    let wanted = ranking.reminders().map(|at| &entries[at]).filter(is_wanted);
    wanted
        .take(MOST)
        .map(|entry| Reminder { id: entry.id.clone(), line: describe(&memory.project, entry, &memory.model) })
        .collect()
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
