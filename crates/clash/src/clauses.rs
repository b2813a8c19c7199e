//! Cuts a row of pieces into clauses, and leaves out reasons.

use crate::concepts::Role;
use crate::grammar::*;
use crate::pieces::Piece;

/// Pieces that are affirmed or denied together.
#[derive(Debug, Default)]
pub(crate) struct Clause {
    pub(crate) pieces: Vec<Piece>,
    /// The cue between it and the clause before.
    pub(crate) opener: Cues,
}

const PREDICATE: Cues = VERB | COMMITMENT | NEGATION | VERDICT | DISMISSAL | MAY | ONLY | CHANGE | LEAVING;
const SOFT_BREAK: Cues = COMMA | AND | COLON;
const HARD_BREAK: Cues = FULL_STOP | STOP | REASON;

impl Clause {
    pub(crate) fn has(&self, cues: Cues) -> bool {
        self.pieces.iter().any(|piece| piece.has(cues))
    }

    fn has_predicate(&self) -> bool {
        self.has(PREDICATE) || self.pieces.iter().filter_map(Piece::term).any(|term| term.role == Role::Action)
    }

    fn has_value(&self) -> bool {
        self.pieces.iter().any(|piece| piece.is_technology() || piece.is_quantity())
    }

    fn content(&self) -> usize {
        self.pieces.iter().filter(|piece| !matches!(piece, Piece::Cue(_))).count()
    }

    /// Whether `next` carries on this clause, as the rest of a list or as what is said of an opening phrase.
    fn is_continued_by(&self, next: &Self, list_goes_on: bool) -> bool {
        if next.opener & SOFT_BREAK == 0 || self.pieces.len() > LONGEST_CLAUSE {
            return false;
        }
        if !self.has_predicate() && (!self.has_value() || next.opener & COMMA == 0 && self.content() == 1) {
            return true;
        }
        if self.content() == 0 {
            // `No, use Redis` does not rule Redis out, but `Rejected: Redis` does.
            return next.opener & COLON != 0 && !next.has(COMMITMENT);
        }
        let is_own_value = next.has_value() && self.has_value() && next.content() > 1 && !next.has(OR);
        let is_list_item =
            next.opener & AND != 0 || list_goes_on || next.has(OR) || !self.has(NEGATION | VERDICT | DISMISSAL);
        !next.has_predicate() && !is_own_value && is_list_item && !next.pieces.iter().any(Piece::is_quantity)
    }
}

const LONGEST_CLAUSE: usize = 60;

pub(crate) fn split(pieces: Vec<Piece>) -> Vec<Clause> {
    let mut stretches = without_reasons(stretches(pieces)).into_iter().peekable();
    let mut clauses: Vec<Clause> = Vec::new();
    while let Some(next) = stretches.next() {
        let list_goes_on =
            stretches.peek().is_some_and(|after| after.opener & (COMMA | AND) != 0 && !after.has_predicate());
        match clauses.last_mut() {
            Some(last) if last.is_continued_by(&next, list_goes_on) => {
                let is_list = next.opener & AND != 0 || list_goes_on || next.has(OR);
                last.pieces.push(Piece::Cue(if is_list && next.opener & COLON == 0 { AND } else { COMMA }));
                last.pieces.extend(next.pieces);
            }
            _ => clauses.push(next),
        }
    }
    clauses
}

fn stretches(pieces: Vec<Piece>) -> Vec<Clause> {
    let (mut done, mut current) = (Vec::new(), Clause { pieces: Vec::new(), opener: FULL_STOP });
    for piece in pieces {
        match piece {
            Piece::Cue(cues) if cues & (SOFT_BREAK | HARD_BREAK) != 0 => {
                if current.pieces.is_empty() {
                    current.opener = if cues & FULL_STOP != 0 { cues } else { current.opener | cues };
                } else {
                    done.push(std::mem::replace(&mut current, Clause { pieces: Vec::new(), opener: cues }));
                }
            }
            piece => current.pieces.push(piece),
        }
    }
    done.extend((!current.pieces.is_empty()).then_some(current));
    done
}

/// A reason runs to the next stop, or to the next comma if it opens its sentence.
fn without_reasons(mut stretches: Vec<Clause>) -> Vec<Clause> {
    let mut ended_by = 0;
    stretches.retain(|stretch| {
        if stretch.opener & REASON != 0 {
            ended_by = FULL_STOP | STOP | if stretch.opener & FULL_STOP != 0 { COMMA } else { 0 };
        } else if stretch.opener & ended_by != 0 {
            ended_by = 0;
        }
        ended_by == 0
    });
    stretches
}
