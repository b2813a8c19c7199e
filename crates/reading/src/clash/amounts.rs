//! One subject is given numbers that cannot both hold.

use crate::clash::{Clash, ClashKind, Statement};
use crate::sentence::clauses::Clause;
use crate::sentence::concepts::{Id, id};
use crate::sentence::grammar::*;
use crate::sentence::pieces::Piece;
use crate::sentence::quantity::{Bound, Quantity, Unit};
use crate::sentence::term::{Term, id_set};

/// The one number of a clause, and what it tells of.
#[derive(Clone, Debug)]
pub(crate) struct Amount {
    quantity: Quantity,
    subject: Vec<Id>,
    /// What a bare number counts.
    counted: Option<Id>,
    /// `Must last two years` may mean at least that, at most that, or just that.
    is_required: bool,
}

impl Amount {
    pub(crate) fn read(clause: &Clause<'_>) -> Option<Self> {
        let at = clause.pieces.iter().position(|piece| piece.quantity().is_some_and(|it| it.unit != Unit::Period));
        let at = at.or_else(|| clause.pieces.iter().position(|piece| piece.quantity().is_some()))?;
        let before = &clause.pieces[..at];
        let after = &clause.pieces[at + 1..];
        let mut quantity = only_quantity(clause)?;
        quantity.bound = bound(clause, at, &quantity)?;
        // In `orders over $50 are free`, the number picks the cases that the clause is about.
        let picks_cases = after.iter().any(|piece| piece.has(AUXILIARY | USE | MUST | MAY))
            && !before.iter().any(|piece| piece.has(AUXILIARY | USE | MUST | MAY));
        let subject = id_set(clause.subject().filter_map(|term| meaning(term, &quantity)));
        if picks_cases || clause.has(DISMISSAL | VERDICT | ABSENCE | INSTEAD | OR) {
            return None;
        }
        let counted = after.first().and_then(Piece::term).filter(|_| quantity.unit == Unit::Count).map(|term| term.id);
        let is_required = quantity.bound == Bound::Exact && clause.has(MUST);
        (!subject.is_empty()).then_some(Self { quantity, subject, counted, is_required })
    }

    fn contradicts(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.quantity, &other.quantity);
        let is_open =
            |one: &Self, other: &Self| one.is_required && !other.is_required && other.quantity.bound == Bound::Exact;
        self.subject == other.subject
            && self.counted.zip(other.counted).is_none_or(|(mine, theirs)| mine == theirs)
            && !is_open(self, other)
            && !is_open(other, self)
            && mine.is_comparable(theirs)
            && (mine.excludes(theirs) || mine.loosens(theirs) || theirs.loosens(mine))
    }
}

pub(crate) fn clash(later: &Statement, earlier: &Statement) -> Option<Clash> {
    let mut pairs = later.amounts.iter().flat_map(|new| earlier.amounts.iter().map(move |old| (new, old)));
    // A statement that gives one subject two numbers tells cases apart.
    let is_only = |amount: &Amount, source: &Statement| {
        source.amounts.iter().filter(|other| other.subject == amount.subject).count() == 1
    };
    let (new, old) = pairs.find(|(new, old)| new.contradicts(old) && is_only(new, later) && is_only(old, earlier))?;
    Some(Clash { kind: ClashKind::Number, explanation: format!("{} does not fit {}", new.quantity, old.quantity) })
}

/// The clause's quantity if it has just one. `100 requests per minute` is one.
fn only_quantity(clause: &Clause<'_>) -> Option<Quantity> {
    match clause.quantities().collect::<Vec<_>>()[..] {
        [only] => Some(only.clone()),
        [one, other] => one.over(other).or_else(|| other.over(one)),
        _ => None,
    }
}

/// `None` if the clause says what the number is not, or names one of several that are allowed.
fn bound(clause: &Clause<'_>, at: usize, quantity: &Quantity) -> Option<Bound> {
    // Words such as `over` and `under` are bounds only beside their number.
    let beside = &clause.pieces[at.saturating_sub(2)..clause.pieces.len().min(at + 3)];
    let is_beside = |cues| beside.iter().any(|piece| piece.has(cues));
    let is_version = matches!(quantity.unit, Unit::Version(_));
    let stated = if clause.has(CEILING) || clause.terms().any(|term| term.is_one_of(&["budget", "rate limit"])) {
        Bound::Ceiling
    } else if clause.has(FLOOR) {
        Bound::Floor
    } else if is_beside(AT_MOST) {
        Bound::AtMost
    } else if is_beside(AT_LEAST) {
        Bound::AtLeast
    } else {
        quantity.bound
    };
    let is_negated = clause.has(NEGATION);
    match stated {
        Bound::Exact | Bound::Ceiling | Bound::Floor if is_negated => None,
        Bound::Exact if clause.has(MAY) => (!is_version).then_some(Bound::Ceiling),
        // `At least every year` can mean more often or less.
        _ if quantity.unit == Unit::Period && stated != Bound::Exact => None,
        _ if is_negated => Some(stated.negated()),
        Bound::AtLeast if is_version => Some(Bound::Floor),
        _ => Some(stated),
    }
}

/// What a term adds to the subject, beyond what the unit tells.
fn meaning(term: &Term, quantity: &Quantity) -> Option<Id> {
    let implied: &[&str] = match quantity.unit {
        Unit::Duration if term.is_one_of(&["length", "store", "delete", "after"]) => return Some(id("lifetime")),
        Unit::Count => &["user", "number", "size", "length"],
        Unit::Version(_) => &["version", "code"],
        Unit::Other("size") => &["user", "size", "file"],
        Unit::Other("percent") => &["price"],
        _ if quantity.is_money() => &["price", "budget", "plan"],
        _ => &[],
    };
    (!term.is_one_of(implied)).then_some(term.id)
}
