//! Reads a statement in English, German or Chinese.
//!
//! Text becomes `pieces`, pieces become `clauses`, and `polarity` says which names a clause chooses or rules out. A
//! clause of an unknown form says nothing.

pub(crate) mod clauses;
pub(crate) mod concepts;
mod criticism;
pub(crate) mod grammar;
pub(crate) mod names;
mod numbers;
pub(crate) mod pieces;
pub(crate) mod polarity;
pub(crate) mod quantity;
mod scope;
pub(crate) mod term;

use self::grammar::*;
use self::pieces::{Names, any};
use self::polarity::Polarity;

/// What a statement's record takes it for. It is a hint: the sentence's own negation or change wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// A decision.
    Chosen,
    /// A constraint.
    Required,
    /// A rejection, which may just name what was proposed.
    RuledOut,
    /// A rejection that someone wrote down as one, so that a criticism in it is no passing complaint.
    Deliberate,
    /// It was a decision, and is now what was given up.
    Withdrawn,
}

impl Stance {
    pub(crate) fn is_rejection(self) -> bool {
        matches!(self, Self::RuledOut | Self::Deliberate | Self::Withdrawn)
    }
}

/// The words that stand where a statement chooses or gives up something, known names or not: `moment` in `we stopped
/// using moment for dates`.
pub fn objects(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for clause in clauses::split(&pieces::read(text, Names::Any)) {
        for (at, piece) in clause.pieces.iter().enumerate().skip(1).filter(|(_, piece)| piece.term().is_some()) {
            let before = &clause.pieces[..at];
            let after = &clause.pieces[at + 1..];
            let follows_verb = before[at - 1].has(USE | DENIAL | LEAVING | INSTEAD | MEANS | KEEPING)
                || before[at - 1].has(FROM | PLACE) && any(before, CHANGE | LEAVING);
            let ends_phrase =
                after.first().is_none_or(|next| next.has(SCOPE | MEANS | INSTEAD | AND | OR | COMMA | ALL));
            if follows_verb && ends_phrase {
                found.push(piece.written);
            }
        }
    }
    found
}

/// The words of a text's clauses that have no negation, and those of the others.
pub fn affirmed_and_denied(text: &str) -> [String; 2] {
    let clauses = clauses::split(&pieces::read(text, Names::Technologies));
    [false, true].map(|is_denied| {
        let pieces =
            clauses.iter().filter(|clause| clause.has(NEGATION) == is_denied).flat_map(|clause| &clause.pieces);
        pieces.filter(|piece| !piece.has(NEGATION)).map(|piece| piece.written).collect::<Vec<_>>().join(" ")
    })
}

/// The first technology that a text rules out, as it is written there.
pub(crate) fn given_up(text: &str) -> Option<&str> {
    let readings = polarity::read(&clauses::split(&pieces::read(text, Names::Technologies)), Stance::Chosen);
    readings.iter().find(|reading| reading.polarity != Polarity::Chosen).map(|reading| reading.written)
}
