//! Finds why something was chosen.

use std::ops::Range;

use forge_language::Form;

use super::wording::{self, Excerpt};
use crate::cues;
use crate::scored::Scored;
use crate::tone;

/// Cuts a reason off the end of `excerpt`.
pub(super) fn split_off(excerpt: &mut Excerpt<'_>) -> Option<String> {
    let (turn, Range { start, end }) = (excerpt.turn, excerpt.tokens.clone());
    let after_pause = excerpt
        .phrases(wording::AS)
        .filter(|marker| marker.start > start && excerpt.is_pause(marker.start - 1))
        .filter(|marker| excerpt.phrase_at(marker.end, wording::AUXILIARY).is_none());
    let marker = excerpt.phrases(wording::BECAUSE).chain(after_pause).find(|marker| {
        let rest = marker.end..end;
        // "since March" and "as of today" tell the time.
        let tells_time = turn
            .tokens
            .get(marker.end)
            .is_some_and(|next| next.form == Form::Number || next.is("of") || next.is("last"))
            || turn.tokens[marker.start].is("since") && turn.length(rest.clone()) < 3;
        turn.substance(start..marker.start) > 0 && turn.length(rest) > 0 && !tells_time
    })?;
    // In "X is slow because of Y, so we use Z" the statement comes after the reason.
    let resumes = |at: usize| turn.notes[at].opens & cues::LINK != 0 && excerpt.is_pause(at - 1);
    if (marker.end..end).any(resumes) {
        return None;
    }
    let keeps_pronoun = turn.tokens[marker.start].is("cause");
    let text = if keeps_pronoun { marker.start + 1 } else { marker.end };
    let mut reason = excerpt.text_of(text..end)?;
    if turn.tokens[marker.start - 1].is("(") && reason.ends_with(')') {
        reason.pop();
    }
    excerpt.tokens.end = marker.start;
    Some(reason)
}

/// A reason with the rest of its sentence, without which "because X, which we used before, got dear" says something else.
pub(super) fn completed(scored: &Scored<'_>, clauses: &Range<usize>, reason: String) -> String {
    let turn = &scored.turn;
    let sentence = &turn.sentences[turn.clauses[clauses.end - 1].sentence].clauses;
    let goes_on = |at: &usize| {
        let clause = &turn.clauses[*at];
        let starts_afresh =
            clause.opening & (cues::CONTRAST | cues::LINK) != 0 || turn.tokens[clause.tokens.start - 1].is(";");
        !starts_afresh
            && !tone::is_task(turn, *at)
            && !tone::asks(scored, *at)
            && scored.odds(&(*at..at + 1)).lasting() < 0.8
    };
    let rest =
        (clauses.end..sentence.end).take_while(goes_on).last().map(|last| turn.tokens_of(&(clauses.end..last + 1)));
    match rest.and_then(|tokens| Excerpt::new(turn, tokens.clone()).text_of(tokens)) {
        Some(rest) => format!("{reason}{}{rest}", if turn.is_chinese() { "，" } else { ", " }),
        None => reason,
    }
}

/// Cuts off a reason that opens `excerpt`: "Because of X, we use Y", or "X is too slow, so we use Y".
pub(super) fn split_off_opening(excerpt: &mut Excerpt<'_>) -> Option<String> {
    let (turn, Range { start, end }) = (excerpt.turn, excerpt.tokens.clone());
    let from = excerpt.phrase_at(start, wording::BECAUSE)?;
    let comma = (from..end).find(|at| turn.tokens[*at].is(","))?;
    let reason = excerpt.text_of(from..comma).filter(|_| turn.substance(comma..end) > 0)?;
    excerpt.tokens.start = comma + 1;
    Some(reason)
}

/// `clauses` without a last one that only gives a merit: "We use X, it's cheaper".
pub(super) fn without_merit(scored: &Scored<'_>, clauses: &Range<usize>) -> Range<usize> {
    let rest = clauses.start..clauses.end - 1;
    let is_reason = !rest.is_empty()
        && scored.odds(&rest).lasting() >= 0.8
        && scored.odds(&(rest.end..clauses.end)).lasting() < 0.5
        && scored.turn.substance(scored.turn.tokens_of(&rest)) > 0
        && scored.turn.cues_of(&(rest.end..clauses.end)) & (cues::VETOING | cues::REASON | cues::CONTRAST) == 0
        && nearby(scored, &rest).is_some();
    if is_reason { rest } else { clauses.clone() }
}

/// The clause after a statement, if that speaks of its merits, or the clause before "so".
pub(super) fn nearby(scored: &Scored<'_>, clauses: &Range<usize>) -> Option<String> {
    let turn = &scored.turn;
    let first = &turn.clauses[clauses.start];
    let concludes = matches!(&*turn.tokens[first.tokens.start].text, "so" | "所" | "deshalb" | "daher");
    if concludes && turn.sentences[first.sentence].clauses.start < clauses.start {
        let before = turn.clauses[clauses.start - 1].tokens.clone();
        return Excerpt::new(turn, before.clone()).text_of(before);
    }
    let next = turn.clauses.get(clauses.end)?;
    let rest_of_sentence =
        (clauses.end..turn.sentences[next.sentence].clauses.end).take_while(|at| !tone::is_task(turn, *at));
    let tokens = turn.tokens_of(&(clauses.end..rest_of_sentence.last()? + 1));
    let excerpt = Excerpt::new(turn, tokens.clone());
    if let Some(from) = excerpt.phrase_at(tokens.start, wording::BECAUSE) {
        return excerpt.text_of(from..tokens.end);
    }
    let is_other = next.cues & (cues::REQUEST | cues::HEDGE | cues::UNSETTLED | cues::RULE | cues::LOCAL) != 0;
    let is_other = is_other || scored.odds(&(clauses.end..clauses.end + 1)).lasting() >= 0.8;
    (excerpt.has(wording::MERIT) && !is_other && !turn.tokens[tokens.end - 1].is("?"))
        .then(|| excerpt.text_of(tokens))?
}
