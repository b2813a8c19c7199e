//! A branch in review: the rules of the branch that it is for, and what it does to them.

use forge_base::Problem;
use forge_code::guard::{Allowance, Citation, Fork, Rule, Target};
use forge_memory::decisions::{Model, State};
use forge_store::Store;
use serde::Serialize;

use super::rules::Rules;
use crate::Memory;

/// A record whose rules the change weakens.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loosened {
    #[serde(flatten)]
    pub record: Citation,
    /// `retires`, `supersedes`, `removes`, `loosens` or `overrides`.
    pub change: &'static str,
    /// The record that does it, if one does.
    pub by: Option<String>,
    /// What it no longer rules out.
    pub ruled_out: Vec<String>,
}

impl Loosened {
    pub fn sentence(&self) -> String {
        let Citation { record_id, kind, statement, .. } = &self.record;
        let by = self.by.as_ref().map(|id| format!(" with {id}")).unwrap_or_default();
        format!(
            "this {} the {kind} \"{statement}\" ({record_id}){by}, which ruled out {}",
            self.change,
            self.ruled_out.join("; ")
        )
    }
}

/// Adds the base's rules to the branch's. Only ending a record openly, by retiring or superseding it, lifts them.
pub(super) fn join_base(
    store: &Store,
    memory: &Memory,
    fork: &Fork,
    rules: &mut Vec<Rule>,
) -> Result<Vec<Loosened>, Problem> {
    let project = store.project();
    let at = |commit: &str| Ok::<_, Problem>(Model::read(&store.read_commit(commit)?, project));
    let base = at(&fork.tip)?;
    let start = at(&fork.point)?;
    let branch = Model::read(&memory.snapshot, project).into_shared();
    let [of_base, of_start, of_branch] = [&base, &start, &branch].map(|model| Rules::of(model, project).all);

    let is_ended = |model: &Model, id: &str| model.get(id).is_some_and(|record| !model.is_live(record));
    let mut loosened = Vec::new();
    for before in of_start.chunk_by(|a, b| a.record == b.record) {
        let id = &before[0].record.record_id;
        if of_base.iter().any(|rule| rule.record.record_id == *id) {
            loosened.extend(compare(before, &of_branch, &branch));
        }
    }
    // Where the branch left a record alone, a merge will take the base's version.
    let is_the_bases = |id: &str| {
        start.get(id).is_some()
            && start.get(id) == branch.get(id)
            && (base.get(id) != start.get(id) || is_ended(&base, id))
    };
    rules.retain(|rule| !is_the_bases(&rule.record.record_id));
    let mut standing: Vec<Rule> =
        of_base.into_iter().filter(|rule| !is_ended(&branch, &rule.record.record_id)).collect();
    standing.retain(|rule| {
        rules
            .iter()
            .all(|own| own.record.record_id != rule.record.record_id || own.target != rule.target || !own.implies(rule))
    });
    rules.append(&mut standing);
    for rule in rules {
        if let Target::Technology { allowances, .. } = &mut rule.target {
            allowances.retain(|allowance| allowance.disputed_by.is_none());
        }
    }
    Ok(loosened)
}

/// `before` are the rules of one record.
fn compare(before: &[Rule], now: &[Rule], model: &Model) -> Option<Loosened> {
    let citation = &before.first()?.record;
    let now: Vec<&Rule> = now.iter().filter(|rule| rule.record.record_id == citation.record_id).collect();
    let mut lost: Vec<&Rule> = before.iter().filter(|old| !now.iter().any(|new| new.implies(old))).collect();
    let mut by = model.replacement(&citation.record_id).map(|record| record.id.clone());
    let was_allowed = |allowance: &&Allowance| before.iter().flat_map(allowances).any(|old| old == *allowance);
    let change = match model.get(&citation.record_id).map(|record| model.state(record)) {
        None => "removes",
        Some(State::Superseded) => "supersedes",
        Some(state) if !state.is_live() => "retires",
        Some(_) => {
            match now.iter().find_map(|rule| Some((*rule, allowances(rule).iter().find(|it| !was_allowed(it))?))) {
                Some((rule, allowance)) => {
                    by.clone_from(&allowance.disputed_by);
                    lost.push(rule);
                    "overrides"
                }
                None if lost.is_empty() => return None,
                None => "loosens",
            }
        }
    };
    Some(Loosened {
        record: citation.clone(),
        change,
        by,
        ruled_out: lost.iter().map(|rule| rule.describe()).collect(),
    })
}

fn allowances(rule: &Rule) -> &[Allowance] {
    if let Target::Technology { allowances, .. } = &rule.target { allowances } else { &[] }
}
