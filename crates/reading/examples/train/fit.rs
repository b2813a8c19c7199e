//! Softmax regression by AdaGrad, with dropout and averaged weights.

use forge_reading::classifier::training::{LABELS, Label};

use crate::lessons::Example;

const EPOCHS: usize = 12;
const RATE: f32 = 0.5;
const DROPOUT: f32 = 0.3;
/// Damps a feature's first steps, which keeps the weights of rare features small.
const INITIAL_SQUARE: f32 = 0.002;
const FAMILY_SHARE: f32 = 0.3;

pub(crate) type Row = [f32; LABELS];

/// Labels that share part of their weights, so that a rare one learns from its kin.
const FAMILIES: [&[Label]; 3] = [&Label::FIRM, &Label::HEDGED, &Label::CORRECTING];

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}

pub(crate) fn weights(examples: &[&Example], features: usize) -> Vec<Row> {
    let mut weights = vec![[0.0; LABELS]; features];
    let mut average = weights.clone();
    let mut squares = vec![INITIAL_SQUARE; features];
    let mut order = examples.to_vec();
    let mut random = Random(1);
    for epoch in 0..EPOCHS {
        for at in (1..order.len()).rev() {
            order.swap(at, random.below(at + 1));
        }
        for example in &order {
            let mut is_kept = |_: &u32| random.below(1000) as f32 >= DROPOUT * 1000.0;
            let bags: Vec<Vec<u32>> =
                example.bags.iter().map(|bag| bag.iter().copied().filter(&mut is_kept).collect()).collect();
            for (bag, gradient) in bags.iter().zip(gradients(example, &bags, &weights, 1.0 / (1.0 - DROPOUT))) {
                let square: f32 = gradient.iter().map(|part| part * part).sum();
                let step = shared(gradient);
                for feature in bag.iter().map(|feature| *feature as usize) {
                    squares[feature] += square;
                    add(&mut weights[feature], &step, -RATE / squares[feature].sqrt());
                }
            }
        }
        if epoch >= EPOCHS / 2 {
            average.iter_mut().zip(&weights).for_each(|(sum, row)| add(sum, row, 1.0 / (EPOCHS - EPOCHS / 2) as f32));
        }
    }
    average
}

/// The gradient of the turn's loss for the sum of each bag.
fn gradients(example: &Example, bags: &[Vec<u32>], weights: &[Row], boost: f32) -> Vec<Row> {
    let sums: Vec<_> =
        bags.iter().map(|bag| total(bag.iter().map(|feature| (&weights[*feature as usize], boost)))).collect();
    let logits: Vec<_> =
        example.windows.iter().map(|parts| total(parts.iter().map(|(bag, weight)| (&sums[*bag], *weight)))).collect();
    let noise: Vec<_> = logits.iter().map(|logits| softmax(*logits)[0]).collect();
    let mut gradients = vec![[0.0; LABELS]; bags.len()];
    for lesson in &example.lessons {
        let Some(window) = lesson.windows.iter().copied().min_by(|a, b| noise[*a].total_cmp(&noise[*b])) else {
            continue;
        };
        let mut logits = logits[window];
        if lesson.is_fragment {
            logits[Label::Noise as usize] = f32::MIN;
        }
        let mut error = softmax(logits);
        error[lesson.label as usize] -= 1.0;
        for (bag, weight) in &example.windows[window] {
            add(&mut gradients[*bag], &error, lesson.weight * weight * boost);
        }
    }
    gradients
}

fn shared(gradient: Row) -> Row {
    let mut step = gradient;
    for family in FAMILIES {
        let sum: f32 = family.iter().map(|label| gradient[*label as usize]).sum();
        family.iter().for_each(|label| step[*label as usize] += FAMILY_SHARE * sum);
    }
    step
}

fn softmax(logits: Row) -> Row {
    let most = logits.into_iter().fold(f32::MIN, f32::max);
    let powers = logits.map(|logit| (logit - most).exp());
    let sum: f32 = powers.iter().sum();
    powers.map(|power| power / sum)
}

fn total<'a>(rows: impl Iterator<Item = (&'a Row, f32)>) -> Row {
    let mut sum = [0.0; LABELS];
    rows.for_each(|(row, factor)| add(&mut sum, row, factor));
    sum
}

fn add(sum: &mut Row, row: &Row, factor: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, part)| *sum += part * factor);
}
