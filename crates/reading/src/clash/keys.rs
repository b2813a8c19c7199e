//! The keys by which a store finds the few records worth comparing with a new one. Search uses them too.

use forge_language::technology::Technology;

use crate::sentence::clauses::Clause;
use crate::sentence::concepts::{Concept, Role};
use crate::sentence::concepts::{Id, id};
use crate::sentence::term::Term;

const MOST_KEYS: usize = 47;

/// Sorted. Technologies and known concepts come first, in case a long statement has too many.
pub(crate) fn of(clauses: &[Clause<'_>]) -> Vec<Id> {
    let terms = || clauses.iter().flat_map(Clause::terms);
    let telling = || terms().filter(|term| matches!(term.role, Role::Subject | Role::Side));
    let technologies = || terms().filter_map(Term::technology);
    let concepts = telling().filter_map(|term| term.concept).flat_map(Concept::with_broader);
    let nouns = technologies().flat_map(Technology::kinds).flat_map(Concept::of_kind);
    let money = clauses.iter().flat_map(Clause::quantities).find(|quantity| quantity.is_money()).map(|_| id("price"));
    let all = technologies()
        .flat_map(technology_keys)
        .chain(money)
        .chain(concepts.map(|concept| concept.id))
        .chain(telling().map(|term| term.id))
        .chain(nouns.map(|noun| noun.id));
    let mut keys = Vec::new();
    for key in all {
        if keys.len() < MOST_KEYS && !keys.contains(&key) {
            keys.push(key);
        }
    }
    if keys.is_empty() {
        // Such a statement can still be repeated.
        keys.push(terms().map(|term| term.id).min().unwrap_or(0));
    }
    keys.sort_unstable();
    keys
}

/// Its wholes, their kinds, and the concepts that it is a case of.
fn technology_keys(technology: Technology) -> Vec<Id> {
    let wholes = technology.with_wholes();
    let kinds = wholes.iter().flat_map(|whole| whole.kinds()).filter(|kind| kind.name() != "vendor");
    let main_noun = technology.kinds().flat_map(Concept::of_kind).take(1);
    let concepts = main_noun.chain(technology.traits().filter_map(Concept::named)).flat_map(Concept::with_broader);
    let names = wholes.iter().map(|whole| Term::of_technology(*whole).id);
    names.chain(kinds.map(|kind| id(kind.name()))).chain(concepts.map(|concept| concept.id)).collect()
}
