//! The keys by which a store finds the few records worth comparing with a new one.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::id::{Id, id};
use crate::slots::Occupancy;

const MOST_KEYS: usize = 47;

/// Sorted. Slots and known terms come first, in case a long statement has too many.
pub(crate) fn keys(claims: &[Claim]) -> Vec<Id> {
    let terms = || claims.iter().flat_map(Claim::telling);
    let named = || terms().filter_map(|term| term.technology.as_ref());
    let slots = named()
        .flat_map(|named| &named.slots)
        .filter(|(kind, _)| Occupancy::of(*kind) != Occupancy::Any)
        .map(|(kind, _)| id(kind.name()));
    let known = terms().filter(|term| term.known).flat_map(|term| term.implies.iter().copied().chain([term.id]));
    let roles = terms().flat_map(|term| &term.values).map(|value| value.role);
    let choices = roles.filter_map(Role::value_set);
    let nouns = named().flat_map(|named| named.nouns.iter().copied());
    // A budget can clash with a cost that shares no word with it.
    let money = claims.iter().flat_map(|claim| &claim.quantities).find(|it| it.is_money()).map(|_| id("price"));
    let mut keys = Vec::new();
    for key in slots.chain(money).chain(known).chain(terms().map(|term| term.id)).chain(choices).chain(nouns) {
        if keys.len() < MOST_KEYS && !keys.contains(&key) {
            keys.push(key);
        }
    }
    if keys.is_empty() {
        // Such a statement can still be repeated.
        keys.extend(claims.iter().flat_map(|claim| &claim.terms).map(|term| term.id).min().or(Some(0)));
    }
    keys.sort_unstable();
    keys
}
