//! Completes the quantities of a clause from the words around them: their bounds, what they count, and their rates.

use crate::grammar::*;
use crate::pieces::Piece;
use crate::quantity::{Bound, Quantity, Unit};
use crate::term::Term;

pub(crate) fn quantities(pieces: &[Piece]) -> Vec<Quantity> {
    let mut found: Vec<Quantity> = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let Piece::Quantity(quantity) = piece else { continue };
        let phrase = || pieces[at + 1..].iter().map_while(Piece::term);
        let counted =
            phrase().take(3).filter(|term| term.known && term.is_telling()).last().or(phrase().take(2).last());
        // In `100 requests an hour`, the hour is no length of time.
        let is_period = quantity.unit == Unit::Duration
            && quantity.label.starts_with('a')
            && found.last().is_some_and(|last| last.noun.is_some() && pieces[at - 1].term().is_some());
        found.push(Quantity {
            unit: if is_period { Unit::Period } else { quantity.unit },
            bound: bound(pieces, at, quantity),
            noun: counted.filter(|_| quantity.unit == Unit::Count).map(|term| term.id),
            qualifies: counted.is_some_and(Term::is_telling),
            ..quantity.clone()
        });
    }
    join_rate(&mut found);
    found
}

fn bound(pieces: &[Piece], at: usize, quantity: &Quantity) -> Bound {
    let has = |cues| pieces.iter().any(|piece| piece.has(cues));
    let names = |concepts: &[&str]| {
        pieces.iter().filter_map(Piece::term).any(|term| concepts.iter().any(|name| term.falls_under(name)))
    };
    let is_capacity = || {
        has(CAPACITY)
            || quantity.unit == Unit::Other("frequency")
            || names(&["uptime", "coverage", "battery", "throughput"])
    };
    match stated_bound(pieces, at, quantity.unit).unwrap_or(quantity.bound) {
        // `At least once a year` sets the longest gap.
        bound if quantity.unit == Unit::Period && !has(CEILING | FLOOR) => bound.negated(),
        Bound::AtMost if has(CEILING) => Bound::Ceiling,
        Bound::AtLeast if matches!(quantity.unit, Unit::Version(_)) => Bound::Floor,
        Bound::Exact if names(&["budget", "rate limit"]) => Bound::Ceiling,
        Bound::Exact if has(REQUIREMENT) && is_capacity() => Bound::AtLeast,
        Bound::Exact if has(REQUIREMENT) && names(&["latency", "finish", "start"]) => Bound::AtMost,
        bound => bound,
    }
}

/// The nearest bound before the quantity, or else one after it, as in `5 or more`.
fn stated_bound(pieces: &[Piece], at: usize, unit: Unit) -> Option<Bound> {
    let is_other_amount = |piece: &&Piece| matches!(piece, Piece::Quantity(other) if other.unit != Unit::Period);
    let mut before = pieces[..at].iter().rev().take_while(|piece| !is_other_amount(piece)).enumerate();
    let rest = &pieces[at + 1..];
    let mut after = rest.iter().take(if rest.iter().any(Piece::is_quantity) { 1 } else { 4 }).enumerate();
    before.find_map(|(distance, piece)| bound_of(piece, unit, distance < 2)).or_else(|| {
        after.find_map(|(distance, piece)| {
            bound_of(piece, unit, distance + 1 == rest.len() || distance == 0 && unit != Unit::Count)
        })
    })
}

/// Words such as `over` and `under` are bounds only near their number.
fn bound_of(piece: &Piece, unit: Unit, is_near: bool) -> Option<Bound> {
    let is_moment = matches!(unit, Unit::Date | Unit::Clock);
    if is_moment && is_near && piece.term().is_some_and(|term| term.falls_under("after")) {
        return Some(Bound::AtLeast);
    }
    [
        (CEILING, Bound::Ceiling, true),
        (FLOOR, Bound::Floor, true),
        (AT_MOST | if is_moment { DEADLINE } else { 0 }, Bound::AtMost, is_near),
        (AT_LEAST, Bound::AtLeast, is_near),
    ]
    .into_iter()
    .find_map(|(cues, bound, applies)| (applies && piece.has(cues)).then_some(bound))
}

/// `100 requests per minute` and `每月 50 元` are one rate each.
fn join_rate(found: &mut Vec<Quantity>) {
    let can_be_rate = |it: &Quantity| matches!(it.unit, Unit::Count | Unit::Other(_)) && it.per.is_none();
    let period = found.iter().position(|it| it.unit == Unit::Period);
    let Some((period, amount)) = period.zip(found.iter().position(can_be_rate)) else { return };
    if found[amount].unit == Unit::Count && found[amount].noun.is_none() && found[amount].low == 1.0 {
        found.remove(amount);
    } else {
        found[amount].per = Some(found[period].low);
        found[amount].label = format!("{} {}", found[amount].label, found[period].label);
        found.remove(period);
    }
}
