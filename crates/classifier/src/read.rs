//! Decides what each lasting part of a turn is, and whether it is clear enough to record.

use std::ops::Range;

use crate::cues;
use crate::extract;
use crate::finding::{Class, Finding, Reading, Subject, Tone};
use crate::model::{Model, Thresholds};
use crate::odds::{Label, Odds};
use crate::scored::Scored;
use crate::select::{self, Part};
use crate::tone;
use crate::turn::Turn;

/// A commitment is recorded only below this probability of a hedge.
const MOST_HEDGED: f32 = 0.06;
/// Below this probability of a hedge, a veto holds back the commitment but leaves the class alone.
const VETO_OVERRULES_FROM: f32 = 0.03;
/// How far full caution moves a threshold, in log odds.
const CAUTION_RANGE: f32 = 1.5;

pub fn read_with(model: Model<'_>, text: &str, previous: Option<&str>, caution: f32) -> Reading {
    let previous = previous.map(|previous| Turn::parse(ending(previous)));
    let scored = Scored::new(model, text, previous.as_ref());
    let thresholds = model.thresholds().shifted(caution);
    let mut findings: Vec<Finding> = Vec::new();
    for part in select::parts(&scored, thresholds.notice) {
        let finding = finding(&scored, &part, thresholds.record);
        findings.extend(finding.filter(|new| findings.iter().all(|old| old.statement != new.statement)));
    }
    // A turn that is part firm and part open has the class of its firm part.
    let rank = |finding: &&Finding| (finding.class != Class::Exploration, finding.confidence.to_bits());
    let class = findings.iter().max_by_key(rank).map_or(Class::Noise, |finding| finding.class);
    Reading { class, is_likely: !findings.is_empty(), findings }
}

/// A long message proposes at its end. The cut falls outside any code block, so that fences still pair up.
fn ending(message: &str) -> &str {
    const LONGEST: usize = 4096;
    let start = message.ceil_char_boundary(message.len().saturating_sub(LONGEST));
    match message[..start].matches("```").count() % 2 {
        0 => &message[start..],
        _ => message[start..].split_once("```").map_or("", |(_, rest)| rest),
    }
}

impl Thresholds {
    /// The built-in model's thresholds at this `caution`.
    pub fn at(caution: f32) -> Self {
        Model::BUILT_IN.thresholds().shifted(caution)
    }

    fn shifted(self, caution: f32) -> Self {
        let caution = if caution.is_nan() { 0.0 } else { caution.clamp(-1.0, 1.0) };
        let shift = |threshold: f32| threshold / (threshold + (1.0 - threshold) * (-caution * CAUTION_RANGE).exp());
        Self { notice: shift(self.notice), record: shift(self.record) }
    }
}

fn finding(scored: &Scored<'_>, part: &Part, record: f32) -> Option<Finding> {
    let Part { clauses, odds } = part;
    let verdict = tone::judge(scored, clauses);
    let is_vetoed = matches!(verdict.tone, Tone::Hedged | Tone::Question) && odds.hedged() >= VETO_OVERRULES_FROM;
    let is_hedged = is_vetoed || odds.hedged() >= 0.5;
    let class = class(odds, is_hedged);
    let tone = match class {
        Class::Goal => verdict.tone,
        _ if verdict.tone == Tone::Plain && is_hedged => Tone::Hedged,
        _ => verdict.tone,
    };
    let subject = subject(&scored.turn, clauses, odds, class, is_hedged);
    let (mut finding, is_whole) = extract::finding(scored, clauses, class, subject, tone)?;

    let is_consistent = match class {
        Class::Exploration => tone != Tone::Reported && (tone != Tone::Question || subject == Subject::OpenQuestion),
        Class::Goal => tone == Tone::Plain && odds.share(&[Label::Goal]) >= 0.8,
        Class::Correction if is_hedged => tone == Tone::Hedged,
        _ => {
            let hedged = odds.hedged().max(scored.odds(clauses).hedged());
            tone == Tone::Plain && !verdict.is_doubtful && hedged < MOST_HEDGED && odds.share(&Label::FIRM) >= 0.8
        }
    };
    finding.confidence = odds.lasting().min(1.0);
    finding.is_clear = is_whole && is_consistent && finding.confidence >= record;
    Some(finding)
}

fn class(odds: &Odds, is_hedged: bool) -> Class {
    let firm: &[(Class, &[Label])] = &[
        (Class::Decision, &[Label::Decision]),
        (Class::Constraint, &[Label::Constraint]),
        (Class::Rejection, &[Label::Rejection]),
        (Class::Goal, &[Label::Goal]),
        (Class::Correction, &Label::CORRECTING),
    ];
    let hedged: &[(Class, &[Label])] = &[
        (Class::Exploration, &[Label::Leaning, Label::Open]),
        (Class::Goal, &[Label::Goal]),
        (Class::Correction, &Label::CORRECTING),
    ];
    likeliest(odds, if is_hedged { hedged } else { firm })
}

fn likeliest<T: Copy>(odds: &Odds, choices: &[(T, &[Label])]) -> T {
    let better =
        |best: usize, at: usize| if odds.share(choices[at].1) > odds.share(choices[best].1) { at } else { best };
    choices[(0..choices.len()).fold(0, better)].0
}

