//! Why a record is there: its reason, the words behind it, its relations and its history.

use forge_base::Problem;
use forge_base::budget::line;
use forge_memory::decisions::{Archived, Key, Provenance};
use forge_store::{Home, Memo, Memos, Operation, Store};

use super::{DEFAULT_LIMIT, Found, Query, records};
use crate::Memory;

const OPERATIONS_SHOWN: usize = 20;
const OTHERS_SHOWN: usize = 3;

pub struct Why {
    pub found: Found,
    /// Each related record, after the words for how this one relates to it.
    pub relations: Vec<(&'static str, Found)>,
    /// What the user said, oldest first. A clone has none of it.
    pub quotes: Vec<Memo<Provenance>>,
    /// What GZOO Forge had on it.
    pub imported: Vec<Memo<Archived>>,
    /// Oldest first.
    pub operations: Vec<Operation>,
    /// The next best matches of a query.
    pub others: Vec<Found>,
    pub warnings: Vec<Problem>,
}

/// `wanted` is an id, the start of one, or words.
pub fn why(store: &Store, home: &Home, wanted: &str) -> Result<Why, Problem> {
    let memory = Memory::read(store, home)?;
    let search = |query| records(&memory, &query, DEFAULT_LIMIT).map(|(results, _)| results);
    let by_id = |id: &str| records(&memory, &Query { id: Some(id), ..Query::default() }, 1).map(|(results, _)| results);
    let mut results = if wanted.contains('_') { by_id(wanted.trim())? } else { Vec::new() };
    if results.is_empty() {
        results = search(Query { words: Some(wanted), ..Query::default() })?;
        // A tension quotes both its sides, and so would outrank either. Ranking passes over words such as "not".
        let phrase = Some(wanted.trim().to_lowercase()).filter(|words| words.contains(' '));
        let is_quoted = |found: &Found| phrase.as_ref().is_some_and(|words| found.text.to_lowercase().contains(words));
        results.sort_by_key(|found| (found.kind == "tension", !is_quoted(found)));
    }
    let mut results = results.into_iter();
    let id = results.next().map(|found| found.id).ok_or_else(|| {
        Problem::new(format!("no record matches \"{}\"", line(wanted, 120)))
            .with_hint("`forge model` lists the records, and `forge review` the candidates")
    })?;
    let found = by_id(&id)?.into_iter().next().ok_or_else(|| Problem::new(format!("`{id}` is gone")))?;

    let relations =
        relations(&memory, &id).into_iter().filter_map(|(how, id)| Some((how, by_id(id).ok()?.pop()?))).collect();
    let (_, (quotes, imported)) =
        store.read_with(|_, memos| Ok((quotes(memos, Some(&id))?, Archived::read(memos, Some(&id))?)))?;
    // Without a journal there is no history, and the record still has its reason.
    let mut operations = store.log(Some(&id), OPERATIONS_SHOWN).unwrap_or_default();
    operations.reverse();
    // Each worktree that Git brings a version to takes it in again.
    operations.dedup_by(|later, earlier| {
        let versions =
            |operation: &Operation| Vec::from_iter(operation.changes.iter().map(|it| it.after().map(str::to_owned)));
        later.kind == forge_store::Kind::External && versions(later) == versions(earlier)
    });
    Ok(Why {
        found,
        relations,
        quotes,
        imported,
        operations,
        others: results.take(OTHERS_SHOWN).collect(),
        warnings: memory.warnings,
    })
}

/// The user's words behind one record, or behind all of them, oldest first.
pub fn quotes(memos: Memos<'_>, id: Option<&str>) -> forge_store::Result<Vec<Memo<Provenance>>> {
    let mut steps: Vec<Memo<Provenance>> = id.map_or_else(|| memos.newest(usize::MAX), |id| memos.with_key(id))?;
    steps.retain(|memo| !memo.undone && !memo.body.quote.is_empty());
    steps.reverse();
    Ok(steps)
}

/// The id of each related record, after the words for how this one relates to it.
pub fn relations<'a>(memory: &'a Memory, id: &'a str) -> Vec<(&'static str, &'a str)> {
    let model = &memory.model;
    let mut relations = Vec::new();
    let Some(record) = model.get(id) else { return relations };
    for (how, key) in [("Replaces", Key::Supersedes), ("Depends on", Key::DependsOn), ("Between", Key::Between)] {
        relations.extend(record.texts(key).map(|id| (how, id)));
    }
    relations.extend(model.replacement(id).map(|record| ("Replaced by", record.id.as_str())));
    relations.extend(model.dependents(id).iter().map(|id| ("Needed by", id.as_str())));
    relations.extend(model.tensions_of(id).map(|tension| ("Tension", tension.id.as_str())));
    relations
}
