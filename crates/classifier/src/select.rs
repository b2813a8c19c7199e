//! Chooses which parts of a turn are findings.

use std::ops::Range;

use crate::cues::{self, Cues};
use crate::odds::{Label, Odds};
use crate::scored::{Scored, contains, overlap};
use crate::tone;
use crate::turn::Turn;

const MOST_FINDINGS: usize = 8;
/// A turn's later findings need this probability, since nothing else speaks for them.
const FURTHER_FROM: f32 = 0.8;
/// A clause below this probability is a task or chatter around the statement.
const ASIDE_BELOW: f32 = 0.3;

pub(crate) struct Part {
    pub(crate) clauses: Range<usize>,
    pub(crate) odds: Odds,
}

/// The lasting parts, in the order of the turn.
pub(crate) fn parts(scored: &Scored<'_>, notice: f32) -> Vec<Part> {
    let mut ranked: Vec<_> = scored.windows.iter().map(|(run, odds)| (run, tempered(scored, run, odds))).collect();
    ranked.retain(|(_, odds)| odds.lasting() >= notice);
    ranked.sort_by(|a, b| b.1.lasting().total_cmp(&a.1.lasting()));
    let Some((best, best_odds)) = ranked.first().copied() else { return Vec::new() };

    let is_correction = best_odds.share(&Label::CORRECTING) >= 0.5;
    let mut found =
        if is_correction { vec![widened(scored, correction(scored, best))] } else { statements(scored, best) };
    for (run, _) in ranked[1..].iter().take_while(|(_, odds)| odds.lasting() >= FURTHER_FROM) {
        if found.len() < MOST_FINDINGS && !found.iter().any(|old| overlap(old, run)) {
            let mut further = statements(scored, run);
            further.retain(|new| stands_alone(scored, new) && found.iter().all(|old| is_distinct(scored, old, new)));
            found.extend(further);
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

/// Whether `new` is another matter than `old`, and not just more about how open that is.
fn is_distinct(scored: &Scored<'_>, old: &Range<usize>, new: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let is_near = old.start.max(new.start) <= old.end.min(new.end) + 1;
    let are_hedged = scored.odds(old).hedged() >= 0.5 && scored.odds(new).hedged() >= 0.5;
    let names_tool = |run| turn.names_technology(turn.tokens_of(run));
    !overlap(old, new) && !(is_near && are_hedged && !(names_tool(old) && names_tool(new)))
}

/// The odds of a window, pulled towards those of its whole sentence, since a clause can mislead on its own.
fn tempered(scored: &Scored<'_>, run: &Range<usize>, odds: &Odds) -> Odds {
    let sentences = scored.turn.clauses_of(&scored.turn.sentences_of(run));
    odds.blend(&scored.odds(&sentences))
}

/// The statements within a lasting window: one, or several that each stand alone.
fn statements(scored: &Scored<'_>, window: &Range<usize>) -> Vec<Range<usize>> {
    let turn = &scored.turn;
    let sentences = turn.sentences_of(window);
    if sentences.len() == 1 {
        return split(scored, widened(scored, window.clone()));
    }
    let weight = |sentence: &usize| {
        let run = &turn.sentences[*sentence].clauses;
        let tokens = turn.tokens_of(run);
        let has_subject = turn.substance(tokens.clone()) > 0 && !leans_back(turn, run);
        let poses_it =
            is_open(&scored.odds(window)) && (turn.cues_of(run) & cues::OR != 0 || tone::asks(scored, run.end - 1));
        scored.odds(run).lasting()
            + f32::from(has_subject) * 0.7
            + f32::from(poses_it && !tone::is_task(turn, run.start)) * 0.6
            + f32::from(turn.names_technology(tokens)) * 0.1
    };
    let main = sentences.clone().rev().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(sentences.start);
    let run = trimmed(scored, turn.sentences[main].clauses.clone());
    // A sentence with no verb of its own often only adds to the one before: "One queue. For mail, exports, all of it."
    let before = main.checked_sub(1).filter(|before| sentences.contains(before)).map(|at| &turn.sentences[at].clauses);
    match before.filter(|before| before.end == run.start && is_needed_before(scored, before, &run)) {
        Some(before) => std::iter::once(before.start..run.end).collect(),
        None => split(scored, run),
    }
}

fn is_needed_before(scored: &Scored<'_>, before: &Range<usize>, run: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let lasting = |run: &Range<usize>| scored.odds(run).lasting();
    lasting(run) < FURTHER_FROM
        && lasting(before) >= ASIDE_BELOW / 2.0
        && turn.substance(turn.tokens_of(before)) > 0
        && !tone::is_task(turn, before.start)
}

/// A correction tends to spread the old value and the new one over several clauses, and is one statement.
fn correction(scored: &Scored<'_>, window: &Range<usize>) -> Range<usize> {
    let turn = &scored.turn;
    let has_subject = |at: usize| turn.substance(turn.clauses[at].tokens.clone()) > 0;
    let lasting = |at: usize| scored.odds(&(at..at + 1)).lasting();
    let belongs = |at: &usize| {
        let clause = &turn.clauses[*at];
        let is_linked = clause.cues & cues::CHANGE != 0 || clause.opening & cues::ANAPHOR != 0;
        let limit = if tone::is_task(turn, *at) {
            FURTHER_FROM
        } else if is_linked {
            0.05
        } else {
            ASIDE_BELOW
        };
        has_subject(*at) && lasting(*at) >= limit && !tone::asks(scored, *at)
    };
    let mut near = window.start.saturating_sub(1)..turn.clauses.len().min(window.end + 2);
    match (near.clone().find(belongs), near.rfind(belongs)) {
        (Some(first), Some(last)) if overlap(&(first..last + 1), window) || !window.clone().any(has_subject) => {
            first..last + 1
        }
        _ => window.clone(),
    }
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

/// Whether a clause at the edge of a statement can go. In doubt it stays, since half a rule is a wrong rule.
fn is_aside(scored: &Scored<'_>, clause: usize, rest: &Range<usize>) -> bool {
    const OF_THE_MOMENT: Cues = cues::LOCAL | cues::CHATTER | cues::TROUBLE | cues::YOU;
    const FRAMING: Cues = cues::GOAL | cues::HEDGE | cues::RULE | cues::ALWAYS | cues::DISMISS | cues::OPEN;
    let turn = &scored.turn;
    let (lasting, kept) = (scored.odds(&(clause..clause + 1)).lasting(), turn.tokens_of(rest));
    let (own, is_before) = (&turn.clauses[clause], clause < rest.start);
    let is_referred_to =
        is_before && !turn.names_technology(kept.clone()) && kept.clone().any(|at| is_pronoun(turn, at));
    let limit = match () {
        () if turn.substance(kept.clone()) == 0 || is_referred_to => return false,
        () if tone::is_task(turn, clause) => FURTHER_FROM,
        () if tone::asks(scored, clause) && !is_open(&scored.odds(rest)) => FURTHER_FROM,
        () if is_before && is_open(&scored.odds(rest)) && own.cues & cues::CHATTER == 0 => return false,
        () if !is_before && turn.tokens[own.tokens.start].is("and") && own.opening & cues::ME == 0 => return false,
        () if is_before && own.cues & cues::FIRM != 0 && own.opening & cues::WE != 0 => return false,
        () if own.cues & OF_THE_MOMENT != 0 || own.opening & cues::ME != 0 && own.cues & FRAMING == 0 => ASIDE_BELOW,
        () if is_before && own.cues & FRAMING == 0 || turn.length(kept) >= 20 => ASIDE_BELOW,
        () => return false,
    };
    lasting < limit && lasting < scored.odds(rest).lasting() - 0.2
}

fn is_open(odds: &Odds) -> bool {
    odds.share(&[Label::Open, Label::BackToOpen]) >= 0.5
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
    let has_pronoun = tokens.clone().any(|at| is_pronoun(turn, at));
    let fewest = if has_pronoun { 4 } else { 2 };
    (turn.substance(tokens.clone()) >= fewest || turn.names_technology(tokens))
        && !leans_back(turn, run)
        && !is_introduction
        && turn.clauses[run.start].opening & (cues::REASON | cues::CONDITION | cues::OR) == 0
}

/// Whether some clauses need what came before to be understood: "we're not doing that", "it's our budget".
pub(crate) fn leans_back(turn: &Turn<'_>, run: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(run);
    let Some(pronoun) = tokens.clone().find(|at| is_pronoun(turn, *at)) else { return false };
    let colon = tokens.clone().find(|at| turn.tokens[*at].is(":") || turn.tokens[*at].is(",")).unwrap_or(tokens.end);
    !turn.names_technology(tokens.clone())
        && turn.substance(tokens.start..pronoun) <= usize::from(pronoun + 2 >= tokens.end)
        && turn.substance(tokens.clone()) <= 3
        && turn.substance(colon..tokens.end) == 0
}

/// Whether a token stands for something else, unlike "that" in "that column" or "das" in "das Projekt".
fn is_pronoun(turn: &Turn<'_>, at: usize) -> bool {
    let is_article = matches!(&*turn.tokens[at].text, "that" | "this" | "those" | "das" | "这" | "那")
        && turn.tokens.get(at + 1).is_some_and(|next| !(turn.tokens[at].is("that") && next.text.ends_with('s')))
        && (turn.is_content(at + 1) || turn.notes[at + 1].cues & (cues::PROJECT | cues::WE | cues::EVERY) != 0);
    turn.notes[at].cues & cues::ANAPHOR != 0 && turn.notes[at].cues & (cues::PROJECT | cues::CHOOSE) == 0 && !is_article
}
