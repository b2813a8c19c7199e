//! A rejection that gives only its ground: `Django is more than we need`, `Tried Sentry, not worth the money`.
//!
//! The technology must be the subject, and the ground must be against all of it: `Redis Cluster is too heavy` and
//! `Redis is not optional` rule out nothing.

use forge_language::technology::Technology;

use crate::sentence::clauses::Clause;
use crate::sentence::grammar::*;
use crate::sentence::pieces::{Piece, all, any};
use crate::sentence::scope::{is_end_or_scope, words};

/// If the clause `at` finds fault with `names`: the scope of that, and whether a refusal follows.
pub(super) fn of<'a>(
    before: &[Piece<'a>],
    names: &[Piece<'a>],
    after: &[Piece<'a>],
    clauses: &[Clause<'a>],
    at: usize,
) -> Option<(Vec<Piece<'a>>, bool)> {
    if !all(before, LINK | WEIGHING | NEITHER) {
        return None;
    }
    // The clause that names the subject may leave the criticism to the next.
    let last = if after.is_empty() { at + 1 } else { at };
    let predicate = if after.is_empty() { &clauses.get(last)?.pieces } else { after };
    let is_refused = clauses.get(last + 1).is_some_and(Clause::is_refusal);
    let rest = after_fault(predicate, any(before, NEITHER));
    // Whatever is said of it before `never again` is a fault.
    let is_told = after.first().is_some_and(|verb| verb.has(AUXILIARY)) && !any(after, NEGATION);
    let mut scope = match rest {
        Some(rest) => purpose(rest),
        None if is_refused && is_told => purpose(after),
        None => return None,
    };

    // A store has many uses, so whatever else is said may be the one that it failed at.
    let mut kinds = names.iter().filter_map(Piece::technology).flat_map(Technology::kinds);
    let has_many_uses = kinds.any(|kind| matches!(kind.name(), "database" | "cache"));
    let own = at..=last + usize::from(is_refused);
    for (number, other) in clauses.iter().enumerate().filter(|(number, _)| !own.contains(number)) {
        // In `Webpack is slow, so no more loaders`, something else is rejected.
        if other.has(DENIAL | MAY) || other.opener & CONTRAST != 0 || other.goes_on_with_it() {
            return None;
        }
        let chosen: Vec<_> = other.terms().filter(|term| term.technology().is_some()).map(|term| term.id).collect();
        scope.extend(if number < at || has_many_uses { words(&other.pieces, &chosen) } else { purpose(&other.pieces) });
    }
    Some((scope, is_refused && rest.is_some()))
}

/// What follows the fault that a predicate finds with its subject, unless that says more than a scope.
fn after_fault<'c, 'a>(predicate: &'c [Piece<'a>], is_negated: bool) -> Option<&'c [Piece<'a>]> {
    let skip = |pieces: &'c [Piece<'a>], cues: Cues| &pieces[pieces.iter().take_while(|it| it.has(cues)).count()..];
    let without_lead = |pieces: &'c [Piece<'a>]| {
        let is_lead = |piece: &&Piece<'_>| piece.has(LINK | UPKEEP) && !piece.has(MERIT | FAULT | DENIAL | TOO);
        &pieces[pieces.iter().take_while(is_lead).count()..]
    };
    let after_merit = |pieces: &'c [Piece<'a>]| pieces.first()?.has(MERIT).then(|| skip(pieces, MERIT));
    let rest = match without_lead(predicate) {
        merit if is_negated => after_merit(merit)?,
        fault @ [first, ..] if first.has(FAULT | VERDICT) => skip(fault, FAULT | VERDICT),
        [not, rest @ ..] if not.has(NEGATION) => after_merit(without_lead(rest))?,
        // `Adds too much weight`.
        [_, excess, rest @ ..] | [excess, rest @ ..] if excess.has(EXCESS) => {
            rest.split_first().filter(|(noun, _)| noun.term().is_some()).map_or(rest, |(_, rest)| rest)
        }
        [too, quality, rest @ ..] if too.has(TOO) && quality.term().is_some() && !quality.has(PRAISE) => rest,
        _ => return None,
    };
    let rest = match skip(rest, THAN) {
        [rival, after @ ..] if rival.is_name() && rest[0].has(THAN) => after,
        _ => skip(rest, UPKEEP),
    };
    // `Too risky to upgrade` is said of the upgrade.
    let is_of_action = rest.first().is_some_and(|next| next.has(THAN));
    (is_end_or_scope(rest) && !is_of_action).then_some(rest)
}

fn purpose<'a>(pieces: &[Piece<'a>]) -> Vec<Piece<'a>> {
    words(&pieces[pieces.iter().position(|piece| piece.has(SCOPE)).unwrap_or(pieces.len())..], &[])
}
