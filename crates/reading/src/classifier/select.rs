//! Chooses which sentences of a turn are findings.

use std::ops::Range;

use crate::classifier::cues::{self, Cues};
use crate::classifier::odds::{Label, Odds};
use crate::classifier::reference::{leans_back, points_outside, says_nothing};
use crate::classifier::scored::{Scored, overlap};
use crate::classifier::tone;
use crate::classifier::turn::Turn;
use crate::classifier::wording::{self, Excerpt};

const MOST_FINDINGS: usize = 8;
/// A turn's later findings need this probability, since nothing else speaks for them.
const FURTHER_FROM: f32 = 0.8;
/// In words. The model learnt from turns of about this length or less.
const SHORT: usize = 25;

pub(crate) struct Part {
    /// Whole sentences, since half a rule is a wrong rule.
    pub(crate) clauses: Range<usize>,
    /// The clauses among them that seem to last.
    pub(crate) core: Range<usize>,
    pub(crate) odds: Odds,
    /// The user asks for it to be remembered.
    pub(crate) is_requested: bool,
}

/// The lasting parts, in the order of the turn.
pub(crate) fn parts(scored: &Scored<'_>, notice: f32) -> Vec<Part> {
    let turn = &scored.turn;
    let requests = turn.sentences.iter().map(|sentence| &sentence.clauses).filter(|run| asks_to_remember(turn, run));
    let requested = |run: &Range<usize>| Part {
        clauses: completed(scored, run.clone()),
        core: run.clone(),
        odds: scored.odds(run).given_lasting(),
        is_requested: true,
    };
    let mut parts: Vec<_> = requests.take(MOST_FINDINGS).map(requested).collect();

    let mut ranked: Vec<_> = scored.windows.iter().map(|(run, odds)| (run, tempered(scored, run, odds))).collect();
    ranked.retain(|(run, odds)| odds.lasting() >= notice.powf(benefit_of_doubt(turn, run)));
    ranked.sort_by(|a, b| b.1.lasting().total_cmp(&a.1.lasting()));
    for (window, odds) in ranked {
        if parts.len() == MOST_FINDINGS || !parts.is_empty() && odds.lasting() < FURTHER_FROM {
            break;
        }
        let main = main_sentence(scored, window, &odds);
        let core = if turn.sentences_of(window).len() == 1 { window.clone() } else { main.clone() };
        // The words around a first statement often carry its weight: "Postgres for orders. Settled."
        let odds = if parts.is_empty() { odds } else { tempered(scored, &core, &scored.odds(&core)) };
        let stands_alone = || odds.lasting() >= FURTHER_FROM && !leans_back(turn, &main) && !says_nothing(turn, &main);
        if parts.iter().all(|old| !overlap(&old.clauses, &main)) && (parts.is_empty() || stands_alone()) {
            let clauses = completed(scored, main.clone());
            let is_free = parts.iter().all(|old| !overlap(&old.clauses, &clauses));
            parts.push(Part { clauses: if is_free { clauses } else { main }, core, odds, is_requested: false });
        }
    }
    parts.sort_by_key(|part| part.clauses.start);
    parts
}

/// The power that the threshold is raised to: high where words bear the model out, low where they speak against it.
fn benefit_of_doubt(turn: &Turn<'_>, run: &Range<usize>) -> f32 {
    const SETTLING: Cues = cues::CHOOSE
        | cues::DISMISS
        | cues::FIRM
        | cues::RULE
        | cues::ALWAYS
        | cues::OPEN
        | cues::HEDGE
        | cues::UNSETTLED;
    let groups = turn.cues_of(run);
    let is_errand = tone::is_task(turn, run.start) && groups & (cues::RULE | cues::ALWAYS) == 0
        || turn.asks(run) && groups & (cues::OPEN | cues::OR | cues::WE | cues::HEDGE) == 0;
    let is_at_work = groups & (cues::TROUBLE | cues::DETAIL) != 0 || turn.has_paste;
    let is_wide =
        turn.names_technology(turn.tokens_of(run)) || groups & (cues::PROJECT | cues::SLOT | cues::MARKET) != 0;
    let is_short = turn.length(0..turn.tokens.len().min(2 * SHORT)) <= SHORT;
    match (groups & SETTLING != 0, is_at_work) {
        _ if is_errand => 0.2,
        (false, true) => 0.2,
        (true, false) if is_wide && is_short && !turn.asks(run) => 2.5,
        (false, false) if !is_short => 0.5,
        _ => 1.0,
    }
}

