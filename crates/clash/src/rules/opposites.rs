//! One subject is given two values that exclude each other, such as optional and mandatory.

use crate::claim::Claim;
use crate::concepts::{Id, Role};
use crate::grammar::{ALL, ONLY};
use crate::scope::Overlap;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

pub(super) fn opposed(claims: [&Claim; 2], statements: [&Statement; 2]) -> Option<Clash> {
    values(claims[0]).find_map(|(role, new_value, new)| {
        let (_, _, old) = values(claims[1]).find(|(other_role, old_value, old)| {
            *other_role == role
                && (new.technology.is_none() || old.technology.is_none())
                && !statements[0].implies(*old_value)
                && !statements[1].implies(new_value)
                && concern_one_subject(claims, [new, old])
        })?;
        let explanation = format!("\"{}\" and \"{}\" exclude each other", new.label, old.label);
        Some(Clash { kind: ClashKind::BrokenConstraint, explanation })
    })
}

/// Each value of a choice that the claim names, or that a technology in it has as a trait.
fn values(claim: &Claim) -> impl Iterator<Item = (Role, Id, &Term)> {
    let of_terms = claim.terms.iter().flat_map(|term| {
        let traits = term.option().into_iter().flat_map(|named| &named.traits);
        traits.map(move |it| (it.role, it.id(), term)).chain([(term.role, term.id, term)])
    });
    of_terms.filter(|(role, ..)| matches!(role, Role::Choice(_)))
}

fn concern_one_subject(claims: [&Claim; 2], values: [&Term; 2]) -> bool {
    let overlap = Overlap::of(claims, |term| values.iter().all(|value| value.id != term.id));
    match values.iter().position(|value| value.technology.is_some()) {
        Some(named) => {
            let rule = 1 - named;
            !overlap.apart && overlap.own[rule] == 0 && (overlap.shared > 0 || claims[rule].has(ALL | ONLY))
        }
        // `The public API` and `the private API` are two things.
        None => {
            overlap.is_same_subject()
                && (values[0].head.is_none()
                    || values[0].head != values[1].head
                    || claims.iter().any(|claim| claim.has(ONLY)))
        }
    }
}
