//! Text that the user hands over to be translated, checked or compared.

use std::ops::Range;

use super::MOST_TOKENS;
use super::wording::{self, Excerpt};
use crate::turn::Turn;

pub(crate) fn is_presented(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    let excerpt =
        |tokens: Range<usize>| Excerpt::new(turn, tokens.end.saturating_sub(MOST_TOKENS).max(tokens.start)..tokens.end);
    let tokens_of = |sentence: usize| turn.tokens_of(&turn.sentences[sentence].clauses);
    let sentence = turn.clauses[clauses.start].sentence;

    let colon = (tokens_of(sentence).start..turn.tokens_of(clauses).end).find(|at| turn.tokens[*at].is(":"));
    // A label is short, unlike a statement that happens to hold a colon.
    let label = colon.map(|colon| tokens_of(sentence).start..colon).filter(|label| turn.length(label.clone()) <= 8);
    let mut introductions = label.into_iter().chain(turn.sentences[sentence].introduction.map(tokens_of));
    let points_here = |before: Range<usize>| {
        let (asks, before) = (turn.tokens[before.end - 1].is("?"), excerpt(before));
        before.has(wording::POINTS_AHEAD) && (asks || before.has(wording::PRESENTS))
    };
    introductions.any(|tokens| excerpt(tokens).has(wording::PRESENTS))
        || sentence.checked_sub(1).map(tokens_of).is_some_and(points_here)
}
