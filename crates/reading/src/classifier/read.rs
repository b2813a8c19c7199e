//! Decides what each lasting part of a turn is, and whether it is clear enough to record.

use std::ops::Range;

use crate::classifier::finding::{Class, Finding, Reading, Subject, Tone};
use crate::classifier::model::{Model, Thresholds};
use crate::classifier::odds::{Label, Odds};
use crate::classifier::scored::Scored;
use crate::classifier::select::{self, Part};
use crate::classifier::turn::Turn;
use crate::classifier::{clear, extract, language, likely, reference, subject, tone};

/// Below this probability of a hedge, a veto holds back the commitment but leaves the class alone.
const VETO_OVERRULES_FROM: f32 = 0.03;
/// How far full caution moves a threshold, in log odds.
const CAUTION_RANGE: f32 = 1.5;

pub fn read_with(model: Model<'_>, text: &str, previous: Option<&str>, caution: f32) -> Reading {
    let previous = previous.map(|previous| Turn::parse(ending(previous)));
    let scored = Scored::new(model, Turn::parse(text), previous.as_ref());
    if language::is_foreign(&scored, 0..scored.turn.tokens.len()) {
        return Reading { class: Class::Noise, findings: Vec::new(), is_likely: likely::by_shape(&scored.turn) };
    }
    let thresholds = model.thresholds().shifted(caution);
    let mut parts = select::parts(&scored, thresholds.notice);
    parts.retain(|part| !language::is_foreign(&scored, scored.turn.tokens_of(&part.clauses)));
    let mut findings: Vec<Finding> = Vec::new();
    for part in &parts {
        let finding = finding(&scored, part, thresholds.record);
        findings.extend(finding.filter(|new| findings.iter().all(|old| old.statement != new.statement)));
    }
    // A turn that is part firm and part open has the class of its firm part.
    let classes = parts.iter().map(|part| (judged(&scored, &part.core, &part.odds).0, part.odds.lasting().to_bits()));
    let class = classes.max_by_key(|(class, lasting)| (*class != Class::Exploration, *lasting));
    let is_likely = findings.iter().any(|finding| finding.is_clear) || likely::by_words(&scored, previous.as_ref());
    Reading { class: class.map_or(Class::Noise, |(class, _)| class), findings, is_likely }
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
    let Part { clauses, odds, .. } = part;
    if reference::says_nothing(&scored.turn, clauses) {
        return None;
    }
    let (class, tone) = judged(scored, clauses, odds);
    let subject = subject::of_part(&scored.turn, clauses, odds, class);
    let (mut finding, statement) = extract::finding(scored, clauses, class, subject, tone)?;
    finding.confidence = odds.lasting().min(1.0);
    finding.is_clear = finding.confidence >= record && clear::is_clear(scored, part, &finding, statement);
    Some(finding)
}

fn judged(scored: &Scored<'_>, clauses: &Range<usize>, odds: &Odds) -> (Class, Tone) {
    let tone = tone::judge(scored, clauses).tone;
    let is_vetoed = matches!(tone, Tone::Hedged | Tone::Question) && odds.hedged() >= VETO_OVERRULES_FROM;
    let is_hedged = is_vetoed || odds.hedged() >= 0.5;
    let class = class(odds, is_hedged);
    (class, if tone == Tone::Plain && is_hedged && class != Class::Goal { Tone::Hedged } else { tone })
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
    odds.likeliest(if is_hedged { hedged } else { firm })
}

pub(crate) fn statement(model: Model<'_>, text: &str) -> Finding {
    let scored = Scored::new(model, Turn::parse(text), None);
    let clauses = 0..scored.turn.clauses.len();
    let (subject, tone) = match clauses.is_empty() {
        true => (Subject::Choice, Tone::Plain),
        false => (subject::of_statement(&scored, &clauses), tone::of(&scored, &clauses)),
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
