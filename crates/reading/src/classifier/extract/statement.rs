//! Cuts the lead-in and the sign-off from a statement.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::cues;
use crate::classifier::wording::{self, Excerpt};

pub(super) fn tidy(excerpt: &mut Excerpt<'_>) {
    excerpt.tokens = excerpt.trim(excerpt.tokens.clone());
    while let Some(rest) = without_opening(excerpt).or_else(|| without_ending(excerpt)) {
        if excerpt.turn.substance(rest.clone()) == 0 {
            return;
        }
        excerpt.tokens = rest;
    }
}

fn without_opening(excerpt: &Excerpt<'_>) -> Option<Range<usize>> {
    let start = excerpt.tokens.start;
    let aside = excerpt.phrase_at(start, wording::ASIDE).filter(|end| excerpt.is_pause(*end));
    let is_whole_word = |end: &usize| {
        excerpt.is_pause(*end) || excerpt.turn.tokens.get(*end).is_some_and(|next| next.form != Form::Mark)
    };
    let lead_in = excerpt.phrase_at(start, wording::LEAD_IN | wording::REMEMBER).filter(is_whole_word);
    Some(excerpt.trim(aside.max(lead_in).max(empty_preamble(excerpt))?..excerpt.tokens.end))
}

fn without_ending(excerpt: &Excerpt<'_>) -> Option<Range<usize>> {
    let Range { start, end } = excerpt.tokens;
    let is_last = |aside: &Range<usize>| aside.end == end && aside.start > start && excerpt.is_pause(aside.start - 1);
    Some(excerpt.trim(start..excerpt.phrases(wording::ASIDE).find(is_last)?.start))
}

/// The end of a preamble that says nothing, as in "ok I've made the call: ...".
fn empty_preamble(excerpt: &Excerpt<'_>) -> Option<usize> {
    let turn = excerpt.turn;
    let colon = excerpt.tokens.clone().find(|at| turn.tokens[*at].is(":"))?;
    // "Decision for this project:" only announces, while "The stack:" names the subject.
    let announces = turn.notes[excerpt.tokens.start..colon].iter().any(|note| note.cues & cues::FIRM != 0);
    let meaningful = if announces { MEANINGFUL & !(cues::PROJECT | cues::LOCAL) } else { MEANINGFUL };
    let matters = |at: usize| turn.is_content(at) || turn.notes[at].cues & meaningful != 0;
    (!(excerpt.tokens.start..colon).any(matters)).then_some(colon + 1)
}

/// Groups that change what a statement means.
const MEANINGFUL: u64 = cues::NEGATION
    | cues::DISMISS
    | cues::RULE
    | cues::ALWAYS
    | cues::OPEN
    | cues::PROJECT
    | cues::LOCAL
    | cues::UNSETTLED;
