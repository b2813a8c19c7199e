//! When two places are rival homes for data.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ALL, ONLY, REQUIREMENT};
use crate::term::Term;

/// `None` leaves it to the rule for any other slot.
pub(super) fn compete(claims: [&Claim; 2]) -> Option<bool> {
    let is_bare = |claim: &Claim| claim.telling().all(|term| term.technology.is_some());
    if !claims.iter().all(|claim| places_data(claim) || is_bare(claim)) {
        return Some(false);
    }
    let is_corner = claims.iter().any(|claim| claim.terms.iter().any(|term| term.role == Role::Side));
    let is_excepted = claims[0].excepts(claims[1]) || claims[1].excepts(claims[0]);
    claims.into_iter().any(is_residency_rule).then_some(!is_corner && !is_excepted)
}

/// A country can be a market too.
fn places_data(claim: &Claim) -> bool {
    const PLACING: &[&str] = &[
        "data",
        "personal data",
        "store",
        "process",
        "hosting",
        "deploy",
        "server",
        "database",
        "backup",
        "production",
    ];
    PLACING.iter().any(|name| claim.names(name))
        || claim.terms.iter().any(|term| term.technology.is_none() && term.falls_under("region"))
}

fn is_residency_rule(claim: &Claim) -> bool {
    let is_general = |term: &Term| ["personal data", "hosting", "region"].iter().any(|name| term.falls_under(name));
    claim.has(ONLY | ALL | REQUIREMENT) && places_data(claim) && claim.telling().all(is_general)
}
