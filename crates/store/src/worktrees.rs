//! Seeing to it that nothing is lost with a worktree.

use std::collections::{BTreeSet, HashMap};

use forge_base::Problem;
use indexmap::IndexMap;

use crate::document::{Change, Document, Version, is_version, redacted_diff};
use crate::error::{Error, Result};
use crate::journal::{Journal, Kind, NewOperation, paths};
use crate::layout::Format;
use crate::project::Project;
use crate::scope::Scope;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::write::{Attempt, Intent, keep_copy};

impl Session<'_> {
    /// Takes in the ignored files that worktrees hold by themselves, and notices those that were removed.
    pub(crate) fn tend_worktrees(&mut self) -> Result<()> {
        let project = &self.store.project;
        let (Some(git), Some(journal)) = (project.repository(), self.writable_journal()) else { return Ok(()) };
        let mut known = journal.worktrees()?;
        let mut has_joined = false;
        let mut notices = Vec::new();
        for linked in git.linked_worktrees() {
            let is_own = linked.name == git.worktree();
            if !linked.is_locked && !linked.top.is_dir() {
                continue;
            }
            let is_examined = known.remove(&linked.name) == Some(true);
            let other = (!is_own && !is_examined && !linked.is_locked).then(|| project.in_worktree(&linked.name));
            let Some(holder) = (if is_own { Some(project.clone()) } else { other.flatten() }) else { continue };
            if holder.ignored.has_strays {
                has_joined |= self.join(journal, &holder, &mut notices)?;
            }
            if !is_examined {
                journal.mark_examined(&linked.name)?;
            }
            // The next one is joined with the files as they are now.
            if has_joined {
                break;
            }
        }
        if has_joined {
            self.settle()?;
            self.tend_worktrees()?;
        } else {
            known
                .keys()
                .try_for_each(|name| journal.retire(name, &self.lost_with(journal, name)?, self.store.now()))?;
        }
        self.snapshot.notices.extend(notices);
        Ok(())
    }

    /// Moves what `holder` has of the ignored files into the shared ones. Returns whether any file went.
    fn join(&self, journal: &Journal, holder: &Project, notices: &mut Vec<Problem>) -> Result<bool> {
        let project = &self.store.project;
        let apart = holder.carrying(true);
        let strays = Snapshot::scan(&apart, self.store.layout);
        let is_stray = |path: &str| {
            Scope::of(path) == Scope::Team
                && !holder.carries(path)
                && !project.carries(path)
                && apart.file(path).canonicalize().ok() != project.file(path).canonicalize().ok()
        };
        let mut paths = Vec::new();
        for (path, _) in strays.files().filter(|(path, _)| is_stray(path)) {
            match strays.fault(path) {
                Some(fault) => {
                    notices.push(Error::Unreadable { path: shown(&apart, path), fault: fault.clone() }.into())
                }
                None if self.snapshot.fault(path).is_none() => paths.push(path),
                None => {}
            }
        }
        if paths.is_empty() {
            return Ok(false);
        }

        // Whatever loses in the join, such as the earlier handoff, stays in the history.
        let mut changes = Vec::new();
        for path in &paths {
            let stored = paths::in_worktree(holder.scope().0, path);
            changes.extend(redacted_diff(&journal.replay(&stored, None)?, &mut strays.document(path).clone(), &stored));
        }
        let time = self.store.now();
        let kind = Kind::External;
        let action = "first seen";
        journal.take_in(
            &NewOperation { time, kind, action, target: None, writes: &[], changes: &changes, memos: &[] },
            &[],
            &[],
        )?;

        let written = self.write(&Intent { kind, action: "worktree's files joined", target: None }, |draft| {
            for path in &paths {
                let ours = self.snapshot.document(path);
                let theirs = strays.document(path);
                match (self.store.layout.format_of(path), self.store.join) {
                    (Some(Format::Json(file)), Some(join)) => join(draft, file.name, theirs, holder)?,
                    _ if ours.is_empty() => *draft.edit(path)? = theirs.clone(),
                    _ if ours.diff(theirs, path).is_empty() => {}
                    _ => {
                        let copy = keep_copy(&apart, path)?.unwrap_or_default();
                        notices.push(Problem::new(format!(
                            "`{}` differed from the main checkout's, and is kept as `{copy}`",
                            shown(&apart, path)
                        )));
                    }
                }
            }
            Ok::<_, Error>(())
        })?;
        if let Attempt::Raced(_) = written {
            return Ok(false);
        }
        for file in paths.iter().map(|path| apart.file(path)) {
            fs_err::remove_file(&file)?;
            let folders = file.ancestors().skip(1).take_while(|folder| *folder != apart.own_directory());
            folders.for_each(|folder| drop(std::fs::remove_dir(folder)));
        }
        Ok(true)
    }

    /// What Forge wrote in a worktree that is gone, and no branch and no file here holds, as changes that take it back.
    fn lost_with(&self, journal: &Journal, name: &str) -> Result<Vec<Change>> {
        let mut first: IndexMap<(String, String, String), Option<Version>> = IndexMap::new();
        for Change { path, list, id, before, .. } in journal.written_in(name)? {
            first.entry((path, list, id)).or_insert(before);
        }
        let stored: BTreeSet<&String> = first.keys().map(|(path, ..)| path).collect();
        let replay = |path: &String| Ok((path.clone(), journal.replay(path, None)?));
        let last: HashMap<String, Document> = stored.into_iter().map(replay).collect::<Result<_>>()?;

        let reversed = first.into_iter().filter_map(|((path, list, id), after)| {
            let index = last[&path].position(&list, &id)?;
            let body = last[&path].get(&list, &id)?.into();
            Some(Change { path, list, id, before: Some(Version { index, body }), after, moved: false })
        });
        let mut lost: Vec<Change> =
            reversed.filter(|change| !change.is_structural() && !change.is_only_a_move()).collect();
        lost.sort_by(|a, b| (&a.path, &a.list).cmp(&(&b.path, &b.list)));
        let is_in =
            |document: &Document, change: &Change| is_version(document.get(&change.list, &change.id), change.before());
        lost.retain(|change| !is_in(self.snapshot.document(paths::split(&change.path).1), change));

        let git = self.store.project.repository().filter(|_| !lost.is_empty());
        let Some((git, mut blobs)) = git.and_then(|git| Some((git, git.blobs().ok()?))) else { return Ok(lost) };
        for commit in git.tips() {
            let stored: BTreeSet<String> = lost.iter().map(|change| change.path.clone()).collect();
            for stored in stored {
                let path = paths::split(&stored).1;
                let bytes = blobs.read(&format!("{commit}:./{}", Project::display(path)));
                let committed = bytes.and_then(|bytes| self.store.layout.format_of(path)?.decode(path, bytes).ok());
                let Some((committed, _)) = committed else { continue };
                lost.retain(|change| change.path != stored || !is_in(&committed, change));
            }
        }
        Ok(lost)
    }
}

fn shown(project: &Project, path: &str) -> String {
    project.file(path).display().to_string()
}