fn subject(turn: &Turn<'_>, clauses: &Range<usize>, odds: &Odds, class: Class, is_hedged: bool) -> Subject {
    let is_open = odds.share(&[Label::Open, Label::BackToOpen]) > odds.share(&[Label::Leaning, Label::BackToLeaning]);
    match class {
        Class::Decision => Subject::Choice,
        Class::Constraint => Subject::Rule,
        Class::Rejection => Subject::RuledOut,
        Class::Goal => Subject::Goal,
        _ if is_hedged && is_open => Subject::OpenQuestion,
        _ => subject_by_wording(turn, clauses, class),
    }
}

/// The labels of a leaning and a correction do not say what kind of thing they concern.
fn subject_by_wording(turn: &Turn<'_>, clauses: &Range<usize>, class: Class) -> Subject {
    let tokens = turn.tokens_of(clauses);
    // What follows a condition or a "but" says how sure the user is, not what of.
    let qualifies = |at: &usize| turn.notes[*at].opens & (cues::CONDITION | cues::CONTRAST | cues::REASON) != 0;
    let end = (tokens.start + 2..tokens.end).find(qualifies).unwrap_or(tokens.end);
    let said = turn.notes[tokens.start..end].iter().filter(|note| note.cues & cues::VETOING == 0);
    let groups = said.fold(0, |all, note| all | note.cues);
    let first_subject = (tokens.start..end).find(|at| turn.is_content(*at)).unwrap_or(end);
    let first_pause = (first_subject..end).find(|at| turn.tokens[*at].is(",")).unwrap_or(end);
    let is_exchange = groups & cues::CHOOSE != 0
        || turn.notes[tokens.start..end].iter().filter(|note| note.is_technology && !note.continues_name).count() > 1;
    let denies = turn.denies(tokens.start..first_pause) && turn.clauses[clauses.start].opening & cues::YES == 0;
    // "I don't think we need X" hedges a refusal.
    let doubts = (tokens.start..first_subject).any(|at| {
        let groups = turn.notes[at].cues;
        groups & cues::HEDGE != 0 && (groups & cues::NEGATION != 0 || turn.tokens[at].is("doubt"))
    });
    match () {
        () if groups & (cues::RULE | cues::LIMIT) != 0 && !doubts => Subject::Rule,
        () if (denies && !is_exchange || doubts) && class != Class::Correction => Subject::RuledOut,
        () => Subject::Choice,
    }
}

pub(crate) fn statement(model: Model<'_>, text: &str) -> Finding {
    let scored = Scored::new(model, text, None);
    let clauses = 0..scored.turn.clauses.len();
    let (subject, tone) = match clauses.is_empty() {
        true => (Subject::Choice, Tone::Plain),
        false => (evident_subject(&scored, &clauses), tone::of(&scored, &clauses)),
    };
    let class = match subject {
        Subject::Choice => Class::Decision,
        Subject::Rule => Class::Constraint,
        Subject::RuledOut => Class::Rejection,
        Subject::OpenQuestion => Class::Exploration,
        Subject::Goal => Class::Goal,
    };
    extract::as_typed(&scored.turn, class, subject, tone)
}

fn evident_subject(scored: &Scored<'_>, clauses: &Range<usize>) -> Subject {
    let (odds, groups) = (scored.odds(clauses), scored.turn.cues_of(clauses));
    let is_open = groups & (cues::OPEN | cues::UNSETTLED) != 0 || tone::asks(scored, clauses.end - 1);
    let is_one_question = scored.turn.sentences.len() == 1 && scored.turn.tokens.last().is_some_and(|it| it.is("?"));
    if is_one_question || is_open && odds.share(&[Label::Open, Label::BackToOpen]) >= 0.6 {
        return Subject::OpenQuestion;
    }
    if groups & cues::GOAL != 0 && odds.share(&[Label::Goal]) >= 0.7 {
        return Subject::Goal;
    }
    if odds.hedged() >= 0.5 {
        return subject_by_wording(&scored.turn, clauses, Class::Exploration);
    }
    let choices: [(Subject, &[Label]); 3] = [
        (Subject::Choice, &[Label::Decision, Label::Correction]),
        (Subject::Rule, &[Label::Constraint]),
        (Subject::RuledOut, &[Label::Rejection]),
    ];
    // Taking a choice for a rejection would turn its meaning round, so that needs a word of refusal.
    let denies = groups & (cues::NEGATION | cues::DISMISS) != 0 || odds.share(&[Label::Rejection]) >= 0.9;
    likeliest(&odds, &choices[..if denies && !affirms_despite_negation(&scored.turn) { 3 } else { 2 }])
}

/// "We use tabs, not spaces" and "Don't forget to migrate".
fn affirms_despite_negation(turn: &Turn<'_>) -> bool {
    let has = |at: usize, groups| turn.notes[at].cues & groups != 0;
    let Some(negation) = (0..turn.tokens.len()).find(|at| has(*at, cues::NEGATION)) else { return false };
    let chooses = |at: &usize| has(*at, cues::CHOOSE) || turn.tokens[*at].is("use");
    let choice = (0..negation).take_while(|at| chooses(at) || !turn.is_content(*at)).filter(chooses).last();
    let is_contrast = turn.tokens[negation].is("not") && choice.is_some_and(|at| turn.substance(at + 1..negation) > 0);
    is_contrast || turn.tokens[negation..].iter().take(3).skip(1).any(|token| token.is("forget"))
}
