//! Finds the options that a statement weighs, passes over or gives up.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::cues;
use crate::classifier::wording::{self, Excerpt};
use crate::sentence;

const LONGEST_NAME: usize = 6;
const MOST_OPTIONS: usize = 8;

/// The tokens of each option in "A, B or C" or "between A and B".
pub(super) fn weighed(excerpt: &Excerpt<'_>) -> Vec<Range<usize>> {
    let turn = excerpt.turn;
    let tokens = excerpt.tokens.clone();
    let between = tokens.clone().find(|at| matches!(&*turn.tokens[*at].text, "between" | "zwischen"));
    let joins = |at: &usize| {
        turn.notes[*at].opens & cues::OR != 0
            || between.is_some_and(|between| between < *at) && matches!(&*turn.tokens[*at].text, "and" | "und")
    };
    let Some(or) = (tokens.start + 1..tokens.end).find(joins) else { return Vec::new() };
    let after = |or: usize| (or + 1..tokens.end).find(|at| turn.notes[*at].cues & cues::OR == 0).unwrap_or(tokens.end);
    let mut options = vec![name_before(excerpt, or)];
    // A list goes on backwards for as long as its items are names.
    while let Some(comma) = options[0].start.checked_sub(1).filter(|at| *at > tokens.start && turn.tokens[*at].is(","))
    {
        if !turn.notes[comma - 1].is_technology || options.len() == MOST_OPTIONS {
            break;
        }
        options.insert(0, name_before(excerpt, comma));
    }
    let mut next = Some(or);
    while let Some(or) = next.filter(|_| options.len() < MOST_OPTIONS) {
        let name = name_after(excerpt, after(or));
        next = Some(name.end).filter(|at| *at < tokens.end && turn.notes[*at].opens & cues::OR != 0);
        options.push(name);
    }
    options.retain(|name| turn.substance(name.clone()) > 0);
    if options.len() < 2 { Vec::new() } else { options }
}

fn name_before(excerpt: &Excerpt<'_>, end: usize) -> Range<usize> {
    let turn = excerpt.turn;
    let Range { start: first, end } = excerpt.trim(excerpt.tokens.start..end);
    if first < end && turn.notes[end - 1].is_technology {
        return (first..end).rfind(|at| !turn.notes[*at].continues_name).unwrap_or(first)..end;
    }
    let stops = |at: &usize| {
        excerpt.is_pause(*at)
            || turn.notes[*at].cues & (cues::UNSETTLED | cues::OPEN) != 0
            || *at + 1 < end && excerpt.phrase_at(*at, wording::OPTION_OPENING).is_some()
    };
    let earliest = first.max(end.saturating_sub(LONGEST_NAME));
    (earliest..end).rfind(stops).map_or(earliest, |stop| stop + 1)..end
}

fn name_after(excerpt: &Excerpt<'_>, start: usize) -> Range<usize> {
    let turn = excerpt.turn;
    let start = excerpt.trim(start..excerpt.tokens.end).start;
    let latest = excerpt.tokens.end.min(start + LONGEST_NAME);
    let stops = |at: &usize| {
        let ends_technology = turn.notes[*at - 1].is_technology && turn.tokens[*at].form == Form::Han;
        !turn.notes[*at].continues_name
            && (excerpt.is_pause(*at)
                || ends_technology
                || turn.tokens[*at].is(")")
                || turn.notes[*at].opens & cues::OR != 0
                || excerpt.phrase_at(*at, wording::BOUNDARY | wording::TO).is_some())
    };
    start..(start + 1..latest).find(stops).unwrap_or(latest.max(start))
}

/// "X" in "Y instead of X", "Y over X" and "Y, not X".
pub(super) fn passed_over(excerpt: &Excerpt<'_>) -> Option<String> {
    let turn = excerpt.turn;
    let follows_name = |marker: &Range<usize>| marker.start > excerpt.tokens.start;
    let over = excerpt.phrases(wording::OVER).filter(follows_name).filter(|marker| {
        turn.notes[marker.start - 1].is_technology && turn.notes.get(marker.end).is_some_and(|next| next.is_technology)
    });
    let not = excerpt.phrases(wording::NOT).filter(follows_name).filter(|marker| {
        (excerpt.is_pause(marker.start - 1) || turn.is_content(marker.start - 1) && turn.tokens[marker.start].is("not"))
            && turn.notes[marker.start].cues & (cues::UNSETTLED | cues::FIRM | cues::DISMISS | cues::RULE) == 0
    });
    excerpt
        .phrases(wording::INSTEAD_OF)
        .chain(over)
        .chain(not)
        .find_map(|marker| name(excerpt, name_after(excerpt, marker.end)))
}

/// "X" in "from X to Y", "replace X with Y" and "forget X".
pub(super) fn given_up(excerpt: &Excerpt<'_>) -> Option<String> {
    let exchanged = excerpt.phrases(wording::FROM).find_map(|from| {
        let to = excerpt.phrases(wording::TO).find(|to| to.start > from.end && to.start <= from.end + LONGEST_NAME)?;
        name(excerpt, from.end..to.start)
    });
    let dropped =
        || excerpt.phrases(wording::GIVING_UP).find_map(|marker| name(excerpt, name_after(excerpt, marker.end)));
    let ruled_out = || sentence::given_up(&excerpt.text_of(excerpt.tokens.clone())?).map(str::to_owned);
    exchanged.or_else(|| passed_over(excerpt)).or_else(dropped).or_else(ruled_out)
}

fn name(excerpt: &Excerpt<'_>, tokens: Range<usize>) -> Option<String> {
    excerpt.text_of(tokens.clone()).filter(|_| excerpt.turn.substance(tokens) > 0)
}
