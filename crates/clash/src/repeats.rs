//! Whether two statements say the same. Repeats get merged, so any doubt means no.

use crate::Statement;
use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ALSO, CONDITION, FROM, MAY, ONLY, OR};
use crate::id::{Id, id};
use crate::term::Term;

pub(crate) fn repeats(one: &Statement, other: &Statement) -> bool {
    let is_within = |part: &Statement, whole: &Statement| {
        part.claims.iter().all(|mine| whole.claims.iter().any(|theirs| say_the_same(mine, theirs)))
    };
    one.is_read_in_full
        && other.is_read_in_full
        && !one.claims.is_empty()
        && one.nuances == other.nuances
        && is_within(one, other)
        && is_within(other, one)
}

fn say_the_same(one: &Claim, other: &Claim) -> bool {
    // `May not` and `must not` agree, where `may` and `must` do not.
    let is_restriction = one.denied || !one.quantities.is_empty();
    let cues = [ONLY, ALSO, OR, FROM, CONDITION, if is_restriction { 0 } else { MAY }];
    one.denied == other.denied
        && cues.iter().all(|cue| one.has(*cue) == other.has(*cue))
        && one.focus == other.focus
        && one.quantities.len() == other.quantities.len()
        && one.quantities.iter().zip(&other.quantities).all(|(mine, theirs)| mine.equals(theirs))
        && spellings(one.exceptions.iter()) == spellings(other.exceptions.iter())
        && name_the_same(one, other)
}

/// Order matters, as in `billing calls orders`; but `Redis for sessions` and `sessions go in Redis` agree.
fn name_the_same(one: &Claim, other: &Claim) -> bool {
    let split = |claim| {
        let subject = || essentials(claim).filter(|term| term.option().is_none());
        let is_free = claim.options().count() == 1 && subject().all(|term| term.known && term.is_telling());
        is_free.then(|| (spellings(claim.options()), spellings(subject())))
    };
    spellings(essentials(one)) == spellings(essentials(other)) || split(one).is_some_and(|it| Some(it) == split(other))
}

/// Its terms without those that its technology makes plain: `store` and `database` beside Postgres.
fn essentials(claim: &Claim) -> impl Iterator<Item = &Term> {
    claim.terms.iter().filter(|term| {
        let is_plain = |option: &Term| {
            term.id == id("store") || term.role == Role::Subject && option.is_a(term) && term.is_noun_for(option)
        };
        !claim.options().any(is_plain)
    })
}

/// Synonyms are too loose to merge by, so words are compared as written.
fn spellings<'a>(terms: impl Iterator<Item = &'a Term>) -> Vec<Id> {
    terms.map(|term| term.spelling).collect()
}
