//! Resolving a Git conflict in a record's file, key by key.

use forge_base::files::Fault;
use forge_base::{Problem, json, text};
use forge_store::merge::sides_of_conflict;
use forge_store::{Document, Error, Project, ROOT, Scope, Store, Written};

use super::record::{Key, Record};
use super::{parse, render};

/// Merges each record whose file holds conflict markers or is unmerged, and marks it as resolved in Git's index.
///
/// The value is their paths. A file that cannot be merged is left as it is, and its warning stays.
pub fn resolve_conflicts(store: &Store) -> Result<Written<Vec<String>>, Error> {
    let project = store.project();
    let snapshot = store.read()?;
    let folder = Project::display(Scope::Team.folder());
    let unmerged = project.repository().map(|git| git.unmerged(&folder)).transpose()?.unwrap_or_default();
    let in_conflict = |path: &&str| {
        path.starts_with(Scope::Team.folder())
            && !Project::is_inherited(path)
            && match snapshot.fault(path) {
                Some(fault) => matches!(fault, Fault::Conflict { .. }),
                None => unmerged.contains(&Project::display(path)),
            }
    };
    let mut merged = Vec::new();
    let mut lost = Vec::new();
    for path in snapshot.files().map(|(path, _)| path).filter(in_conflict) {
        let staged = project.repository().map_or(Ok(None), |git| git.stages(&Project::display(path)))?;
        let is_staged = staged.is_some();
        let marked = || {
            let (base, ours, theirs) = sides_of_conflict(&text::decode_lossy(&project.read_file(path).ok()??));
            Some([base, Some(ours), Some(theirs)])
        };
        let mut sides =
            staged.map(|stages| stages.map(|side| side.map(|bytes| text::decode_lossy(&bytes)))).or_else(marked);
        // A file without markers was mended by hand, or left by a driver that failed. It is newer than our side.
        if let Some([_, ours, _]) = sides.as_mut().filter(|_| snapshot.fault(path).is_none()) {
            *ours = snapshot.text(path);
        }
        merged.extend(
            sides.and_then(|sides| merge_file(path, &sides, &mut lost)).map(|(id, text)| (path, id, text, is_staged)),
        );
    }
    let mut written = store.write(forge_store::Kind::Write, "merge", |draft| {
        for (path, id, text, _) in &merged {
            let mut document = Document::default();
            document.set(ROOT, id, json::raw(text));
            draft.overwrite(path, document);
        }
        Ok::<_, Error>(merged.iter().map(|(path, ..)| (*path).to_owned()).collect())
    })?;
    for (path, ..) in merged.iter().filter(|(.., is_staged)| *is_staged) {
        project.repository().map(|git| git.run(&["add", "--force", "--", &Project::display(path)])).transpose()?;
    }
    written.warnings.extend(lost);
    Ok(written)
}

/// Joins two versions of a record's file, or gives `None` if that would drop an edit of either.
pub fn merge_without_loss(path: &str, base: Option<&str>, ours: &str, theirs: &str) -> Option<String> {
    let mut lost = Vec::new();
    let (_, text) = merge_file(path, &[base, Some(ours), Some(theirs)].map(|side| side.map(str::to_owned)), &mut lost)?;
    let merged = parse::parse(path, &text).ok()??;
    // The merge does not take their type, comments or unknown keys, so those must be unchanged.
    let rest = |side: &str| {
        let mut lines: Vec<String> = render::edit(side, &merged)?.lines().map(str::to_owned).collect();
        // Two branches that each start the goal give it different ids.
        lines.retain(|line| base.is_some() || !line.starts_with("id: "));
        lines.sort();
        Some((parse::parse(path, side).ok()??.kind, lines))
    };
    (lost.is_empty() && rest(theirs)? == rest(base.unwrap_or(ours))?).then_some(text)
}

fn merge_file(
    path: &str,
    [base, ours, theirs]: &[Option<String>; 3],
    lost: &mut Vec<Problem>,
) -> Option<(String, String)> {
    let read = |text: &Option<String>| parse::parse(path, text.as_deref()?).ok()?;
    let (mut record, other) = (read(ours)?, read(theirs)?);
    let base = read(base).unwrap_or_else(|| Record::new(record.kind, ""));
    let mut pick = |name: &str, base: &str, ours: &str, theirs: &str| {
        if ours != base && theirs != base && ours != theirs && !Key::parse(name).is_some_and(Key::is_time) {
            let message = format!(
                "both sides changed `{name}` in `{}`; ours stands, and theirs was \"{theirs}\"",
                Project::display(path)
            );
            lost.push(Problem::new(message));
        }
        ours == base && theirs != base
    };
    if pick("title", &base.statement, &record.statement, &other.statement) {
        record.statement.clone_from(&other.statement);
    }
    if pick("the reason", &base.reason, &record.reason, &other.reason) {
        record.reason.clone_from(&other.reason);
    }
    if pick("commitment", base.commitment.as_str(), record.commitment.as_str(), other.commitment.as_str()) {
        record.commitment = other.commitment;
    }
    if pick("state", base.state.as_str(), record.state.as_str(), other.state.as_str()) {
        record.state = other.state;
    }
    for &key in Key::ALL {
        let [before, own, theirs] =
            [&base, &record, &other].map(|side| side.texts(key).map(str::to_owned).collect::<Vec<_>>());
        let values: Vec<&String> = match key.is_list() {
            true => own
                .iter()
                .chain(&theirs)
                .filter(|item| !before.contains(item) || own.contains(item) && theirs.contains(item))
                .collect(),
            false if pick(key.as_str(), &before.concat(), &own.concat(), &theirs.concat()) => theirs.iter().collect(),
            false => continue,
        };
        record.clear(key);
        record.add(key, values);
    }
    Some((record.id.clone(), render::edit(ours.as_deref()?, &record)?))
}
