//! One subject is given numbers that cannot both hold.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ALL, CONDITION, MAY};
use crate::id::{Id, id};
use crate::quantity::{Bound, Quantity, Unit};
use crate::scope::Overlap;
use crate::term::Term;
use crate::{Clash, ClashKind};

pub(super) fn incompatible(later: &Claim, earlier: &Claim) -> Option<Clash> {
    let pairs = || {
        later
            .quantities
            .iter()
            .flat_map(|new| earlier.quantities.iter().map(move |old| [new, old]))
            .filter(|[new, old]| count_alike([later, earlier], [new, old]))
    };
    // A number that both give shows that the others are further details.
    if pairs().any(|[new, old]| new.equals(old)) && pairs().count() > 1 {
        return None;
    }
    let [new, old] = pairs().find(|quantities| disagree([later, earlier], *quantities))?;
    let explanation = format!("{} does not fit {}", describe(new, later), describe(old, earlier));
    Some(Clash { kind: ClashKind::Number, explanation })
}

/// With what a bare number counts, or is the version of.
fn describe(quantity: &Quantity, claim: &Claim) -> String {
    let label = |id| claim.terms.iter().find(|term| Some(term.id) == id).map(|term| &term.label);
    let name = if let Unit::Version(of) = quantity.unit { label(Some(of)) } else { None };
    let (bound, number) = (quantity.bound_in_words(), &quantity.label);
    match (name, label(quantity.noun).filter(|_| quantity.per.is_none())) {
        (Some(name), _) => format!("{bound}{name} {}", number.trim_start_matches(|c: char| !c.is_ascii_digit())),
        (_, Some(noun)) => format!("{bound}{number} {noun}"),
        _ => format!("{bound}{number}"),
    }
}

fn count_alike(claims: [&Claim; 2], quantities: [&Quantity; 2]) -> bool {
    let is_named_by_other = |side: usize| {
        let other = claims[1 - side];
        // `The page size is 20` leaves out what it counts.
        let is_left_out = quantities[1 - side].noun.is_none() && (other.names("size") || other.names("length"));
        let is_named = |noun: &Term| {
            let counts_people =
                noun.id == id("user") && other.names("person") || noun.falls_under("person") && other.names("user");
            counts_people || other.terms.iter().any(|term| term.is_related(noun))
        };
        is_left_out || claims[side].terms.iter().filter(|term| Some(term.id) == quantities[side].noun).all(is_named)
    };
    quantities[0].is_comparable(quantities[1]) && is_named_by_other(0) && is_named_by_other(1)
}

fn disagree(claims: [&Claim; 2], quantities: [&Quantity; 2]) -> bool {
    let [new, old] = quantities;
    let is_money = new.is_money();
    let lone_noun =
        new.noun.xor(old.noun).filter(|noun| !claims.iter().all(|claim| claim.terms.iter().any(|it| it.id == *noun)));
    let is_unit = |term: &Term| {
        (is_money || new.unit == Unit::Other("percent")) && term.falls_under("price")
            || new.unit == Unit::Duration && term.id == id("delete")
            || Some(term.id) == lone_noun
    };
    let things =
        Overlap::of(claims, |term| term.role != Role::Measure && !is_unit(term) && !term.falls_under("production"));
    // A narrower subject may have a tighter limit of its own, but no looser one.
    let loosens = (0..2).any(|side| {
        let (looser, tighter) = (quantities[side], quantities[1 - side]);
        let is_allowance = looser.bound == Bound::Ceiling && claims[1 - side].has(MAY) && tighter.is_below(looser);
        (looser.loosens(tighter) || is_allowance && new.unit == Unit::Count) && things.own[1 - side] == 0
    });
    if let Unit::Version(_) = new.unit {
        // Several versions can be supported at once.
        let is_list = new.bound == old.bound && claims.iter().any(|claim| claim.has(MAY));
        return !things.apart && (new.excludes(old) && !is_list || loosens);
    }
    let is_rule = |side: usize| quantities[side].bound != Bound::Exact || claims[side].has(ALL);
    // `Admin sessions last an hour` is an exception to a plain value, but would break a limit.
    let is_exception = |side: usize| {
        let is_narrower = things.narrows[side] || claims[side].has(CONDITION) && !claims[1 - side].has(CONDITION);
        is_narrower && !is_rule(1 - side)
    };
    let excludes = new.excludes(old) && !is_exception(0) && !is_exception(1);
    (excludes || loosens) && measure_one_thing(claims, quantities, &things)
        || is_money && new.excludes(old) && (0..2).any(|side| is_spent_from(claims[side], claims[1 - side]))
}

