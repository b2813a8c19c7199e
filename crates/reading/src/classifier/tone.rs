//! The veto: whether some clauses are the user's own plain words.

use std::ops::Range;

use forge_language::{Form, technology};

use crate::classifier::cues::{self, Cues};
use crate::classifier::finding::Tone;
use crate::classifier::odds::Odds;
use crate::classifier::presented;
use crate::classifier::scored::Scored;
use crate::classifier::turn::Turn;

pub(crate) const HEDGES: Cues = cues::HEDGE | cues::UNSETTLED | cues::CONDITION;
/// The model's probability of a hedge at which plain words count as hedged, without and with a doubtful word.
const HEDGED_FROM: f32 = 0.3;
const DOUBTFUL_HEDGED_FROM: f32 = 0.15;
/// How many sentences after a statement can still take it back.
const REACH: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    /// By the rules alone.
    pub(crate) tone: Tone,
    /// There is a weak hedge, or a hedge nearby that seems to concern something else.
    pub(crate) is_doubtful: bool,
}

impl Verdict {
    /// The tone once the model has had its say.
    fn with(self, odds: &Odds) -> Tone {
        let limit = if self.is_doubtful { DOUBTFUL_HEDGED_FROM } else { HEDGED_FROM };
        if self.tone == Tone::Plain && odds.hedged() >= limit { Tone::Hedged } else { self.tone }
    }
}

pub(crate) fn of(scored: &Scored<'_>, clauses: &Range<usize>) -> Tone {
    let turn = &scored.turn;
    let verdict = judge(scored, clauses);
    // The model's odds for a bare "yes" are about what it might answer, not about how it is said.
    let agrees = |at: usize| {
        turn.tokens[at].form == Form::Mark || turn.notes[at].cues & (cues::YES | cues::REQUEST | cues::CHATTER) != 0
    };
    match turn.tokens_of(clauses).all(agrees) && !verdict.is_doubtful {
        true => verdict.tone,
        false => verdict.with(&scored.odds(clauses)),
    }
}

pub(crate) fn judge(scored: &Scored<'_>, clauses: &Range<usize>) -> Verdict {
    let turn = &scored.turn;
    let sentences = turn.sentences_of(clauses);
    let whole = turn.clauses_of(&sentences);
    let own = turn.cues_of(clauses);
    let mut governing = own;
    let mut nearby = 0;
    let mut is_question = turn.asks(clauses);

    // A hedge or a speaker carries on through a sentence until the sentence turns.
    let turns = |at: usize| {
        let clause = &turn.clauses[at];
        clause.opening & cues::CONTRAST != 0
            || clause.cues & cues::FIRM != 0
            || turn.tokens[clause.tokens.start - 1].is(";")
    };
    for at in whole.start..clauses.start {
        let groups = turn.clauses[at].cues;
        let has_ended = (at + 1..=clauses.start).any(turns) && groups & cues::CONDITION == 0;
        match has_ended && turn.substance(turn.clauses[at].tokens.clone()) > 0 {
            true if own & cues::FIRM != 0 => {}
            true => nearby |= groups,
            false => governing |= groups,
        }
        is_question |= !has_ended && turn.clauses[at].asks;
    }
    let task = (clauses.end..whole.end).find(|at| is_task(turn, *at)).unwrap_or(whole.end);
    // From a task on, conditions and questions concern the task.
    governing |= turn.cues_of(&(task..whole.end)) & cues::UNSETTLED;
    nearby |= turn.cues_of(&(task..whole.end)) & cues::HEDGE;
    for at in clauses.end..task {
        let is_apart = is_other_matter(scored, clauses, &(at..at + 1));
        *(if is_apart { &mut nearby } else { &mut governing }) |= turn.clauses[at].cues;
        is_question |= !is_apart && turn.clauses[at].asks && turn.clauses[at].opening & cues::ASKING == 0;
    }
    governing |= before(turn, sentences.start);
    if own & (cues::FIRM | cues::RULE) == 0 && whole.start > 0 {
        nearby |= turn.clauses[whole.start - 1].cues & cues::UNSETTLED;
    }

    for (distance, next) in turn.sentences[sentences.end..].iter().take(REACH).enumerate() {
        let groups = turn.cues_of(&next.clauses);
        if is_task(turn, next.clauses.start) {
            nearby |= groups & cues::UNSETTLED;
        } else if distance == 0 && takes_back(scored, clauses, &next.clauses) || is_bare(turn, &next.clauses) {
            governing |= groups & (HEDGES | cues::DOUBT);
            nearby |= if turn.clauses[next.clauses.end - 1].asks { cues::HEDGE } else { groups };
        } else if !is_other_matter(scored, clauses, &next.clauses) || own & (cues::FIRM | cues::RULE) == 0 {
            nearby |= groups & if distance == 0 { HEDGES } else { cues::UNSETTLED };
        }
    }

    let tone = match () {
        () if is_question => Tone::Question,
        () if governing & HEDGES != 0 => Tone::Hedged,
        () if governing & cues::REPORTED != 0 => Tone::Reported,
        () => presented::tone(turn, clauses),
    };
    Verdict { tone, is_doubtful: governing & cues::DOUBT != 0 || nearby & (HEDGES | cues::REPORTED) != 0 }
}

