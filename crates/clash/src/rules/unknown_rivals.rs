//! Two names are chosen for one purpose, and the tables lack at least one of them.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ALSO, COMMITMENT, MAY, PURPOSE};
use crate::scope::Overlap;
use crate::term::Term;
use crate::{Clash, ClashKind};

pub(super) fn rivals(claims: [&Claim; 2]) -> Option<Clash> {
    let is_candidate = |term: &Term| term.is_name && !term.is_topic || term.option().is_some();
    let choice = |side: usize| {
        let mut candidates = claims[side].terms.iter().filter(|term| is_candidate(term));
        let is_firm = claims[side].has(COMMITMENT) && claims[side].has(PURPOSE) && !claims[side].has(ALSO | MAY);
        candidates.next().filter(|first| is_firm && first.head.is_none() && candidates.next().is_none())
    };
    let [new, old] = [choice(0)?, choice(1)?];
    let overlap = Overlap::of(claims, |term| !is_candidate(term));
    // Much is used for the back end, so the purpose must be one that a single product serves.
    let is_slot = |side: usize| {
        claims[side].telling().any(|term| match [new, old].into_iter().find(|it| it.technology.is_some()) {
            Some(known) => known.is_a(term) && term.role == Role::Subject && term.technology.is_none(),
            None => term.is_topic && term.role == Role::Subject && !term.is_name,
        })
    };
    let are_rivals = new.id != old.id && (new.is_name || old.is_name) && is_slot(0) && is_slot(1);
    (are_rivals && overlap.is_same_subject() && overlap.own == [0, 0]).then(|| Clash {
        kind: ClashKind::Rival,
        explanation: format!("{} and {} are chosen for the same purpose", new.label, old.label),
    })
}