fn measure_one_thing(claims: [&Claim; 2], quantities: [&Quantity; 2], things: &Overlap) -> bool {
    let measures = [0, 1].map(|side| measures(claims[side], quantities[side], claims[1 - side]));
    let has_stray_measure = |side: usize| {
        let is_stray = |measure: &Id| !measures[1 - side].contains(measure) && *measure != id("lifetime");
        !measures[1 - side].is_empty() && measures[side].iter().any(is_stray)
    };
    if things.apart || has_stray_measure(0) || has_stray_measure(1) {
        return false;
    }
    let is_close = things.is_same_subject() && things.own[0] + things.own[1] <= 2 * things.shared;
    if measures[0].iter().any(|measure| measures[1].contains(measure)) {
        // `No discount above 20%` is about every discount, where `at most 30 days` is not about every lifetime.
        let is_general_limit = |side: usize| {
            let is_common = ["lifetime", "price", "interval"].iter().any(|name| measures[side].contains(&id(name)));
            let is_about_data = claims.iter().all(|claim| claim.names("data") || claim.names("personal data"));
            things.own[side] == 0 && quantities[side].bound != Bound::Exact && (!is_common || is_about_data)
        };
        return things.is_same_subject() || things.own == [0, 0] || is_general_limit(0) || is_general_limit(1);
    }
    match measures.iter().position(Vec::is_empty) {
        // `Three nodes form a quorum` counts a part of `the cluster has five nodes`.
        _ if measures[0].is_empty() && measures[1].is_empty() => {
            let are_plain_counts = quantities.iter().all(|it| it.unit == Unit::Count && it.bound == Bound::Exact);
            is_close && (!are_plain_counts || things.own == [0, 0] || quantities.iter().any(|it| it.noun.is_none()))
        }
        // `Backups finish within an hour` does not say how long they are kept.
        Some(bare) if measures[1 - bare].contains(&id("lifetime")) => {
            is_close && things.own[bare] == 0 && quantities[bare].bound == Bound::Exact && !has_action(claims[bare])
        }
        Some(bare) => is_close && things.own[bare] == 0,
        None => false,
    }
}

/// What the quantity tells of the claim's subject, whether named or plain from the unit and the verb.
fn measures(claim: &Claim, quantity: &Quantity, other: &Claim) -> Vec<Id> {
    let mut named: Vec<Id> = claim.terms.iter().filter(|term| term.role == Role::Measure).map(|term| term.id).collect();
    let is_kept = quantity.qualifies && other.names("lifetime")
        || ["store", "delete", "cache"].iter().any(|verb| claim.names(verb));
    if quantity.is_money() && named.is_empty() {
        named.push(id("price"));
    } else if quantity.unit == Unit::Duration && named.is_empty() && is_kept {
        named.push(id("lifetime"));
    } else if quantity.per.is_some() && named.is_empty() && quantity.noun == Some(id("request")) {
        named.push(id("rate limit"));
    }
    named
}

fn has_action(claim: &Claim) -> bool {
    claim.terms.iter().any(|term| term.role == Role::Action) || claim.names("finish") || claim.names("start")
}

/// Whether `rule` is a budget for everything, and `expense` something that the project pays for.
fn is_spent_from(rule: &Claim, expense: &Claim) -> bool {
    let is_running_cost =
        |term: &Term| ["hosting", "server", "infrastructure", "SaaS", "database"].iter().any(|it| term.falls_under(it));
    let is_total = (rule.names("budget") || rule.terms.iter().any(is_running_cost))
        && rule.telling().all(|term| term.falls_under("price") || is_running_cost(term))
        && rule.quantities.iter().all(|it| it.bound.is_upper());
    let is_sold = ["customer", "user"].iter().any(|buyer| expense.names(buyer));
    is_total && !is_sold && (expense.terms.iter().any(is_running_cost) || expense.options().count() > 0)
}
