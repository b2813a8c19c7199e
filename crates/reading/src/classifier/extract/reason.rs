//! Finds why something was chosen.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::scored::Scored;
use crate::classifier::wording::{self, Excerpt};
use crate::classifier::{cues, tone};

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
    // The statement goes on after the reason in "X is slow because of Y, so we use Z" and "because of Y, except in Z".
    let aside = aside(excerpt, marker.end..end);
    let resumes = |at: usize| {
        turn.notes[at].opens & (cues::CONTRAST | cues::CONDITION) != 0
            || excerpt.is_pause(at - 1) && at > marker.end && !aside.contains(&(at - 1))
            || turn.tokens[at - 1].is(")") && !excerpt.is_pause(at)
    };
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

/// The remark on a reason's subject, with both its commas: "Heroku, which we used before, got too expensive".
fn aside(excerpt: &Excerpt<'_>, reason: Range<usize>) -> Range<usize> {
    let turn = excerpt.turn;
    let mut commas = (reason.start..reason.end.saturating_sub(1)).filter(|at| turn.tokens[*at].is(","));
    let (Some(open), Some(close)) = (commas.next(), commas.next()) else { return 0..0 };
    let describes = matches!(&*turn.tokens[open + 1].text, "which" | "who" | "whose" | "where" | "our" | "the" | "a");
    let starts_anew = turn.notes[close + 1].opens
        & (cues::LINK | cues::DEPENDENT | cues::WE | cues::ME | cues::ANAPHOR | cues::ORDER | cues::REQUEST | cues::NO)
        != 0;
    // After "because of" a noun is the whole reason, so no verb is still to come.
    let is_complete = matches!(&*turn.tokens[reason.start - 1].text, "of" | "to");
    if describes && !starts_anew && !is_complete { open..close + 1 } else { 0..0 }
}

/// Cuts off a reason that opens `excerpt`: "Because of X, we use Y".
pub(super) fn split_off_opening(excerpt: &mut Excerpt<'_>) -> Option<String> {
    let (turn, Range { start, end }) = (excerpt.turn, excerpt.tokens.clone());
    let from = excerpt.phrase_at(start, wording::BECAUSE)?;
    let comma = (from..end).find(|at| turn.tokens[*at].is(","))?;
    let reason = excerpt.text_of(from..comma).filter(|_| turn.substance(comma..end) > 0)?;
    excerpt.tokens.start = comma + 1;
    Some(reason)
}

/// The sentence after a statement, if that gives its reason or speaks of its merits.
pub(super) fn following(scored: &Scored<'_>, clauses: &Range<usize>) -> Option<String> {
    let turn = &scored.turn;
    let next = &turn.sentences[turn.clauses.get(clauses.end)?.sentence].clauses;
    let tokens = turn.tokens_of(next);
    let excerpt = Excerpt::new(turn, tokens.clone());
    if let Some(from) = excerpt.phrase_at(tokens.start, wording::BECAUSE) {
        return excerpt.text_of(from..tokens.end);
    }
    let is_other = turn.cues_of(next) & (cues::REQUEST | cues::HEDGE | cues::UNSETTLED | cues::RULE | cues::LOCAL) != 0
        || next.clone().any(|at| tone::is_task(turn, at))
        || turn.asks(next)
        || scored.odds(next).lasting() >= 0.8;
    excerpt.text_of(tokens).filter(|_| excerpt.has(wording::MERIT) && !is_other)
}
