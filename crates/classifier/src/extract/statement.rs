//! Makes the user's words read well alone.

use forge_language::technology::Technology;
use forge_language::{Form, tokenize};

use super::wording::{self, Excerpt};
use crate::cues;
use crate::turn::Turn;

const LONGEST: usize = 300;

/// The excerpt without its lead-in and its sign-off. A leaning loses its hedges too.
pub(super) fn tidied(mut excerpt: Excerpt<'_>, is_leaning: bool) -> String {
    let hedges = |groups| if is_leaning { groups } else { 0 };
    excerpt.tokens = excerpt.trim(excerpt.tokens.clone());
    drop_openings(&mut excerpt, wording::LEAD_IN | hedges(wording::HEDGE_OPENING | wording::MODAL_OPENING));
    drop_endings(&mut excerpt, hedges(wording::HEDGE_ENDING | wording::HEDGE_ADVERB));
    let adverbs: Vec<_> = excerpt
        .phrases(hedges(wording::HEDGE_ADVERB))
        .filter(|adverb| {
            !excerpt.is_pause(adverb.end) && adverb.start > excerpt.tokens.start && !excerpt.is_pause(adverb.start - 1)
        })
        .collect();
    let kept = excerpt.tokens.clone().filter(|at| !adverbs.iter().any(|adverb| adverb.contains(at)));
    capitalised(&excerpt.render(kept))
}

pub(super) fn drop_openings(excerpt: &mut Excerpt<'_>, groups: u64) {
    loop {
        let start = excerpt.tokens.start;
        let aside = excerpt.phrase_at(start, wording::ASIDE).filter(|end| excerpt.is_pause(*end));
        let is_whole_word = |end: &usize| {
            excerpt.is_pause(*end) || excerpt.turn.tokens.get(*end).is_some_and(|next| next.form != Form::Mark)
        };
        // "We might need X" leaves no imperative behind.
        let needs_subject = |end: &usize| {
            excerpt.phrase_at(start, wording::MODAL_OPENING) == Some(*end)
                && excerpt.phrase_at(*end, wording::STATE).is_some()
        };
        let opening = excerpt.phrase_at(start, groups).filter(|end| is_whole_word(end) && !needs_subject(end));
        let Some(end) = aside.max(opening).max(empty_preamble(excerpt)) else { return };
        let rest = excerpt.trim(end..excerpt.tokens.end);
        if excerpt.turn.substance(rest.clone()) == 0 {
            return;
        }
        excerpt.tokens = rest;
    }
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

fn drop_endings(excerpt: &mut Excerpt<'_>, hedges: u64) {
    loop {
        let is_last =
            |phrase: &std::ops::Range<usize>| phrase.end == excerpt.tokens.end && phrase.start > excerpt.tokens.start;
        let aside =
            excerpt.phrases(wording::ASIDE).find(|phrase| is_last(phrase) && excerpt.is_pause(phrase.start - 1));
        let Some(ending) = aside.or_else(|| excerpt.phrases(hedges).find(is_last)) else { return };
        let rest = excerpt.trim(excerpt.tokens.start..ending.start);
        if excerpt.turn.substance(rest.clone()) == 0 {
            return;
        }
        excerpt.tokens = rest;
    }
}

/// Leaves names such as `iOS`, `pnpm` and `main.rs` as they are.
pub(super) fn capitalised(text: &str) -> String {
    let word = text.split([' ', ',', ':', '\'', '’', '-']).next().unwrap_or_default();
    let may_be_name = cues::TABLE.all(&tokenize(word)).iter().any(|phrase| phrase.value & cues::NAME != 0);
    let is_lower_case_name = may_be_name && Technology::named(word).is_some_and(|known| known.name() == word);
    let mut rest = text.chars();
    match rest.next() {
        Some(first) if word.chars().all(char::is_lowercase) && !is_lower_case_name => {
            first.to_uppercase().chain(rest).collect()
        }
        _ => text.to_owned(),
    }
}

pub(super) fn shortened(text: String) -> String {
    if text.chars().nth(LONGEST).is_none() {
        return text;
    }
    let start: String = text.chars().take(LONGEST - 1).collect();
    let whole_words = start.rfind(' ').filter(|space| *space > start.len() / 2).unwrap_or(start.len());
    format!("{}…", &start[..whole_words])
}

/// Says that `statement` is ruled out, in the language of the turn.
pub(super) fn ruled_out(turn: &Turn<'_>, statement: &str) -> String {
    const GERMAN: &[&str] = &["wir", "ich", "nicht", "der", "das", "und", "nein", "nee", "für", "ist", "kein", "keine"];
    match () {
        () if turn.is_chinese() => format!("不采用：{statement}"),
        () if turn.tokens.iter().any(|token| GERMAN.contains(&&*token.text)) => format!("Verworfen: {statement}"),
        () => format!("Ruled out: {statement}"),
    }
}
