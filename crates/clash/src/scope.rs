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
    /// Whether each is about a part of the other's subject, as `admin sessions` are of `sessions`.
    pub(crate) narrows: [bool; 2],
    /// They name different members of one set, or one is about a corner that the other does not reach.
    pub(crate) apart: bool,
}

/// One claim, as seen from the other.
#[derive(Default)]
struct Side {
    shared: usize,
    own: usize,
    has_own_topic: bool,
    narrows: bool,
    apart: bool,
}

impl Overlap {
    /// Compares the telling terms that `counts` accepts.
    pub(crate) fn of(claims: [&Claim; 2], counts: impl Fn(&Term) -> bool) -> Self {
        let [first, second] = [Side::of(claims[0], claims[1], &counts), Side::of(claims[1], claims[0], &counts)];
        Self {
            shared: first.shared.max(second.shared),
            own: [first.own, second.own],
            narrows: [first.narrows, second.narrows],
            apart: first.apart || second.apart || first.has_own_topic && second.has_own_topic,
        }
    }

    pub(crate) fn fewest_own(&self) -> usize {
        self.own[0].min(self.own[1])
    }

    /// One subject is the other or a narrower form of it, or they have more in common than not.
    pub(crate) fn is_same_subject(&self) -> bool {
        !self.apart && self.shared > self.fewest_own()
    }
}

impl Side {
    fn of(claim: &Claim, other: &Claim, counts: &impl Fn(&Term) -> bool) -> Self {
        let mut side = Self { apart: claim.excepts(other), ..Self::default() };
        for (at, term) in claim.terms.iter().enumerate().filter(|(_, term)| term.is_telling() && counts(term)) {
            if claim.terms[..at].iter().any(|earlier| earlier.id == term.id) {
                continue;
            }
            if other.terms.iter().any(|theirs| term.is_related(theirs)) {
                side.shared += 1;
                side.apart |= is_other_case(term, claim, other);
                continue;
            }
            let is_topic = term.is_topic && term.role != Role::Measure;
            let is_contrast = |theirs: &Term| {
                counts(theirs) && contrasts(term, theirs) && !claim.terms.iter().any(|mine| mine.is_related(theirs))
            };
            side.own += 1;
            side.has_own_topic |= is_topic;
            side.narrows |= matches!(term.role, Role::Scope(_)) && !term.falls_under("production")
                || is_topic
                    && claim.telling().any(|own| own.is_topic && other.terms.iter().any(|it| own.is_related(it)))
                || other.telling().any(|theirs| term.head == Some(theirs.id) && theirs.role != Role::Measure);
            side.apart |= is_corner(term) && !other.has(ALL | ONLY) || other.terms.iter().any(is_contrast);
        }
        side
    }
}

/// `Import files` are not `images`, though images are files.
fn is_other_case(term: &Term, claim: &Claim, other: &Claim) -> bool {
    let is_named = |term: &Term| other.terms.iter().any(|theirs| theirs.id == term.id);
    let is_case = |theirs: &Term| theirs.technology.is_none() && theirs.is_a(term);
    let is_qualifier = |own: &Term| own.head == Some(term.id) && !is_named(own) && !own.falls_under("upload");
    !is_named(term) && other.terms.iter().any(is_case) && claim.telling().any(is_qualifier)
}

fn is_corner(term: &Term) -> bool {
    term.role == Role::Side || term.falls_under("development") || term.falls_under("staging")
}

/// `staging` and `production`; `search index` and `order index`; `Go service` and `Rust service`.
fn contrasts(one: &Term, other: &Term) -> bool {
    let are_siblings = matches!(one.role, Role::Scope(_) | Role::Measure) && one.role == other.role;
    let qualify_one_head = one.head.is_some() && one.head == other.head && other.is_telling();
    are_siblings || qualify_one_head
}
