//! Two technologies fill one slot.

use forge_language::technology::Kind;

use crate::claim::Claim;
use crate::concepts::{Concept, Role};
use crate::grammar::{ALL, ALSO, MAY, ONLY};
use crate::rules::regions;
use crate::scope::Overlap;
use crate::slots::Occupancy;
use crate::term::{Term, technology_id};
use crate::{Clash, ClashKind, Statement};

/// A second database or the like for one of these does not replace the first.
const SIDE_JOBS: &[&str] = &["cache", "search", "queue", "log", "monitoring", "mobile", "offline", "payout", "export"];

pub(super) fn rivals(claims: [&Claim; 2], statements: [&Statement; 2]) -> Option<Clash> {
    let mut pairs = claims[0].options().flat_map(|new| claims[1].options().map(move |old| [new, old]));
    pairs.find_map(|terms| {
        let [new, old] = [terms[0].option()?, terms[1].option()?];
        let mut slots = new.slots.iter().flat_map(|mine| {
            old.slots.iter().filter(move |theirs| mine.0 == theirs.0).map(move |theirs| (mine.0, [mine.1, theirs.1]))
        });
        let (kind, fillers) = slots.find(|(kind, fillers)| {
            let is_direct = [fillers[0] == new.technology, fillers[1] == old.technology];
            let is_common = (0..2).any(|side| statements[1 - side].implies(technology_id(fillers[side])));
            !is_common && is_direct != [false; 2] && compete(*kind, claims, terms, is_direct)
        })?;
        let explanation =
            format!("{} and {} are rival choices for the {}", fillers[0].name(), fillers[1].name(), kind.name());
        let is_rule = claims.iter().any(|claim| claim.has(ONLY));
        Some(Clash { kind: if is_rule { ClashKind::BrokenConstraint } else { ClashKind::Rival }, explanation })
    })
}

/// `is_direct` tells for each side whether the technology fills the slot itself, and not through a whole.
fn compete(kind: Kind, claims: [&Claim; 2], terms: [&Term; 2], is_direct: [bool; 2]) -> bool {
    if (0..2).any(|side| is_direct[side] && has_other_job(kind, claims[side], terms[side])) {
        return false;
    }
    if let Some(verdict) = (kind.name() == "data region").then(|| regions::compete(claims)).flatten() {
        return verdict;
    }
    // `Deployed to Cloud Run` chooses its host as directly as `deployed to Google Cloud` does.
    let is_noun = |term: &Term| (0..2).any(|side| is_direct[side] && term.is_noun_for(terms[side]));
    let both_direct = (0..2).all(|side| is_direct[side] || claims[side].terms.iter().any(is_noun));
    // In `Go code is indented with tabs`, Go is the subject and no choice.
    let is_subject = |term: &Term| {
        term.option().is_none() || term.is_topic && term.head.is_some() && terms.iter().all(|it| it.id != term.id)
    };
    let overlap = Overlap::of(claims, |term| {
        is_subject(term)
            && !term.falls_under("deploy")
            && !(is_noun(term) && (both_direct || term.role == Role::Subject))
    });
    let nouns_differ = Overlap::of(claims, is_subject).apart && !both_direct;
    let is_general = |side: usize| overlap.shared == 0 && overlap.own[side] == 0;
    let is_exclusive = |side: usize| is_direct[side] && claims[side].has(ONLY | ALL) && overlap.own[side] == 0;
    let exclusive = is_exclusive(0) || is_exclusive(1);
    let only = claims.iter().any(|claim| claim.has(ONLY));
    if overlap.apart || nouns_differ || claims.iter().any(|claim| claim.has(ALSO)) && !only {
        return false;
    }
    let names_slot = |side: usize| claims[side].terms.iter().any(is_noun);
    // `Flashed by a Python tool` gives Python a job of its own.
    let has_own_verb = |side: usize| {
        let is_verb = |term: &&Term| !term.known && !term.is_topic && term.head.is_none() && term.label.ends_with("ed");
        let is_own = |term: &Term| claims[1 - side].terms.iter().all(|theirs| theirs.id != term.id);
        !names_slot(side) && claims[side].telling().filter(is_verb).any(is_own)
    };
    match Occupancy::of(kind) {
        Occupancy::Any => false,
        // What is shown may differ from what is stored.
        Occupancy::PerSubject if claims[0].names("show") != claims[1].names("show") => false,
        Occupancy::PerSubject if !exclusive && (has_own_verb(0) || has_own_verb(1)) => false,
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
        Occupancy::One => {
            let is_for_side_job = |side: usize| {
                let is_side_job = |term: &Term| SIDE_JOBS.iter().any(|job| term.falls_under(job)) && !is_noun(term);
                claims[side].telling().any(|term| term.technology.is_none() && is_side_job(term))
            };
            let is_plain = overlap.fewest_own() == 0 && !is_for_side_job(0) && !is_for_side_job(1);
            is_plain
                || (overlap.shared > 0 || names_slot(0) && names_slot(1)) && is_for_side_job(0) == is_for_side_job(1)
        }
    }
}

/// Whether a technology with several uses is chosen for another, as Redis is in `Redis for the cache`.
fn has_other_job(kind: Kind, claim: &Claim, option: &Term) -> bool {
    let Some(named) = option.option().filter(|named| named.technology.kinds().count() > 1) else { return false };
    let is_named = |kind| Concept::of_kind(kind).any(|noun| claim.terms.iter().any(|term| term.id == noun.id));
    !is_named(kind) && named.technology.kinds().any(is_named)
}
