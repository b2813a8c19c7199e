//! Drafting and approving: the only things that write the specification.

use std::collections::HashSet;

use forge_base::Problem;
use forge_store::{Draft, Store};

use super::{Prose, Section, Spec, Subject, outline};
use crate::decisions::Model;
use crate::decisions::error::{Error, Result};
use crate::decisions::memos::new_id;

#[derive(Debug)]
pub struct Drafted {
    pub spec: Spec,
    /// The ids of the sections that were written or approved.
    pub changed: Vec<String>,
    /// The titles of those that no record is left for.
    pub removed: Vec<String>,
    pub operation: Option<u64>,
    pub warnings: Vec<Problem>,
}

impl Spec {
    /// What a first draft would say, with no id.
    pub fn preview(model: &Model, project: &str) -> Self {
        let mut spec = Self::new(String::new(), project);
        spec.revise(model, &outline::subjects(model, |_| true), &HashSet::new(), &[]);
        spec
    }

    /// What drafting would write: whatever is missing or outdated, and the sections named in `again`.
    pub fn due(spec: Option<&Self>, model: &Model, again: &[String]) -> Result<Vec<Subject>> {
        match spec {
            Some(spec) => spec.plan(model, again).map(|(subjects, _)| subjects),
            None if again.is_empty() => Ok(outline::subjects(model, |_| true)),
            None => Err(Error::NoSpec),
        }
    }

    /// The subjects to write, and the ids of the sections that give way.
    fn plan(&self, model: &Model, again: &[String]) -> Result<(Vec<Subject>, HashSet<String>)> {
        let mut stale = HashSet::new();
        for wanted in again {
            let section = &self.sections[self.position(wanted)?];
            if section.sources.is_empty() && !section.is_imported {
                return Err(Error::HandWritten(section.id.clone()));
            }
            stale.insert(section.id.clone());
        }
        let gives_way =
            |section: &&Section| section.is_imported && !section.is_approved || !section.changed(model).is_empty();
        stale.extend(self.sections.iter().filter(gives_way).map(|section| section.id.clone()));
        loop {
            let kept = || self.sections.iter().filter(|section| !stale.contains(&section.id));
            let cited: HashSet<String> = kept().flat_map(Section::record_ids).collect();
            let subjects = outline::subjects(model, |record| !cited.contains(&record.id));
            // A section that is to take in a record is written anew, with all of its own.
            let takes_in =
                |section: &&Section| !section.sources.is_empty() && subjects.iter().any(|due| due.id == section.id);
            let Some(growing) = kept().find(takes_in) else { return Ok((subjects, stale)) };
            stale.insert(growing.id.clone());
        }
    }

    /// Returns the titles of the stale sections that nothing replaced.
    fn revise(&mut self, model: &Model, due: &[Subject], stale: &HashSet<String>, prose: &[Prose]) -> Vec<String> {
        let order: Vec<String> = outline::subjects(model, |_| true).into_iter().map(|subject| subject.id).collect();
        for subject in due {
            let written = prose.iter().find_map(|prose| prose.body_for(subject));
            let body = written.map_or_else(|| subject.plain_body(model), str::to_owned);
            let new = Section { sources: subject.sources(), ..Section::new(&subject.id, &subject.title, &body) };
            match self.sections.iter_mut().find(|old| old.id == subject.id) {
                // Text that was written by hand under the same heading stays, above the records.
                Some(old) if old.sources.is_empty() => {
                    let body = format!("{}\n\n{}", old.body, new.body).trim_start().to_owned();
                    *old = Section { body, version: old.version + 1, ..new };
                }
                Some(old) => *old = Section { title: old.title.clone(), version: old.version.saturating_add(1), ..new },
                None => {
                    let later = || order.iter().skip_while(|id| **id != subject.id);
                    let at = self.sections.iter().position(|old| later().any(|id| *id == old.id));
                    let at = if order.first() == Some(&subject.id) { Some(0) } else { at };
                    self.sections.insert(at.unwrap_or(self.sections.len()), new);
                }
            }
        }
        let is_gone = |old: &mut Section| stale.contains(&old.id) && due.iter().all(|subject| subject.id != old.id);
        self.sections.extract_if(.., is_gone).map(|old| old.title).collect()
    }
}

/// Writes the sections that are due, in the words of `prose` where it still fits. All others stay as they are.
pub fn draft_spec(store: &Store, project: &str, again: &[String], prose: &[Prose]) -> Result<Drafted> {
    change(store, "draft spec", |draft, model| {
        let mut spec = Spec::read(draft.snapshot()).unwrap_or_else(|| Spec::new(new_id("art"), project));
        let (due, stale) = spec.plan(model, again)?;
        if due.is_empty() && spec.sections.is_empty() {
            return Err(Error::NothingToSpecify);
        }
        let removed = spec.revise(model, &due, &stale, prose);
        Ok((spec, due.into_iter().map(|subject| subject.id).collect(), removed))
    })
}

/// An outdated section is refused unless `as_is`, which says that its text fits the records of today.
pub fn approve_sections(store: &Store, wanted: &[String], as_is: bool) -> Result<Drafted> {
    change(store, "approve section", |draft, model| {
        let mut spec = Spec::read(draft.snapshot()).ok_or(Error::NoSpec)?;
        let progress = spec.progress(model);
        let mut approved = Vec::new();
        for wanted in wanted {
            let at = spec.position(wanted)?;
            let section = &mut spec.sections[at];
            let drift = &progress.drifts[at];
            if drift.is_outdated() {
                if !as_is {
                    return Err(Error::Outdated(section.id.clone()));
                }
                let ids: HashSet<String> = section.record_ids().chain(drift.missing.iter().cloned()).collect();
                let subjects = outline::subjects(model, |record| ids.contains(&record.id));
                section.sources = subjects.iter().flat_map(Subject::sources).collect();
            } else if section.is_approved {
                continue;
            }
            section.is_approved = true;
            approved.push(section.id.clone());
        }
        Ok((spec, approved, Vec::new()))
    })
}

fn change(
    store: &Store,
    action: &str,
    change: impl Fn(&Draft<'_>, &Model) -> Result<(Spec, Vec<String>, Vec<String>)>,
) -> Result<Drafted> {
    let written = store.write(forge_store::Kind::Write, action, |draft| -> Result<_> {
        // Refuses a file that cannot be read, before its last good state passes for it.
        draft.edit(super::SPEC_PATH)?;
        let (spec, changed, removed) = change(draft, &Model::read(draft.snapshot(), draft.project()).into_shared())?;
        if !changed.is_empty() || !removed.is_empty() {
            spec.put(draft)?;
        }
        Ok((spec, changed, removed))
    })?;
    let (spec, changed, removed) = written.value;
    Ok(Drafted { spec, changed, removed, operation: written.operation, warnings: written.warnings })
}
