//! One subject is given two values that exclude each other, such as optional and mandatory.

use crate::claim::Claim;
use crate::concepts::{Concept, Role};
use crate::grammar::{ALL, ALSO, CONDITION, MAY, ONLY, REQUIREMENT};
use crate::id::id;
use crate::scope::Overlap;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

pub(super) fn opposed(claims: [&Claim; 2], statements: [&Statement; 2]) -> Option<Clash> {
    let by_table = values(claims[0]).find_map(|(new_value, new)| {
        let (_, old) = values(claims[1]).find(|(old_value, old)| {
            old_value.role == new_value.role
                && !statements[0].implies(old_value.id)
                && !statements[1].implies(new_value.id)
                && concern_one_subject(claims, [new, old], matches!(new_value.role, Role::Policy(_)))
        })?;
        Some([new, old])
    });
    let by_prefix = || {
        let mut pairs = claims[0].telling().flat_map(|new| claims[1].telling().map(move |old| [new, old]));
        pairs.find(|&[new, old]| {
            (negates(new, old) || negates(old, new))
                && !statements[0].implies(old.id)
                && !statements[1].implies(new.id)
                && concern_one_subject(claims, [new, old], false)
        })
    };
    let [new, old] = by_table.or_else(by_prefix)?;
    let is_rule = claims.iter().any(|claim| claim.has(REQUIREMENT | ONLY));
    let kind = if is_rule { ClashKind::BrokenConstraint } else { ClashKind::Rival };
    let explanation = match [new, old].map(|term| term.technology.is_some()) {
        [true, false] => format!("{} does not fit \"{}\"", new.label, old.label),
        [false, true] => format!("{} does not fit \"{}\"", old.label, new.label),
        _ => format!("\"{}\" and \"{}\" exclude each other", new.label, old.label),
    };
    Some(Clash { kind, explanation })
}

fn values(claim: &Claim) -> impl Iterator<Item = (&Concept, &Term)> {
    let terms = claim.terms.iter().filter(|term| !term.setting);
    terms.flat_map(|term| term.values.iter().map(move |value| (*value, term)))
}

/// `unsigned` and `signed`; `irreversible` and `reversible`.
fn negates(negative: &Term, positive: &Term) -> bool {
    let prefix = negative.label.strip_suffix(&*positive.label).filter(|_| positive.label.len() > 4);
    matches!(prefix, Some("un" | "ir" | "non"))
}

fn concern_one_subject(claims: [&Claim; 2], values: [&Term; 2], is_policy: bool) -> bool {
    let has = |side: usize, cues| claims[side].has(cues);
    let is_rule = |side: usize| has(side, ALL | ONLY | REQUIREMENT);
    let is_product = values.map(|value| value.technology.is_some() && !value.falls_under("stand-in"));
    // A product is a dependency and has a licence, and one rule can ask several things of it.
    let is_given = |term: &Term| {
        is_product.contains(&true)
            && ([id("dependency"), id("licence")].contains(&term.id) || term.role.value_set().is_some())
    };
    let overlap = Overlap::of(claims, |term| values.iter().all(|value| value.id != term.id) && !is_given(term));
    let is_exclusive = has(0, ONLY) || has(1, ONLY);
    let are_options = has(0, MAY) && has(1, MAY) || has(0, ALSO) || has(1, ALSO);
    let is_made_safe = (0..2)
        .any(|side| claims[side].terms.iter().any(|term| term.role == Role::Safeguard && term.id != values[side].id));
    if overlap.apart || are_options && !is_exclusive || has(0, CONDITION) != has(1, CONDITION) || is_made_safe {
        return false;
    }
    if let Some(product) = is_product.iter().position(|it| *it) {
        let rule = 1 - product;
        let applies = is_rule(rule) || overlap.shared > 0 && overlap.own[product] == 0;
        return !is_product[rule] && overlap.own[rule] == 0 && applies;
    }
    // A rule with no subject, such as `the app must work offline`, is about the whole project.
    let binds = |side: usize| {
        let is_mere_topic = values[1 - side].is_topic && overlap.own[1 - side] > 0;
        overlap.own[side] == 0 && is_rule(side) && !is_mere_topic
    };
    // `The public API` and `the private API` are two things.
    let name_two_things = values.iter().all(|value| value.is_topic && value.head.is_some()) && !is_exclusive;
    let is_exception = |side: usize| overlap.narrows[side] && !is_rule(1 - side);
    // `Sent on Monday` and `due on Friday` are about two events, and `a red dot` on a blue logo is a detail.
    let is_close = is_rule(0) || is_rule(1) || overlap.own[0] + overlap.own[1] < overlap.shared;
    let is_same_subject =
        overlap.is_same_subject() && is_close || is_policy && (overlap.shared > 0 || overlap.own == [0, 0]);
    is_policy && overlap.shared == 0 && (binds(0) || binds(1))
        || is_same_subject && !name_two_things && !is_exception(0) && !is_exception(1)
}
