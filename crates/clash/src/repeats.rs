//! Whether two statements say the same. Repeats get merged, so any doubt means no.

use crate::Statement;
use crate::claim::Claim;
use crate::concepts::{Id, Role, id};
use crate::grammar::{ALSO, DEADLINE, FROM, MAY, ONLY, OR};
use crate::term::Term;

pub(crate) fn repeats(one: &Statement, other: &Statement) -> bool {
    let is_within = |part: &Statement, whole: &Statement| {
        part.claims.iter().all(|mine| whole.claims.iter().any(|theirs| say_the_same(mine, theirs)))
    };
    one.is_read_in_full
        && other.is_read_in_full
        && !one.claims.is_empty()
        && is_within(one, other)
        && is_within(other, one)
}

fn say_the_same(one: &Claim, other: &Claim) -> bool {
    // `May not` and `must not` agree, where `may` and `must` do not.
    let is_restriction = one.denied || !one.quantities.is_empty();
    let cues_agree = [ONLY, ALSO, OR, DEADLINE_ORDER, if is_restriction { 0 } else { MAY }]
        .iter()
        .all(|cue| one.has(*cue) == other.has(*cue));
    let numbers_agree = one.quantities.len() == other.quantities.len()
        && one.quantities.iter().zip(&other.quantities).all(|(mine, theirs)| mine.equals(theirs));
    let exceptions_agree = one.exceptions.iter().map(|term| term.id).eq(other.exceptions.iter().map(|term| term.id));
    if one.denied != other.denied || !cues_agree || !numbers_agree || !exceptions_agree {
        return false;
    }
    let (mine, theirs) = (essentials(one), essentials(other));
    let same_terms = mine.iter().all(|id| theirs.contains(id)) && theirs.iter().all(|id| mine.contains(id));
    same_terms && (mine == theirs || !has_direction(one) && !has_direction(other) && !swaps_roles(&mine, &theirs))
}

const DEADLINE_ORDER: u64 = 0;

/// Its terms in order, without those that its technology makes plain: `store` and `database` beside Postgres.
fn essentials(claim: &Claim) -> Vec<Id> {
    let is_implied = |term: &Term| {
        claim.options().any(|option| {
            term.id == id("store")
                || term.id == id("data")
                || term.technology.is_none()
                    && term.role == Role::Subject
                    && option.implies.contains(&term.id)
                    && term.is_noun_for(option)
        })
    };
    let mut ids = Vec::new();
    for term in claim.terms.iter().filter(|term| !is_implied(term)) {
        if !ids.contains(&term.id) {
            ids.push(term.id);
        }
    }
    ids
}

fn has_direction(claim: &Claim) -> bool {
    claim.quantities.is_empty() && claim.has(FROM | DEADLINE)
        || claim.options().count() > 1 && claim.terms.len() > claim.options().count() + 1
}

/// `Billing calls orders` and `orders call billing`.
fn swaps_roles(one: &[Id], other: &[Id]) -> bool {
    let places: Vec<usize> = one.iter().filter_map(|id| other.iter().position(|theirs| theirs == id)).collect();
    (0..places.len()).any(|middle| {
        places[..middle].iter().any(|before| *before > places[middle])
            && places[middle + 1..].iter().any(|after| *after < places[middle])
    })
}
