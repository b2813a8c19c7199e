//! Two technologies fill one slot.

use forge_language::technology::Kind;

use crate::claim::Claim;
use crate::grammar::{ALL, ALSO, MAY, ONLY};
use crate::scope::Overlap;
use crate::slots::Occupancy;
use crate::term::{Term, technology_id};
use crate::{Clash, ClashKind, Statement};

pub(super) fn rivals(claims: [&Claim; 2], statements: [&Statement; 2]) -> Option<Clash> {
    let mut pairs = claims[0].options().flat_map(|new| claims[1].options().map(move |old| [new, old]));
    pairs.find_map(|terms| {
        let [new, old] = [terms[0].option()?, terms[1].option()?];
        let mut slots = new.slots.iter().flat_map(|mine| {
            old.slots.iter().filter(move |theirs| mine.0 == theirs.0).map(move |theirs| (mine.0, [mine.1, theirs.1]))
        });
        let (kind, fillers) = slots.find(|(kind, fillers)| {
            let is_direct = [fillers[0] == new.technology, fillers[1] == old.technology];
            let is_common = (0..2).any(|side| {
                statements[1 - side].implies(technology_id(fillers[side]))
                    && (is_direct[side] || !is_direct[1 - side] || !new_is_narrower(terms, side))
            });
            !is_common && is_direct != [false; 2] && compete(*kind, claims, terms, is_direct)
        })?;
        let explanation =
            format!("{} and {} are rival choices for the {}", fillers[0].name(), fillers[1].name(), kind.name());
        let is_rule = claims.iter().any(|claim| claim.has(ONLY));
        Some(Clash { kind: if is_rule { ClashKind::BrokenConstraint } else { ClashKind::Rival }, explanation })
    })
}

fn new_is_narrower(_: [&Term; 2], _: usize) -> bool {
    false
}

/// `is_direct` tells for each side whether the technology fills the slot itself, and not through a whole.
fn compete(kind: Kind, claims: [&Claim; 2], terms: [&Term; 2], is_direct: [bool; 2]) -> bool {
    let both_direct = is_direct == [true; 2];
    let is_slot_noun = |term: &Term| (0..2).any(|side| is_direct[side] && term.is_noun_for(terms[side]));
    let overlap = Overlap::of(claims, |term| {
        term.option().is_none() && !(is_slot_noun(term) && (both_direct || term.role == crate::concepts::Role::Subject))
    });
    let nouns_differ = Overlap::of(claims, |term| term.option().is_none()).apart && !both_direct;
    let is_general = |side: usize| overlap.shared == 0 && overlap.own[side] == 0;
    let is_exclusive = |side: usize| is_direct[side] && claims[side].has(ONLY | ALL) && overlap.own[side] == 0;
    let exclusive = is_exclusive(0) || is_exclusive(1);
    let only = claims.iter().any(|claim| claim.has(ONLY));
    if overlap.apart || nouns_differ || claims.iter().any(|claim| claim.has(ALSO)) && !only {
        return false;
    }
    let names_slot = |side: usize| claims[side].terms.iter().any(is_slot_noun);
    match Occupancy::of(kind) {
        Occupancy::Any => false,
        _ if !both_direct => {
            exclusive
                || overlap.is_same_subject()
                    && overlap.fewest_own() == 0
                    && Occupancy::of(kind) == Occupancy::PerSubject
        }
        Occupancy::Several => {
            only && (exclusive || overlap.shared > 0)
                || overlap.is_same_subject() && !claims.iter().any(|claim| claim.has(MAY))
        }
        Occupancy::PerSubject => {
            exclusive
                || overlap.is_same_subject()
                || is_general(0) && is_general(1)
                || (0..2).any(|side| is_general(side) && names_slot(side) && names_slot(1 - side))
        }
        Occupancy::One => overlap.shared > 0 || overlap.fewest_own() == 0 || names_slot(0) && names_slot(1),
    }
}
