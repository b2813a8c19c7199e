//! Telling uncommitted work that vanished (`git stash`, `reset --hard`) from an ordinary change of branch.

use std::collections::{BTreeSet, HashMap};

use crate::Store;
use crate::document::Change;
use crate::error::{Problem, Result};
use crate::journal::{Journal, Kind};
use crate::project::Project;
use crate::session::is_version;
use crate::snapshot::Snapshot;
use crate::{json, text};

/// For each outside change, whether it removed or rolled back a version that no commit holds.
pub(crate) fn find(
    store: &Store,
    journal: &Journal,
    changes: &[Change],
    was_in_file: impl Fn(&str) -> bool,
) -> Result<Vec<bool>> {
    let mut lost = Vec::with_capacity(changes.len());
    for changes in changes.chunk_by(|a, b| a.path == b.path) {
        lost.extend(if was_in_file(&changes[0].path) {
            removed_or_rolled_back(journal, changes)?
        } else {
            vec![false; changes.len()]
        });
    }
    if lost.contains(&true)
        && let Some(previous) = journal.newest()?
    {
        clear_committed(store, previous.time, changes, &mut lost);
    }
    Ok(lost)
}

/// An edit to something new is someone's work, not a loss; only a return to an earlier version counts.
fn removed_or_rolled_back(journal: &Journal, changes: &[Change]) -> Result<Vec<bool>> {
    let is_edit = |change: &Change| change.before.is_some() && change.after.is_some() && !change.is_only_a_move();
    let replaced = if changes.iter().any(is_edit) { journal.replaced_versions(&changes[0].path)? } else { Vec::new() };
    let mut earlier: HashMap<(&str, &str), Vec<&Change>> = HashMap::new();
    for change in &replaced {
        earlier.entry((&change.list, &change.id)).or_default().push(change);
    }
    let rolled_back = |change: &Change| {
        let versions = earlier.get(&(&change.list, &change.id)).into_iter().flatten();
        is_edit(change) && versions.into_iter().any(|version| json::same_if_any(version.before(), change.after()))
    };
    Ok(changes
        .iter()
        .map(|change| !change.is_structural() && (change.after.is_none() || rolled_back(change)))
        .collect())
}

/// Clears the flag of each version that is in a commit which `HEAD` has visited since the journal last looked.
fn clear_committed(store: &Store, since: jiff::Timestamp, changes: &[Change], lost: &mut [bool]) -> Option<()> {
    let git = store.project.repository()?;
    let mut blobs = git.blobs().ok()?;
    for commit in git.commits_visited_since(since) {
        let mut rest = &mut *lost;
        for changes in changes.chunk_by(|a, b| a.path == b.path) {
            let flags = rest.split_off_mut(..changes.len())?;
            if !flags.contains(&true) {
                continue;
            }
            let path = &changes[0].path;
            let Some(bytes) = blobs.read(&format!("{commit}:./{}", Project::display(path))) else { continue };
            let Ok(committed) = store.layout.format_of(path)?.parse(path, &text::decode(bytes).text) else { continue };
            for (change, lost) in changes.iter().zip(flags) {
                *lost = *lost && !is_version(committed.get(&change.list, &change.id), change.before());
            }
        }
    }
    Some(())
}

/// A warning for each offered operation whose records are still missing. The other offers are withdrawn.
pub(crate) fn offers(journal: &Journal, snapshot: &Snapshot) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for number in journal.offers()? {
        let external = journal.operation(number)?.kind == Kind::External;
        let changes = journal.changes(number, external)?;
        let missing: Vec<&Change> = (changes.iter().filter(|change| !change.is_structural()))
            .filter(|change| {
                let present = snapshot.document(&change.path).get(&change.list, &change.id);
                is_version(present, if external { change.after() } else { change.before() })
            })
            .collect();
        if missing.is_empty() {
            if journal.writable {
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
        let message = match external {
            true => format!("{} uncommitted {records} vanished from {places} in an outside change", missing.len()),
            false => format!("a write was interrupted, and {} {records} did not reach {places}", missing.len()),
        };
        problems.push(Problem::new(message).with_hint(format!("`forge restore {number}` brings {them} back")));
    }
    Ok(problems)
}
