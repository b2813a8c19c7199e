//! Text that the user hands over to be translated, checked or compared.

use std::ops::Range;

use crate::classifier::finding::Tone;
use crate::classifier::turn::Turn;
use crate::classifier::wording::{self, Excerpt};
use crate::classifier::words::QUOTATION;

/// Reported for a text to work on, hedged for an example or one option of several, and otherwise plain.
pub(crate) fn tone(turn: &Turn<'_>, clauses: &Range<usize>) -> Tone {
    let excerpt = |tokens| Excerpt::new(turn, tokens);
    let tokens_of = |sentence: usize| turn.tokens_of(&turn.sentences[sentence].clauses);
    let sentence = turn.clauses[clauses.start].sentence;

    let opens_text =
        |at: &usize| turn.tokens[*at].is(":") || turn.tokens[*at].is(QUOTATION) && at + 2 >= tokens_of(sentence).end;
    let colon = (tokens_of(sentence).start..turn.tokens_of(clauses).end).take(24).find(opens_text);
    // A label is short, unlike a statement that happens to hold a colon.
    let label = colon.map(|colon| tokens_of(sentence).start..colon).filter(|label| turn.length(label.clone()) <= 8);
    let introductions: Vec<_> =
        label.into_iter().chain(turn.sentences[sentence].introduction.map(tokens_of)).map(excerpt).collect();
    let points_here = |before: Range<usize>| {
        let asks = turn.tokens[before.end - 1].is("?");
        let before = excerpt(before);
        before.has(wording::POINTS_AHEAD) && (asks || before.has(wording::PRESENTS))
    };
    match () {
        () if introductions.iter().any(|words| words.has(wording::PRESENTS)) => Tone::Reported,
        () if sentence.checked_sub(1).map(tokens_of).is_some_and(points_here) => Tone::Reported,
        () if introductions.iter().any(|words| words.has(wording::SUPPOSES)) => Tone::Hedged,
        () => Tone::Plain,
    }
}
