//! Telling uncommitted work that vanished (`git stash`, `reset --hard`) from an ordinary change of branch.

use std::collections::{BTreeSet, HashMap};

use forge_base::{Problem, json, text};

use crate::Store;
use crate::document::{Change, is_version};
use crate::error::Result;
use crate::journal::{Journal, Kind, paths};
use crate::project::Project;
use crate::snapshot::{Offer, Snapshot};

/// For each outside change, whether it removed or rolled back a version that no commit holds.
pub(crate) fn find(
    store: &Store,
    journal: &Journal,
    changes: &[Change],
    was_in_file: impl Fn(&str) -> bool,
) -> Result<Vec<bool>> {
    let mut fates = Vec::with_capacity(changes.len());
    for changes in changes.chunk_by(|a, b| a.path == b.path) {
        fates.extend(match was_in_file(&changes[0].path) {
            true => by_journal(journal, changes)?,
            false => vec![Fate::Kept; changes.len()],
        });
    }
    if fates.iter().any(|fate| *fate != Fate::Kept)
        && let Some(previous) = journal.newest_here()?
    {
        correct_by_git(store, previous.time, changes, &mut fates);
    }
    Ok(fates.into_iter().map(|fate| fate == Fate::Lost).collect())
}

/// What became of the version that an outside change replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    /// Changed to a version that the journal never saw. That is someone's work, unless an old commit holds it.
    Edited,
    /// Removed, or set back to an earlier version.
    Lost,
}

fn by_journal(journal: &Journal, changes: &[Change]) -> Result<Vec<Fate>> {
    let is_edit = |change: &Change| change.before.is_some() && change.after.is_some() && !change.is_only_a_move();
    let replaced = if changes.iter().any(is_edit) { journal.replaced_versions(&changes[0].path)? } else { Vec::new() };
    let mut earlier: HashMap<(&str, &str), Vec<&Change>> = HashMap::new();
    for change in &replaced {
        earlier.entry((&change.list, &change.id)).or_default().push(change);
    }
    let fate = |change: &Change| {
        let mut versions = earlier.get(&(&change.list, &change.id)).into_iter().flatten();
        match change.after() {
            _ if change.is_structural() => Fate::Kept,
            None => Fate::Lost,
            _ if !is_edit(change) => Fate::Kept,
            after if versions.any(|version| json::same_if_any(version.before(), after)) => Fate::Lost,
            _ => Fate::Edited,
        }
    };
    Ok(changes.iter().map(fate).collect())
}

/// A return to what `HEAD` holds is a loss, even if the journal began later or missed that version. A version that is
/// in a commit which `HEAD` has visited since the journal last looked is not lost.
fn correct_by_git(store: &Store, since: jiff::Timestamp, changes: &[Change], fates: &mut [Fate]) -> Option<()> {
    let git = store.project.repository()?;
    let visits = git.visits_since(since);
    if !visits.head_is_old && !fates.contains(&Fate::Lost) {
        return Some(());
    }
    let mut blobs = git.blobs().ok()?;
    for (age, commit) in visits.commits.iter().enumerate() {
        let is_old_head = age == 0 && visits.head_is_old;
        let mut rest = &mut *fates;
        for changes in changes.chunk_by(|a, b| a.path == b.path) {
            let fates = rest.split_off_mut(..changes.len())?;
            if !(fates.contains(&Fate::Lost) || is_old_head && fates.contains(&Fate::Edited)) {
                continue;
            }
            let path = &changes[0].path;
            let Some(bytes) = blobs.read(&format!("{commit}:./{}", Project::display(path))) else { continue };
            let Ok(committed) = store.layout.format_of(path)?.parse(path, &text::decode_lossy(&bytes)) else {
                continue;
            };
            for (change, fate) in changes.iter().zip(fates) {
                let holds = |version| is_version(committed.get(&change.list, &change.id), version);
                match *fate {
                    Fate::Edited if is_old_head && holds(change.after()) => *fate = Fate::Lost,
                    Fate::Lost if holds(change.before()) => *fate = Fate::Kept,
                    _ => {}
                }
            }
        }
    }
    Some(())
}

/// The offered operations whose records this checkout still lacks. The other offers are withdrawn.
pub(crate) fn offers(project: &Project, journal: &Journal, snapshot: &Snapshot) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    for number in journal.offers()? {
        let operation = journal.heading(number)?;
        let external = operation.kind == Kind::External;
        // What went with a worktree is everyone's loss.
        let is_gone = operation.elsewhere.as_ref().is_some_and(|name| name.contains(paths::GONE));
        let changes = journal.stored_changes(number, external)?.into_iter().filter_map(|change| {
            let path = if is_gone { paths::split(&change.path).1 } else { project.own_path(&change.path)? };
            Some(Change { path: path.to_owned(), ..change })
        });
        let changes: Vec<Change> = changes.collect();
        let missing: Vec<&Change> = (changes.iter().filter(|change| !change.is_structural()))
            .filter(|change| {
                let present = snapshot.document(&change.path).get(&change.list, &change.id);
                is_version(present, if external { change.after() } else { change.before() })
            })
            .collect();
        if missing.is_empty() {
            if journal.writable && (is_gone || operation.elsewhere.is_none()) {
                journal.withdraw_offer(number)?;
            }
            continue;
        }
        let places: BTreeSet<String> = (missing.iter())
            .map(|change| {
                format!("`{}`", Project::display(change.path.split_inclusive('/').next().unwrap_or_default()))
            })
            .collect();
        let places = Vec::from_iter(places).join(", ");
        let (records, them) = if missing.len() == 1 { ("record", "it") } else { ("records", "them") };
        let cause = operation.place().filter(|_| is_gone);
        let cause = cause.map_or("in an outside change".to_owned(), |place| format!("with {place}"));
        let message = match external {
            true => format!("{} uncommitted {records} vanished from {places} {cause}", missing.len()),
            false => format!("a write was interrupted, and {} {records} did not reach {places}", missing.len()),
        };
        let problem = Problem::new(message).with_hint(format!("`forge restore {number}` brings {them} back"));
        offers.push(Offer { operation: number, problem });
    }
    Ok(offers)
}
