//! Chooses the thresholds from the readings of turns that the model had not seen.

use forge_reading::classifier::training::{Label, Thresholds};
use forge_reading::classifier::{Class, Passage, Reading, Tone};

use crate::corpus::Turn;

/// The shares of noise that may be noticed and recorded. Much of the training noise is worded to deceive.
const NOISE_NOTICED: f32 = 0.073;
const NOISE_RECORDED: f32 = 0.004;
/// So little noise is worded like a clear statement that the share alone would ask nothing of the model.
const LEAST_RECORDED: f32 = 0.8;

pub(crate) fn thresholds(results: &[(&Turn, Reading)]) -> Thresholds {
    let passing = |share: f32, only_clear: bool| {
        let noise = results.iter().filter(|(turn, _)| turn.label == Label::Noise);
        let best = |reading: &Reading| {
            let findings = reading.findings.iter().filter(|finding| finding.is_clear || !only_clear);
            findings.map(|finding| finding.confidence).fold(0.0, f32::max)
        };
        let mut scores: Vec<_> = noise.map(|(_, reading)| best(reading)).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        scores[(scores.len() as f32 * share) as usize]
    };
    Thresholds { notice: passing(NOISE_NOTICED, false), record: passing(NOISE_RECORDED, true).max(LEAST_RECORDED) }
}

pub(crate) fn class(label: Label) -> Class {
    match label {
        Label::Noise => Class::Noise,
        Label::Decision => Class::Decision,
        Label::Constraint => Class::Constraint,
        Label::Rejection => Class::Rejection,
        Label::Leaning | Label::Open => Class::Exploration,
        Label::Goal => Class::Goal,
        Label::Correction | Label::BackToLeaning | Label::BackToOpen => Class::Correction,
    }
}

pub(crate) fn is_decided(reading: &Reading) -> bool {
    reading
        .findings
        .iter()
        .any(|finding| finding.is_clear && finding.tone == Tone::Plain && finding.class != Class::Goal)
}

pub(crate) fn summary(results: &[(&Turn, Reading)]) -> String {
    let count = |test: &dyn Fn(Label, &Reading) -> bool| {
        results.iter().filter(|(turn, reading)| test(turn.label, reading)).count() as f32
    };
    let f1 = |wanted: Class| {
        2.0 * count(&|label, reading| class(label) == wanted && reading.class == wanted)
            / (count(&|label, _| class(label) == wanted) + count(&|_, reading| reading.class == wanted))
    };
    let labels = [
        Label::Noise,
        Label::Decision,
        Label::Constraint,
        Label::Rejection,
        Label::Open,
        Label::Goal,
        Label::Correction,
    ];
    let macro_f1 = labels.iter().map(|label| f1(class(*label))).sum::<f32>() / labels.len() as f32;
    let captured = count(&|label, reading| label != Label::Noise && reading.class != Class::Noise);
    let decided = |labels: &[Label]| {
        format!(
            "{} of {}",
            count(&|label, reading| labels.contains(&label) && is_decided(reading)),
            count(&|label, _| labels.contains(&label))
        )
    };
    format!(
        "macro-F1 {macro_f1:.3}, precision {:.3}, recall {:.3}\nrecorded as decided: {} firm, {} hedged, {} noise",
        captured / count(&|_, reading| reading.class != Class::Noise),
        captured / count(&|label, _| label != Label::Noise),
        decided(&Label::FIRM),
        decided(&Label::HEDGED),
        decided(&[Label::Noise]),
    )
}

/// How the tone of a lone sentence is judged, which is what guards an agent's quote.
pub(crate) fn tone_summary<'a>(results: impl Iterator<Item = (&'a Turn, Vec<Passage>)>) -> String {
    let lone: Vec<_> = results
        .filter(|(turn, passages)| passages.len() == 1 && turn.previous.is_none() && turn.marked.is_empty())
        .collect();
    let plain = |labels: &[Label]| {
        let own = || lone.iter().filter(|(turn, _)| labels.contains(&turn.label));
        format!("{} of {}", own().filter(|(_, passages)| passages[0].tone == Tone::Plain).count(), own().count())
    };
    format!("sentences called plain: {} firm, {} hedged", plain(&Label::FIRM), plain(&Label::HEDGED))
}
