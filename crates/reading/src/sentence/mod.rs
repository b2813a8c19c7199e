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