/// "Remember that the archive is read-only", unlike "remember that bug?" and "remember to push".
fn asks_to_remember(turn: &Turn<'_>, sentence: &Range<usize>) -> bool {
    if turn.cues_of(sentence) & cues::ALWAYS == 0 || turn.asks(sentence) {
        return false;
    }
    let tokens = turn.tokens_of(sentence);
    let start = tokens.clone().find(|at| !turn.is_filler(*at) && turn.notes[*at].cues & cues::REQUEST == 0);
    let end = start.and_then(|start| Excerpt::new(turn, tokens.clone()).phrase_at(start, wording::REMEMBER));
    end.is_some_and(|end| {
        turn.length(end..tokens.end) >= 3 && turn.notes[end].cues & (cues::TROUBLE | cues::DETAIL) == 0
    })
}

/// The odds of a window, pulled towards those of its whole sentence, since a clause can mislead on its own.
fn tempered(scored: &Scored<'_>, run: &Range<usize>, odds: &Odds) -> Odds {
    let sentences = scored.turn.clauses_of(&scored.turn.sentences_of(run));
    odds.blend(&scored.odds(&sentences))
}

/// The clauses of the sentence that carries a window.
fn main_sentence(scored: &Scored<'_>, window: &Range<usize>, odds: &Odds) -> Range<usize> {
    let turn = &scored.turn;
    let weight = |run: &Range<usize>| {
        let tokens = turn.tokens_of(run);
        let has_subject = turn.substance(tokens.clone()) > 0 && !leans_back(turn, run);
        let poses_it = odds.is_open() && (turn.cues_of(run) & cues::OR != 0 || turn.asks(run));
        scored.odds(run).lasting()
            + f32::from(has_subject) * 0.7
            + f32::from(has_subject && !points_outside(turn, tokens.clone())) * 0.3
            + f32::from(poses_it && !tone::is_task(turn, run.start)) * 0.6
            + f32::from(turn.names_technology(tokens)) * 0.1
    };
    let runs = turn.sentences[turn.sentences_of(window)].iter().map(|sentence| &sentence.clauses);
    runs.rev().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(window).clone()
}

/// A sentence with the one before that it points at, and the one after that hedges, limits or corrects it.
fn completed(scored: &Scored<'_>, sentence: Range<usize>) -> Range<usize> {
    let turn = &scored.turn;
    let at = turn.clauses[sentence.start].sentence;
    // A statement is one span, so it cannot pass over a paste or a list marker.
    let touch =
        |a: &Range<usize>, b: &Range<usize>| turn.text[turn.bytes_of(a).end..turn.bytes_of(b).start].trim().is_empty();
    let has_subject = |run: &Range<usize>| turn.substance(turn.tokens_of(run)) > 0;
    let tokens = turn.tokens_of(&sentence);
    let is_dependent =
        !has_subject(&sentence) || !turn.names_technology(tokens.clone()) && points_outside(turn, tokens);
    let before = at.checked_sub(1).map(|before| &turn.sentences[before].clauses).filter(|before| {
        let is_bare_hedge = !has_subject(before) && turn.cues_of(before) & tone::HEDGES != 0;
        touch(before, &sentence) && (is_dependent && has_subject(before) || is_bare_hedge)
    });
    let after = turn.sentences.get(at + 1).map(|next| &next.clauses).filter(|next| {
        let hedges = turn.cues_of(next) & tone::HEDGES != 0 && tone::takes_back(scored, &sentence, next);
        let limits = turn.clauses[next.start].opening & cues::CONTRAST != 0;
        let corrects = scored.odds(&(sentence.start..next.end)).share(&Label::CORRECTING) >= 0.5
            && scored.odds(next).lasting() >= 0.5
            && has_subject(next);
        let is_announced = before.is_none() && !has_subject(&sentence);
        touch(&sentence, next) && !tone::is_task(turn, next.start) && (hedges || limits || corrects || is_announced)
    });
    before.unwrap_or(&sentence).start..after.unwrap_or(&sentence).end
}
