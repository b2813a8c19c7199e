//! Cuts a row of pieces into clauses, and leaves out reasons.

use crate::sentence::concepts::Role;
use crate::sentence::grammar::*;
use crate::sentence::pieces::{Piece, all, any};
use crate::sentence::quantity::Quantity;
use crate::sentence::term::Term;

/// These bound the work of comparing two statements.
const MOST_CLAUSES: usize = 32;
const MOST_PIECES: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Clause<'a> {
    /// The cues between it and the clause before.
    pub(crate) opener: Cues,
    /// Without fillers.
    pub(crate) pieces: Vec<Piece<'a>>,
    /// What its sentence has said it is about: `tests` for the second clause of `in tests, use SQLite`.
    context: Vec<Term>,
    /// A verb of it has `it` for an object.
    refers_back: bool,
}

impl Clause<'_> {
    pub(crate) fn has(&self, cues: Cues) -> bool {
        any(&self.pieces, cues)
    }

    pub(crate) fn has_name(&self) -> bool {
        self.pieces.iter().any(Piece::is_name)
    }

    /// Whether it has nothing but names and `cues`.
    pub(crate) fn has_only(&self, cues: Cues) -> bool {
        self.pieces.iter().all(|piece| piece.is_name() || piece.has(cues | AND | OR | COMMA))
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

    /// Whether it is short enough to be read for a choice or a number.
    pub(crate) fn is_short(&self) -> bool {
        self.pieces.len() <= MOST_PIECES
    }

    /// Whether it refuses, and leaves it to another clause to say what: `never again`.
    pub(crate) fn is_refusal(&self) -> bool {
        let denial = self.pieces.iter().position(|piece| piece.has(DENIAL | GONE));
        denial.is_some_and(|at| all(&self.pieces[..at], LINK | MUST) && all(&self.pieces[at + 1..], LINK))
    }

    /// `Run it in parallel`, after a complaint about it.
    pub(crate) fn goes_on_with_it(&self) -> bool {
        self.refers_back && !self.has(DENIAL) && self.terms().all(|term| term.technology().is_none())
    }

    fn has_value(&self) -> bool {
        self.has_name() || self.quantities().next().is_some()
    }

    /// Whether `cue` ends it, given the pieces after the cue.
    fn ends_at(&self, cue: &Piece<'_>, rest: &[Piece<'_>]) -> bool {
        let rest = || rest.iter().filter(|piece| !piece.has(FILLER));
        let next_has = |cues| rest().next().is_some_and(|next| next.has(cues));
        let follows_name = self.pieces.last().is_some_and(Piece::is_name);
        if cue.has(COMMA) {
            let mut list = rest().take_while(|piece| piece.is_name() || piece.has(COMMA | AND | OR));
            let is_list = follows_name && list.any(|piece| piece.has(AND | OR)) && rest().take(2).any(Piece::is_name);
            !is_list && !next_has(PURPOSE)
        } else if cue.has(AND) {
            let is_list = follows_name && rest().next().is_some_and(Piece::is_name);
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

/// The first of the clauses that lead up to the clause `at`, with no full stop, semicolon or `so` between them.
pub(crate) fn start_of_thought(clauses: &[Clause<'_>], at: usize) -> usize {
    clauses[..=at].iter().rposition(|clause| clause.opener & (BREAK | THEREFORE) != 0).unwrap_or(0)
}

pub(crate) fn split<'a>(pieces: &[Piece<'a>]) -> Vec<Clause<'a>> {
    let mut clauses = Vec::new();
    for sentence in pieces.split_inclusive(|piece| piece.has(FULL_STOP)) {
        let mut cut = cut(sentence);
        add_context(&mut cut);
        clauses.extend(cut);
    }
    clauses.truncate(MOST_CLAUSES);
    clauses
}

fn cut<'a>(sentence: &[Piece<'a>]) -> Vec<Clause<'a>> {
    let mut clauses = Vec::new();
    let mut current = Clause { opener: FULL_STOP | BREAK, ..Clause::default() };
    // A reason runs to the next stop, or to the next comma if it opens its sentence.
    let mut reason_ends_at = None;
    for (at, piece) in sentence.iter().enumerate() {
        if let Some(cues) = reason_ends_at {
            if piece.has(cues) {
                reason_ends_at = None;
                current.opener |= piece.cues();
            }
        } else if piece.has(FILLER) {
            let follows_verb = current.pieces.last().is_some_and(|last| last.has(VERB) || last.term().is_some());
            current.refers_back |= piece.has(PRONOUN) && follows_verb;
        } else if current.ends_at(piece, &sentence[at + 1..]) {
            if piece.has(REASON) {
                reason_ends_at = Some(if all(&sentence[..at], FILLER) { STOP | COMMA } else { STOP });
            }
            if !current.pieces.is_empty() {
                clauses.push(std::mem::take(&mut current));
            }
            current.opener |= piece.cues();
        } else {
            current.pieces.push(piece.clone());
        }
    }
    if !current.pieces.is_empty() {
        clauses.push(current);
    }
    clauses.truncate(MOST_CLAUSES);
    clauses
}

/// A clause takes the subject of an opening phrase, and of the clause before if it has none: `Redis for locks, not etcd`.
fn add_context(sentence: &mut [Clause<'_>]) {
    let is_word = |term: &&Term| term.name.is_none() || term.is_embedded;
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
