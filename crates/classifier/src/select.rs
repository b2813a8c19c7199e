//! Chooses which parts of a turn are findings.

use std::ops::Range;

use crate::cues;
use crate::odds::Odds;
use crate::scored::{Scored, contains, overlap};
use crate::tone;
use crate::turn::Turn;

const MOST_FINDINGS: usize = 8;
/// A turn's later findings need this probability, since nothing else speaks for them.
const FURTHER_FROM: f32 = 0.85;
/// A clause below this probability is a task or chatter around the statement.
const ASIDE_BELOW: f32 = 0.3;

pub(crate) struct Part {
    pub(crate) clauses: Range<usize>,
    pub(crate) odds: Odds,
}

/// The lasting parts, in the order of the turn.
pub(crate) fn parts(scored: &Scored<'_>, notice: f32) -> Vec<Part> {
    let turn = &scored.turn;
    let mut ranked: Vec<_> = scored.windows.iter().map(|(run, odds)| (run, tempered(scored, run, odds))).collect();
    ranked.retain(|(_, odds)| odds.lasting() >= notice);
    ranked.sort_by(|a, b| b.1.lasting().total_cmp(&a.1.lasting()));
    let Some((best, best_odds)) = ranked.first().copied() else { return Vec::new() };

    let mut found = statements(scored, best);
    for (run, odds) in &ranked[1..] {
        let is_new = turn.sentences_of(run).len() == 1 && !found.iter().any(|other| overlap(other, run));
        if found.len() < MOST_FINDINGS && is_new && odds.lasting() >= FURTHER_FROM && stands_alone(scored, run) {
            found.extend(statements(scored, run));
        }
    }
    found.truncate(MOST_FINDINGS);
    found.sort_by_key(|run| run.start);
    match found.as_slice() {
        // The words around a lone statement often carry its weight: "Postgres for orders. Settled."
        [only] => vec![Part { clauses: only.clone(), odds: best_odds }],
        _ => found.into_iter().map(|clauses| Part { odds: scored.odds(&clauses), clauses }).collect(),
    }
}

/// The odds of a window, pulled towards those of its surroundings. A long turn has many windows, and one of them
/// would look lasting by chance.
fn tempered(scored: &Scored<'_>, run: &Range<usize>, odds: &Odds) -> Odds {
    let sentences = scored.turn.clauses_of(&scored.turn.sentences_of(run));
    odds.blend(&odds.blend(&scored.odds(&sentences)))
}

/// The statements within a lasting window: one, or several that each stand alone.
fn statements(scored: &Scored<'_>, window: &Range<usize>) -> Vec<Range<usize>> {
    let turn = &scored.turn;
    let sentences = turn.sentences_of(window);
    if sentences.len() == 1 {
        return split(scored, widened(scored, window.clone()));
    }
    let mut each: Vec<_> = turn.sentences[sentences].iter().map(|sentence| sentence.clauses.clone()).collect();
    let weight = |run: &Range<usize>| {
        let tokens = turn.tokens_of(run);
        let has_subject = turn.substance(tokens.clone()) > 0 && !leans_back(turn, run);
        scored.odds(run).lasting() + f32::from(has_subject) * 0.5 + f32::from(turn.names_technology(tokens)) * 0.1
    };
    each.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    split(scored, trimmed(scored, each.swap_remove(0)))
}

/// Adds the neighbouring clauses of the sentence, up to a task or chatter.
fn widened(scored: &Scored<'_>, mut run: Range<usize>) -> Range<usize> {
    let sentence = scored.turn.clauses_of(&scored.turn.sentences_of(&run));
    while run.start > sentence.start && !is_aside(scored, run.start - 1, &run) {
        run.start -= 1;
    }
    while run.end < sentence.end && !is_aside(scored, run.end, &run) {
        run.end += 1;
    }
    trimmed(scored, run)
}

fn trimmed(scored: &Scored<'_>, mut run: Range<usize>) -> Range<usize> {
    while run.len() > 1 && is_aside(scored, run.end - 1, &(run.start..run.end - 1)) {
        run.end -= 1;
    }
    while run.len() > 1 && is_aside(scored, run.start, &(run.start + 1..run.end)) {
        run.start += 1;
    }
    run
}

fn is_aside(scored: &Scored<'_>, clause: usize, rest: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let lasting = scored.odds(&(clause..clause + 1)).lasting();
    let is_needed = turn.substance(turn.tokens_of(rest)) == 0 || clause < rest.start && leans_back(turn, rest);
    let limit = if tone::is_task(turn, clause) { FURTHER_FROM } else { ASIDE_BELOW };
    !is_needed && lasting < limit && lasting < scored.odds(rest).lasting() - 0.2
}

/// Parts a sentence that holds two statements, such as a firm one and an open one.
fn split(scored: &Scored<'_>, run: Range<usize>) -> Vec<Range<usize>> {
    let turn = &scored.turn;
    let are_two = |at: &usize| {
        let (left, right) = (run.start..*at, *at..run.end);
        let holds = |part: &Range<usize>| stands_alone(scored, part) && scored.odds(part).lasting() >= 0.6;
        let is_hedged = |part: &Range<usize>| tone::of(scored, part) != crate::Tone::Plain;
        let is_rule = |part: &Range<usize>| turn.cues_of(part) & (cues::RULE | cues::ALWAYS | cues::LIMIT) != 0;
        holds(&left) && holds(&right) && (is_hedged(&left) != is_hedged(&right) || is_rule(&left) && is_rule(&right))
    };
    // Only short runs have windows for both halves.
    match (run.start + 1..run.end).take(3).find(are_two) {
        Some(at) => vec![run.start..at, at..run.end],
        None => vec![run],
    }
}

fn stands_alone(scored: &Scored<'_>, run: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let tokens = turn.tokens_of(run);
    let sentence = turn.clauses_of(&turn.sentences_of(run));
    let is_introduction = contains(run, &sentence) && turn.tokens[tokens.end - 1].is(":");
    (turn.substance(tokens.clone()) >= 2 || turn.names_technology(tokens))
        && !leans_back(turn, run)
        && !is_introduction
        && turn.clauses[run.start].opening & (cues::REASON | cues::CONDITION | cues::OR) == 0
}

/// Whether some clauses need what came before to be understood: "we're not doing that", "it's final".
pub(crate) fn leans_back(turn: &Turn<'_>, run: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(run);
    let points_back = |at: usize| {
        let is_article =
            at + 1 < tokens.end && !turn.tokens[at].is("it") && turn.notes[at + 1].cues & !cues::FUNCTION != 0;
        turn.notes[at].cues & cues::ANAPHOR != 0
            && turn.notes[at].cues & (cues::PROJECT | cues::FIRM) == 0
            && !is_article
    };
    let first_content = tokens.clone().find(|at| turn.is_content(*at)).unwrap_or(tokens.end);
    !turn.names_technology(tokens.clone())
        && turn.substance(tokens.clone()) <= 2
        && (tokens.start..first_content)
            .any(|at| points_back(at) || turn.notes[at].cues & cues::ANAPHOR != 0 && first_content == tokens.end)
}
