//! Whether a turn is worth a reminder to the agent. Being wrong costs one line.

use crate::classifier::cues::{self, Cues};
use crate::classifier::scored::Scored;
use crate::classifier::turn::{Sentence, Turn};
use crate::classifier::wording::{self, Excerpt};

/// People who settle something explain it, while everyday turns are short or mostly pasted. In words.
const EXPLAINS_FROM: usize = 12;
const EXPLAINS_AT_LENGTH_FROM: usize = 30;
const LASTING_FROM: f32 = 0.6;

/// For a language that the reader does not know.
pub(crate) fn by_shape(turn: &Turn<'_>) -> bool {
    turn.length(0..turn.tokens.len()) >= EXPLAINS_FROM && !turn.has_paste
}

pub(crate) fn by_words(scored: &Scored<'_>, previous: Option<&Turn<'_>>) -> bool {
    let turn = &scored.turn;
    turn.length(0..turn.tokens.len()) >= EXPLAINS_AT_LENGTH_FROM
        && !turn.has_paste
        && turn.groups(0..turn.tokens.len()) & cues::TROUBLE == 0
        || turn.sentences.iter().any(|sentence| prescribes(scored, sentence))
        || previous.is_some_and(|previous| accepts_proposal(turn, previous))
}

/// Whether a sentence says how things should be.
fn prescribes(scored: &Scored<'_>, sentence: &Sentence) -> bool {
    const PRESCRIBING: Cues = cues::ALWAYS | cues::RULE | cues::DISMISS;
    let turn = &scored.turn;
    let clauses = &sentence.clauses;
    let (tokens, groups) = (turn.tokens_of(clauses), turn.cues_of(clauses));
    let is_question = turn.asks(clauses) && groups & cues::REQUEST == 0;
    let forbids = |at: usize| turn.clauses[at].opening & cues::NO != 0;
    let is_worded_so = || {
        groups & PRESCRIBING != 0
            || clauses.clone().any(forbids)
            || Excerpt::new(turn, tokens.clone()).has(wording::WISH | wording::SHOULD | wording::INSTEAD_OF)
    };
    let seems_so = scored.odds(clauses).lasting() >= LASTING_FROM && !turn.has_paste && groups & cues::TROUBLE == 0;
    !is_question && turn.substance(tokens.clone()) > 0 && (seems_so || is_worded_so())
}

fn accepts_proposal(turn: &Turn<'_>, previous: &Turn<'_>) -> bool {
    let Some(first) = turn.clauses.first() else { return false };
    let agrees = first.opening & cues::YES != 0 || first.cues & (cues::ORDINAL | cues::CHOOSE) != 0;
    let proposes =
        |sentence: &Sentence| Excerpt::new(previous, previous.tokens_of(&sentence.clauses)).has(wording::PROPOSES);
    agrees && turn.substance(0..turn.tokens.len()) <= 2 && previous.sentences.iter().rev().take(8).any(proposes)
}
