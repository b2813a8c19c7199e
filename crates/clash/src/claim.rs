//! The smallest thing that a statement affirms or denies.

use crate::bounds::quantities;
use crate::concepts::Role;
use crate::grammar::*;
use crate::id::Id;
use crate::pieces::Piece;
use crate::quantity::{Bound, Quantity};
use crate::term::Term;

/// Bounds the work of comparing two claims.
pub(crate) const MOST_PIECES: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Claim {
    pub(crate) terms: Vec<Term>,
    pub(crate) quantities: Vec<Quantity>,
    /// What follows `except`.
    pub(crate) exceptions: Vec<Term>,
    /// The terms that `only` singles out.
    pub(crate) focus: Vec<Id>,
    pub(crate) denied: bool,
    /// It is the `B` of `A instead of B`, or the `without B` of a longer clause.
    pub(crate) aside: bool,
    cues: Cues,
}

impl Claim {
    pub(crate) fn new(pieces: &[Piece], denied: bool) -> Self {
        let pieces = &pieces[..pieces.len().min(MOST_PIECES)];
        let (pieces, excepted) =
            pieces.split_at(pieces.iter().position(|piece| piece.has(EXCEPTION)).unwrap_or(pieces.len()));
        let cues = pieces.iter().fold(0, |all, piece| if let Piece::Cue(cues) = piece { all | cues } else { all });
        let exceptions = excepted
            .iter()
            .filter_map(|piece| match piece {
                Piece::Term(term) => Some(term.clone()),
                Piece::Quantity(quantity) => Some(Term::word(&quantity.label, Role::Frame, &quantity.label)),
                Piece::Cue(_) => None,
            })
            .collect();
        let mut claim = Self {
            terms: terms(pieces),
            quantities: quantities(pieces),
            exceptions,
            focus: focus(pieces),
            denied,
            aside: false,
            cues,
        };
        // `Never more than 5` forbids nothing by name: it affirms a bound.
        if denied && claim.quantities.iter().any(|quantity| quantity.bound != Bound::Exact) {
            claim.denied = false;
            claim.cues &= !MAY;
            claim.quantities.iter_mut().for_each(|quantity| quantity.bound = quantity.bound.negated());
        }
        // `Never outside the EU` chooses the EU.
        let confines = claim.has(OUTSIDE) || claim.names("leave");
        if denied && confines && claim.options().any(|option| option.falls_under("region")) {
            claim.denied = false;
            claim.cues |= ONLY;
        }
        claim
    }

    pub(crate) fn has(&self, cues: Cues) -> bool {
        self.cues & cues != 0
    }

    /// The technologies that it chooses or rules out.
    pub(crate) fn options(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.option().is_some())
    }

    pub(crate) fn telling(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.is_telling())
    }

    /// Whether it speaks of its terms as gone or held back, as `Jenkins was shut down` does.
    pub(crate) fn is_about_absence(&self) -> bool {
        !self.denied && self.has(ABSENCE)
    }

    pub(crate) fn names(&self, concept: &str) -> bool {
        self.terms.iter().any(|term| term.falls_under(concept))
    }

    pub(crate) fn excepts(&self, other: &Self) -> bool {
        self.exceptions
            .iter()
            .any(|exception| exception.is_telling() && other.terms.iter().any(|term| term.is_related(exception)))
    }

    /// Takes over what `other` is about, as in `Postgres for orders, not Mongo`.
    pub(crate) fn inherit(&mut self, other: &Self) {
        let is_subject = |term: &&Term| term.is_telling() && term.option().is_none() && term.role.value_set().is_none();
        let inherited: Vec<Term> = (other.terms.iter().filter(is_subject))
            .filter(|term| self.terms.iter().all(|own| own.id != term.id))
            .map(|term| Term { setting: true, head: None, ..term.clone() })
            .take(MOST_PIECES.saturating_sub(self.terms.len()))
            .collect();
        self.terms.extend(inherited);
    }
}

fn terms(pieces: &[Piece]) -> Vec<Term> {
    let ends_subject = |piece: &Piece| {
        piece.has(VERB | COMMITMENT | NEGATION | MAY | VERDICT | CHANGE)
            || piece.is_quantity()
            || piece.term().is_some_and(|term| matches!(term.role, Role::Action | Role::Measure))
    };
    let subject_end = pieces.iter().position(ends_subject).unwrap_or(0);
    let mut terms: Vec<Term> = Vec::new();
    let mut is_purpose = false;
    for (at, piece) in pieces.iter().enumerate() {
        is_purpose = piece.has(PURPOSE) || is_purpose && !ends_subject(piece);
        let Some(term) = piece.term() else { continue };
        let is_listed = pieces[..at]
            .iter()
            .rev()
            .take_while(|before| matches!(before, Piece::Cue(_)))
            .any(|before| before.has(AND | OR));
        let list = terms.last().filter(|_| is_listed).map_or(at, |last| last.list);
        let head = pieces.get(at + 1).and_then(Piece::term).map(|head| head.id);
        terms.push(Term { list, head, is_topic: at < subject_end || is_purpose, ..term.clone() });
    }
    terms
}

/// The terms after `only`, or those before it if it ends the claim.
fn focus(pieces: &[Piece]) -> Vec<Id> {
    let Some(only) = pieces.iter().position(|piece| piece.has(ONLY)) else { return Vec::new() };
    let after = pieces[only..].iter().skip_while(|piece| piece.term().is_none());
    let phrase = after.take_while(|piece| piece.term().is_some() || piece.has(AND | OR));
    let ids: Vec<Id> = phrase.filter_map(Piece::term).filter(|term| term.is_telling()).map(|term| term.id).collect();
    if ids.is_empty() { pieces[..only].iter().rev().map_while(Piece::term).map(|term| term.id).collect() } else { ids }
}
