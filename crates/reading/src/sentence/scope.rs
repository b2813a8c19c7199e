//! What a ban is limited to: `sessions` in `no Redis for sessions`.

use crate::sentence::clauses::{Clause, start_of_thought};
use crate::sentence::concepts::Id;
use crate::sentence::grammar::*;
use crate::sentence::pieces::{Piece, any};

/// The words that limit a ban in the clause `at`. `options` are the names that the statement chooses or rules out.
pub(super) fn of_ban<'a>(clauses: &[Clause<'a>], at: usize, options: &[Id]) -> Vec<Piece<'a>> {
    // `Sessions are in Postgres, not Redis` speaks of sessions throughout.
    let start = start_of_thought(clauses, at);
    // `No Redis, in tests`.
    let added = clauses.get(at + 1).filter(|next| next.pieces[0].has(SCOPE) && next.opener & (BREAK | CONTRAST) == 0);
    let clauses = [&clauses[at]].into_iter().chain(&clauses[start..at]).chain(added);
    clauses.flat_map(|clause| words(&clause.pieces, options)).collect()
}

/// The terms of a clause, less those that say what is chosen, or why.
pub(super) fn words<'a>(pieces: &[Piece<'a>], options: &[Id]) -> Vec<Piece<'a>> {
    let is_option = |piece: &Piece<'_>| piece.is_name() && piece.term().is_some_and(|term| options.contains(&term.id));
    let mut awaits_successor = any(pieces, LEAVING) || any(pieces, CHANGE) && any(pieces, FROM);
    let mut counts = true;
    let mut found = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let previous = pieces[..at].last();
        let follows = |cues| previous.is_some_and(|previous| previous.has(cues));
        let follows_option = previous.is_some_and(is_option);
        if is_option(piece) {
            counts |= !follows(MEANS | PLACE);
        } else if piece.has(HINDSIGHT) && follows(VERDICT | GONE | FAULT) {
            break;
        } else if follows_option && awaits_successor && piece.has(MEANS | PLACE | PURPOSE) {
            awaits_successor = false;
            counts = false;
        } else if piece.has(USE) {
            // In `code that uses async must not use X`, the first verb chooses nothing.
            counts &= pieces[at..].windows(2).any(|pair| pair[0].has(NEGATION) && pair[1].has(LINK));
        } else if piece.has(NEUTRAL | EXAMPLE) || follows_option && piece.has(WRAPPER) {
            continue;
        } else if piece.has(FAVOUR) || follows_option && piece.has(AND | OR) {
            counts = false;
        } else if piece.has(SCOPE) {
            counts = true;
        } else if piece.has(REMARK) && !follows(REMARK) {
            counts = false;
        } else if counts && piece.term().is_some() && !piece.has(GONE) {
            found.push(piece.clone());
        }
    }
    found
}

/// Whether what follows a ban says nothing more, or opens its scope.
pub(super) fn is_end_or_scope<'a>(rest: impl IntoIterator<Item = &'a Piece<'a>>) -> bool {
    let next = rest.into_iter().find(|piece| !piece.has(LINK));
    next.is_none_or(|next| next.has(SCOPE | INSTEAD | CONDITION | AND | OR | COMMA | REMARK | FAVOUR))
}
