//! Whether two claims are about the same thing.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ALL, ONLY};
use crate::term::Term;

/// How the subjects of two claims compare.
#[derive(Debug)]
pub(crate) struct Overlap {
    pub(crate) shared: usize,
    /// How many terms only the first has, and only the second.
    pub(crate) own: [usize; 2],
    /// They name different members of one set, or one is about a corner that the other does not reach.
    pub(crate) apart: bool,
}

impl Overlap {
    /// Compares the telling terms that `counts` accepts.
    pub(crate) fn of(claims: [&Claim; 2], counts: impl Fn(&Term) -> bool) -> Self {
        let [first, second] = claims;
        let side = |claim: &Claim, other: &Claim| {
            let (mut shared, mut own, mut apart) = (0, 0, claim.excepts(other));
            for (at, term) in claim.terms.iter().enumerate().filter(|(_, term)| term.is_telling() && counts(term)) {
                if claim.terms[..at].iter().any(|earlier| earlier.id == term.id) {
                    continue;
                }
                if other.terms.iter().any(|theirs| term.is_related(theirs)) {
                    shared += 1;
                } else {
                    own += 1;
                    apart |= is_corner(term) && !other.has(ALL | ONLY);
                    apart |= other.terms.iter().any(|theirs| {
                        counts(theirs)
                            && contrasts(term, theirs)
                            && !claim.terms.iter().any(|mine| mine.is_related(theirs))
                    });
                }
            }
            (shared, own, apart)
        };
        let (mine, theirs) = (side(first, second), side(second, first));
        Self { shared: mine.0.max(theirs.0), own: [mine.1, theirs.1], apart: mine.2 || theirs.2 }
    }

    pub(crate) fn fewest_own(&self) -> usize {
        self.own[0].min(self.own[1])
    }

    /// One subject is the other or a narrower form of it, or they have more in common than not.
    pub(crate) fn is_same_subject(&self) -> bool {
        !self.apart && self.shared > 0 && (self.fewest_own() == 0 || self.shared > self.fewest_own())
    }
}

fn is_corner(term: &Term) -> bool {
    use crate::concepts::id;
    term.role == Role::Side || term.id == id("development") || term.id == id("staging")
}

/// `staging` and `production`; `search index` and `order index`; `Go service` and `Rust service`.
fn contrasts(one: &Term, other: &Term) -> bool {
    let are_siblings = matches!(one.role, Role::Scope(_)) && one.role == other.role;
    let qualify_one_head = one.head.is_some() && one.head == other.head && other.is_telling();
    are_siblings || qualify_one_head
}
