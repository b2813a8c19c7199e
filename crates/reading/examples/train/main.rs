//! Trains `model.bin` from `data/`. With `--errors` it also lists the turns that cross-validation got wrong.
#![expect(clippy::print_stdout, reason = "a command that reports")]

mod compose;
mod corpus;
mod fit;
mod lessons;
mod validation;

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

use forge_reading::classifier::training::{self, Label, Model, Thresholds};

use crate::fit::{Random, Row};

const FOLDS: usize = 5;
/// Keeps the model file under 1 MB.
const MOST_FEATURES: usize = 60_000;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut turns = corpus::load(&root.join("training"))?;
    let written = turns.len();
    // By text, so that one reply to several messages stays in one fold.
    let mut fold_of: Vec<_> =
        turns.iter().map(|turn| (forge_language::hash(0, &turn.text) >> 16) as usize % FOLDS).collect();
    for fold in 0..FOLDS {
        let own: Vec<_> = (0..written).filter(|at| fold_of[*at] == fold).map(|at| &turns[at]).collect();
        let composed = compose::turns(&own, &mut Random(fold as u64));
        turns.extend(composed);
        turns.extend(compose::plain_turns(&mut Random(fold as u64)));
        fold_of.resize(turns.len(), fold);
    }
    let (vocabulary, examples) = lessons::prepare(&turns);
    let tokens = turns.iter().flat_map(|turn| forge_language::tokenize(&turn.text));
    let words: HashSet<_> = tokens.map(|token| training::word_feature(&token.text)).collect();
    let train = |held_out: Option<usize>| {
        let seen: Vec<_> =
            (0..turns.len()).filter(|at| Some(fold_of[*at]) != held_out).map(|at| &examples[at]).collect();
        strongest(&vocabulary, &words, fit::weights(&seen, vocabulary.len()))
    };
    let folds: Vec<_> = (0..FOLDS).map(|fold| train(Some(fold))).collect();
    let validate = |thresholds| -> Option<Vec<_>> {
        let files: Vec<_> = folds.iter().map(|weights| Model::encode(weights, thresholds, 0)).collect();
        let read = |at: usize| {
            let turn = &turns[at];
            Some((
                turn,
                training::read_with(Model::new(&files[fold_of[at]])?, &turn.text, turn.previous.as_deref(), 0.0),
            ))
        };
        (0..written).map(read).collect()
    };
    let lenient = validate(Thresholds { notice: 0.05, record: 0.05 }).ok_or("the model file is unreadable")?;
    let thresholds = validation::thresholds(&lenient);
    let results = validate(thresholds).ok_or("the model file is unreadable")?;
    if std::env::args().any(|argument| argument == "--errors") {
        for (turn, reading) in &results {
            let is_decided = validation::is_decided(reading);
            if validation::class(turn.label) != reading.class || is_decided && !Label::FIRM.contains(&turn.label) {
                let state = if is_decided { "decided" } else { "-" };
                println!(
                    "{:?}\t{:?}\t{state}\t{:?}\t{:?}",
                    turn.label,
                    reading.class,
                    turn.text,
                    turn.previous.as_deref().unwrap_or("")
                );
            }
        }
    }
    println!("{written} turns and {} composed ones, {thresholds:.3?}", turns.len() - written);
    println!("{FOLDS}-fold cross-validation: {}", validation::summary(&results));
    let files: Vec<_> = folds.iter().map(|weights| Model::encode(weights, thresholds, 0)).collect();
    let passages =
        |at: usize| Some((&turns[at], training::passages_with(Model::new(&files[fold_of[at]])?, &turns[at].text)));
    println!("{}", validation::tone_summary((0..written).filter_map(passages)));
    std::fs::write(root.join("model.bin"), Model::encode(&train(None), thresholds, training::fingerprint()))?;
    Ok(())
}

/// All `words`, by which the reader knows its languages, then the features whose weights differ most between labels.
fn strongest(vocabulary: &[u64], words: &HashSet<u64>, weights: Vec<Row>) -> Vec<(u64, Row)> {
    let strength = |row: &Row| row.iter().map(|weight| weight * weight).sum::<f32>();
    let mut rows: Vec<_> = vocabulary.iter().copied().zip(weights).filter(|(_, row)| strength(row) > 0.0).collect();
    rows.sort_by(|a, b| {
        words.contains(&b.0).cmp(&words.contains(&a.0)).then(strength(&b.1).total_cmp(&strength(&a.1)))
    });
    rows.truncate(MOST_FEATURES);
    rows
}
