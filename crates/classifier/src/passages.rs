//! Checks what an agent claims against what the user wrote.

use std::ops::Range;

use forge_language::Form;

use crate::cues;
use crate::finding::{Passage, Tone};
use crate::scored::{Scored, contains, overlap};
use crate::select::leans_back;
use crate::tone;
use crate::turn::{Sentence, Turn};
use crate::words::QUOTATION;

/// How many places with the same words are compared.
const MOST_PLACES: usize = 16;

pub(crate) fn all(scored: &Scored<'_>) -> Vec<Passage> {
    scored.turn.sentences.iter().map(|sentence| passage(scored, &sentence.clauses)).collect()
}

fn passage(scored: &Scored<'_>, clauses: &Range<usize>) -> Passage {
    let turn = &scored.turn;
    let sentences = turn.sentences_of(clauses);
    let within = |sentence: usize| {
        let whole = &turn.sentences[sentence].clauses;
        tone::of(scored, &(whole.start.max(clauses.start)..whole.end.min(clauses.end)))
    };
    Passage {
        sentence: turn.text[turn.bytes_of(&turn.clauses_of(&sentences))].to_owned(),
        tone: sentences.map(within).find(|tone| *tone != Tone::Plain).unwrap_or(Tone::Plain),
    }
}

pub(crate) fn find(scored: &Scored<'_>, quote: &str) -> Option<Passage> {
    let turn = &scored.turn;
    let wanted: String = folded(quote.trim().trim_end_matches(['.', '。', '!', ','])).collect();
    if !wanted.contains(char::is_alphanumeric) {
        return None;
    }
    // The user's words, folded, and for each byte of them the token that it came from.
    let (mut own, mut sources) = (String::new(), Vec::new());
    for at in turn.clauses.iter().flat_map(|clause| clause.tokens.clone()) {
        own.extend(folded(&turn.text[turn.tokens[at].span.clone()]));
        sources.resize(own.len(), at);
    }
    let is_word_edge = |at: usize| {
        at == 0 || at == own.len() || sources[at - 1] != sources[at] || turn.tokens[sources[at]].text.starts_with('<')
    };
    let places = own.match_indices(&wanted).map(|(start, _)| start..start + wanted.len());
    let found = places
        .filter(|place| is_word_edge(place.start) && is_word_edge(place.end))
        .map(|place| sources[place.start]..sources[place.end - 1] + 1)
        .filter(|tokens| {
            turn.tokens[tokens.clone()].iter().any(|token| !token.is(QUOTATION) && token.form != Form::Mark)
        })
        .filter_map(|tokens| clauses_holding(turn, &tokens))
        .take(MOST_PLACES)
        .map(|clauses| passage(scored, &clauses));
    // Words that stand twice are plain only if they are plain in both places.
    found.min_by_key(|passage| passage.tone == Tone::Plain)
}

/// The characters that count when texts are compared.
fn folded(text: &str) -> impl Iterator<Item = char> {
    let counts = |c: &char| !c.is_whitespace() && !"\"'`‘’“”„«»「」*".contains(*c);
    text.chars().filter(counts).flat_map(char::to_lowercase)
}

fn clauses_holding(turn: &Turn<'_>, tokens: &Range<usize>) -> Option<Range<usize>> {
    let start = turn.clauses.iter().position(|clause| overlap(&clause.tokens, tokens))?;
    let length = (start + 1..=turn.clauses.len()).position(|end| contains(&turn.tokens_of(&(start..end)), tokens))?;
    Some(start..start + length + 1)
}

pub(crate) fn accepts(scored: &Scored<'_>) -> bool {
    let turn = &scored.turn;
    let Some(first) = turn.sentences.first() else { return false };
    let (opening, clause) = (&(0..1), &turn.clauses[0]);
    let is_short = turn.substance(clause.tokens.clone()) <= 2;
    // "Right" and "fine" agree only when they stand alone, unlike in "right click is broken".
    let after_yes = clause.tokens.clone().find(|at| turn.notes[*at].cues & cues::YES == 0);
    let says_yes = turn.notes[clause.tokens.start].opens & cues::YES != 0
        && after_yes.is_none_or(|at| turn.tokens[at].form == Form::Mark || turn.substance(clause.tokens.clone()) == 0);
    let goes_on_to_a_task = after_yes.is_some_and(|yes| {
        (yes..clause.tokens.end)
            .any(|at| turn.notes[at].cues & cues::YES == 0 && turn.notes[at].opens & cues::ORDER != 0)
    });
    let commits = clause.cues & (cues::FIRM | cues::CHOOSE) != 0
        || clause.tokens.clone().skip(1).any(|at| turn.notes[at].cues & cues::YES != 0)
            && turn.substance(clause.tokens.clone()) == 0;
    let is_mere_ok =
        goes_on_to_a_task && matches!(&*turn.tokens[0].text, "ok" | "okay" | "alright" | "right" | "great" | "好");
    let is_agreement = |at: &usize| turn.notes[*at].cues & (cues::YES | cues::FIRM) != 0;
    // A next sentence that points back can still object: "ok. Not yet though."
    let refers_back =
        |next: &&Sentence| turn.substance(turn.tokens_of(&next.clauses)) == 0 || leans_back(turn, &next.clauses);
    let end = turn.sentences.get(1).filter(refers_back).unwrap_or(first).clauses.end;
    let objects = turn.tokens_of(&(0..end)).filter(|at| !is_agreement(at)).any(|at| {
        turn.notes[at].cues
            & (cues::NEGATION | cues::NO | cues::DISMISS | cues::CONTRAST | cues::CHANGE | cues::TROUBLE)
            != 0
            && !turn.tokens[at].is("now")
    });
    let verdict = tone::judge(scored, opening);
    (says_yes && !is_mere_ok || commits && is_short)
        && !objects
        && !verdict.is_doubtful
        && tone::of(scored, opening) == Tone::Plain
}
