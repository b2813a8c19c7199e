//! A rejection that gives only its ground: `Django is more than we need`, `Tried Sentry, not worth the money`.
//!
//! The technology must be the subject, and the ground must be against all of it: `Redis Cluster is too heavy` and
//! `Redis is not optional` ban nothing.

use super::items::*;
use super::{Ban, Clause, DENIAL, EMPTY, Name, setting, tail, words};

const FILLER: Cues = EMPTY | LINK | UPKEEP;

/// Unless the record `is_deliberate`, a criticism may be a passing complaint, and needs a refusal after it.
pub(super) fn bans(clauses: &[Clause], is_deliberate: bool) -> Vec<Ban> {
    (0..clauses.len()).find_map(|at| about(clauses, at, is_deliberate)).unwrap_or_default()
}

/// The bans on the subject of the clause `at`.
fn about(clauses: &[Clause], at: usize, is_deliberate: bool) -> Option<Vec<Ban>> {
    let clause = &clauses[at];
    let start = clause.items.iter().position(Item::is_names)?;
    let [Item::Names(names), predicate @ ..] = &clause.items[start..] else { return None };
    let is_negated = match clause.items[..start].iter().filter(|item| !item.has(EMPTY)).collect::<Vec<_>>()[..] {
        [] => false,
        [only] if only.has(NEITHER) => true,
        _ => return None,
    };
    // The clause that names the subject may leave the criticism to the next.
    let is_bare = !is_negated && clause.is_only(WEIGHING | SUBJECT | NEUTRAL);
    let last = at + usize::from(is_bare);
    let fault = fault(if is_bare { &clauses.get(last)?.items } else { predicate }, is_negated);
    let is_refused = clauses.get(last + 1).is_some_and(Clause::is_verdict);
    let is_told = !is_negated && predicate.first().is_some_and(|item| item.has(LINK));
    let mut scope = match fault {
        Some(scope) if is_deliberate || is_refused => scope,
        None if is_deliberate && is_refused && is_told && !is_bare => purpose(predicate),
        _ => return None,
    };

    // A store has many uses, so whatever else is said may be the one that it failed at.
    let has_many_uses = names.iter().any(|(name, _)| is_store(name));
    for (number, other) in clauses.iter().enumerate() {
        let is_own = (at..=last + usize::from(is_refused)).contains(&number);
        // In `Webpack is slow, so no more loaders`, something else is rejected.
        let takes_over =
            other.has(DENIAL | NEGATION | LEAVE) || other.opener & CONTRAST != 0 || other.goes_on_with_it();
        let is_named_again = other.names().any(|name| names.iter().any(|own| own.0 == *name));
        if other.has(PROVISO) || other.opener & PROVISO != 0 || !is_own && (takes_over || is_named_again) {
            return None;
        } else if !is_own {
            scope.extend(if number < at || has_many_uses { setting(&other.items) } else { purpose(&other.items) });
        }
    }
    Some(names.iter().map(|(name, _)| Ban::new(name, &scope)).collect())
}

/// The scope of a predicate that finds fault with its subject.
fn fault(predicate: &[Item], is_negated: bool) -> Option<Vec<String>> {
    let is_telling = |item: &&Item| !item.has(FILLER) || item.has(MERIT);
    let items: Vec<Item> = predicate.iter().filter(is_telling).cloned().collect();
    let rest = match &items[..] {
        [merit, rest @ ..] if is_negated => merit.has(MERIT).then_some(rest)?,
        [not, merit, rest @ ..] if not.has(NEGATION) && merit.has(MERIT) => rest,
        [fault, rest @ ..] if fault.has(FAULT | VERDICT) => rest,
        [too, Item::Word(_), rest @ ..] if too.has(TOO) => rest,
        [Item::Word(_), too, Item::Word(_), rest @ ..] if too.has(EXCESS) => rest,
        [too, rest @ ..] if too.has(EXCESS) => rest,
        _ => return None,
    };
    match rest {
        [than, Item::Names(_), rest @ ..] if than.has(THAN) => tail(rest),
        rest => tail(rest),
    }
}

fn purpose(items: &[Item]) -> Vec<String> {
    words(&items[items.iter().position(|item| item.has(SCOPE)).unwrap_or(items.len())..])
}

fn is_store(name: &Name) -> bool {
    matches!(name, Name::Technology(it) if it.kinds().any(|kind| matches!(kind.name(), "database" | "cache")))
}
