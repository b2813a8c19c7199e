//! Cuts a row of pieces into clauses, and leaves out reasons.

use crate::clash::concepts::Role;
use crate::clash::grammar::*;
use crate::clash::pieces::Piece;
use crate::clash::quantity::Quantity;
use crate::clash::term::Term;

/// These bound the work of comparing two statements.
const MOST_CLAUSES: usize = 32;
const MOST_PIECES: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Clause {
    /// Without fillers.
    pub(crate) pieces: Vec<Piece>,
    /// What its sentence has said it is about: `tests` for the second clause of `in tests, use SQLite`.
    context: Vec<Term>,
    /// The statement is a rejection that does not say so itself.
    pub(crate) is_rejected: bool,
}

impl Clause {
    pub(crate) fn has(&self, cues: Cues) -> bool {
        self.pieces.iter().any(|piece| piece.has(cues))
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.pieces.iter().filter_map(Piece::term)
    }

    pub(crate) fn quantities(&self) -> impl Iterator<Item = &Quantity> {
        self.pieces.iter().filter_map(Piece::quantity)
    }

    /// The terms that say what it is about.
    pub(crate) fn subject(&self) -> impl Iterator<Item = &Term> {
        self.context.iter().chain(self.terms()).filter(|term| term.role != Role::Frame)
    }

    pub(crate) fn denied_terms(&self) -> impl Iterator<Item = &Term> {
        let start = match self.pieces.iter().position(|piece| piece.has(NEGATION)) {
            _ if self.is_rejected || self.has(VERDICT) => 0,
            // `Never more than 5` sets a bound.
            Some(at) if self.quantities().next().is_none() => at,
            _ => self.pieces.len(),
        };
        self.pieces[start..].iter().filter_map(Piece::term)
    }

    /// Whether it is short enough to be read for a choice or a number.
    pub(crate) fn is_short(&self) -> bool {
        self.pieces.len() <= MOST_PIECES
    }

    fn has_value(&self) -> bool {
        self.pieces.iter().any(|piece| piece.name().is_some() || piece.quantity().is_some())
    }

    /// Whether `cue` ends it, given the pieces after the cue.
    fn ends_at(&self, cue: &Piece, rest: &[&Piece]) -> bool {
        let next_has = |cues| rest.first().is_some_and(|next| next.has(cues));
        let follows_name = self.pieces.last().and_then(Piece::name).is_some();
        let mut list = rest.iter().take_while(|piece| piece.name().is_some() || piece.has(COMMA | AND | OR));
        if cue.has(COMMA) {
            let is_list = follows_name && list.any(|piece| piece.has(AND | OR)) && rest.iter().take(2).any(is_name);
            !is_list && !next_has(PURPOSE)
        } else if cue.has(AND) {
            let is_list = follows_name && rest.first().is_some_and(is_name);
            // A denial reaches over `and`, up to the next verb.
            !is_list && (!self.has(DENIAL) || next_has(USE | AUXILIARY | VERB | DENIAL))
        } else if cue.has(COLON) {
            // `Database: Postgres` and `Rejected: Redis` are one clause each, but `No: use Redis` is two.
            self.has_value() || self.has(NEGATION) && next_has(USE | AUXILIARY)
        } else {
            cue.has(STOP | FULL_STOP | REASON)
        }
    }
}

fn is_name(piece: &&Piece) -> bool {
    piece.name().is_some()
}

pub(crate) fn split(pieces: &[Piece]) -> Vec<Clause> {
    let pieces: Vec<&Piece> = pieces.iter().filter(|piece| !piece.has(FILLER)).collect();
    let mut clauses = Vec::new();
    for sentence in pieces.split_inclusive(|piece| piece.has(FULL_STOP)) {
        let mut cut = cut(sentence);
        add_context(&mut cut);
        clauses.extend(cut);
    }
    clauses.truncate(MOST_CLAUSES);
    clauses
}

fn cut(sentence: &[&Piece]) -> Vec<Clause> {
    let mut clauses = vec![Clause::default()];
    // A reason runs to the next stop, or to the next comma if it opens its sentence.
    let mut reason_ends_at = None;
    for (at, &piece) in sentence.iter().enumerate() {
        let Some(current) = clauses.last_mut() else { break };
        if let Some(cues) = reason_ends_at {
            reason_ends_at = Some(cues).filter(|cues| !piece.has(*cues));
        } else if current.ends_at(piece, &sentence[at + 1..]) {
            reason_ends_at = piece.has(REASON).then_some(if at == 0 { STOP | COMMA } else { STOP });
            clauses.push(Clause::default());
        } else {
            current.pieces.push(piece.clone());
        }
    }
    clauses.retain(|clause| !clause.pieces.is_empty());
    clauses.truncate(MOST_CLAUSES);
    clauses
}

/// A clause takes the subject of an opening phrase, and of the clause before if it has none: `Redis for locks, not etcd`.
fn add_context(sentence: &mut [Clause]) {
    let is_word = |term: &&Term| term.technology.is_none() || term.is_embedded;
    for at in 1..sentence.len() {
        let before = &sentence[at - 1];
        let has_subject = sentence[at].subject().any(|term| is_word(&term));
        sentence[at].context = if !before.has_value() || before.pieces[0].has(PLACE | PURPOSE) {
            before.subject().take(MOST_PIECES).copied().collect()
        } else if has_subject {
            before.context.clone()
        } else {
            before.subject().filter(is_word).take(MOST_PIECES).copied().collect()
        };
    }
}