/// The groups of what introduces a sentence: "Some ideas, nothing final:", or "Just thinking aloud."
fn before(turn: &Turn<'_>, sentence: usize) -> Cues {
    let introduction = turn.sentences[sentence].introduction.map(|at| &turn.sentences[at].clauses);
    let last = sentence.checked_sub(1).map(|at| &turn.sentences[at].clauses);
    // Later on, a bare hedge belongs to the sentence before it.
    let bare = last.filter(|last| sentence == 1 && is_bare(turn, last));
    introduction.into_iter().chain(bare).fold(0, |all, clauses| all | turn.cues_of(clauses)) & cues::VETOING
}

pub(crate) fn is_task(turn: &Turn<'_>, at: usize) -> bool {
    let clause = &turn.clauses[at];
    clause.opening & (cues::ORDER | cues::REQUEST) != 0
        && clause.opening & (HEDGES | cues::CONTRAST) == 0
        && clause.cues & cues::UNSETTLED == 0
}

/// Whether some clauses have no subject of their own, as in "Probably." or "Not sure yet."
pub(crate) fn is_bare(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    turn.substance(turn.tokens_of(clauses)) == 0
}

/// Whether a hedge in the sentence `next` would concern the statement before it.
pub(crate) fn takes_back(scored: &Scored<'_>, statement: &Range<usize>, next: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let first = &turn.clauses[next.start];
    let tokens = turn.tokens_of(next);
    let links_back = first.opening & (cues::CONTRAST | cues::OR | cues::ANAPHOR | cues::CHANGE) != 0;
    let is_only_condition = first.opening & cues::CONDITION != 0
        && !turn.tokens[tokens.clone()].iter().any(|token| token.is(",") || token.is("then"));
    let is_suspect = links_back
        || is_only_condition
        || turn.substance(tokens) <= 1
        || turn.cues_of(next) & cues::UNSETTLED != 0 && turn.cues_of(next) & cues::TROUBLE == 0
        || names_rival(turn, statement, next);
    is_suspect && !is_other_matter(scored, statement, next)
}

/// Whether `other` is a lasting matter of its own, so that its hedge leaves `statement` alone.
fn is_other_matter(scored: &Scored<'_>, statement: &Range<usize>, other: &Range<usize>) -> bool {
    let turn = &scored.turn;
    let (tokens, groups) = (turn.tokens_of(other), turn.cues_of(other));
    let has_subject = turn.names_technology(tokens.clone()) || groups & cues::SLOT != 0 || turn.substance(tokens) >= 2;
    has_subject
        && turn.clauses[other.start].opening & (cues::OR | cues::ANAPHOR | cues::CONDITION | cues::CHANGE) == 0
        && groups & cues::CONDITION == 0
        && !names_rival(turn, statement, other)
        && scored.odds(other).lasting() >= 0.5
        && scored.odds(statement).hedged() < HEDGED_FROM
}

/// Whether two parts name technologies for the same slot, or the same one.
fn names_rival(turn: &Turn<'_>, one: &Range<usize>, other: &Range<usize>) -> bool {
    let kinds = |clauses| {
        let mentions = technology::mentions(&turn.tokens[turn.tokens_of(clauses)]);
        mentions.into_iter().filter_map(|mention| mention.value.kinds().next()).collect::<Vec<_>>()
    };
    let names_one = |clauses| turn.names_technology(turn.tokens_of(clauses));
    names_one(one) && names_one(other) && kinds(other).iter().any(|kind| kinds(one).contains(kind))
}
