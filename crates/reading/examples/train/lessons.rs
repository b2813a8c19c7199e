//! Turns a labelled turn into what each of its windows should score.

use std::collections::HashMap;
use std::ops::Range;

use forge_reading::classifier::training::{self, Label};

use crate::corpus::Turn;

/// A feature must occur in this many turns to get a weight.
const FEWEST_TURNS: u32 = 2;

/// One turn, with its features as indexes into the vocabulary.
pub(crate) struct Example {
    pub(crate) bags: Vec<Vec<u32>>,
    pub(crate) windows: Vec<Vec<(usize, f32)>>,
    pub(crate) lessons: Vec<Lesson>,
}

pub(crate) struct Lesson {
    /// The window among these that looks most lasting takes the lesson.
    pub(crate) windows: Vec<usize>,
    pub(crate) label: Label,
    pub(crate) weight: f32,
    /// The window is a fragment of a statement: it teaches the kind of statement, and not whether it lasts.
    pub(crate) is_fragment: bool,
}

/// The hash of each feature that is common enough, and the examples.
pub(crate) fn prepare(turns: &[Turn]) -> (Vec<u64>, Vec<Example>) {
    let features: Vec<_> = turns.iter().map(|turn| training::features(&turn.text, turn.previous.as_deref())).collect();
    let mut counts = HashMap::<u64, u32>::new();
    for turn in &features {
        let mut distinct = turn.bags.concat();
        distinct.sort_unstable();
        distinct.dedup();
        distinct.into_iter().for_each(|feature| *counts.entry(feature).or_default() += 1);
    }
    let mut vocabulary: Vec<_> =
        counts.into_iter().filter(|(_, count)| *count >= FEWEST_TURNS).map(|(hash, _)| hash).collect();
    vocabulary.sort_unstable();
    let indexes =
        |bag: &Vec<u64>| bag.iter().filter_map(|hash| Some(vocabulary.binary_search(hash).ok()? as u32)).collect();
    let examples = turns.iter().zip(features).map(|(turn, features)| Example {
        bags: features.bags.iter().map(indexes).collect(),
        lessons: lessons(turn, &features.windows.iter().map(|window| window.bytes.clone()).collect::<Vec<_>>()),
        windows: features.windows.into_iter().map(|window| window.parts).collect(),
    });
    let examples = examples.collect();
    (vocabulary, examples)
}

fn lessons(turn: &Turn, windows: &[Range<usize>]) -> Vec<Lesson> {
    let lesson = |windows, label, weight, is_fragment| Lesson { windows, label, weight, is_fragment };
    let all = 0..windows.len();
    let Some(longest) = all.clone().max_by_key(|at| windows[*at].len()) else { return Vec::new() };
    let share = 1.0 / windows.len() as f32;
    let mut lessons = Vec::new();
    let mut noise = Vec::new();
    if turn.label == Label::Noise {
        noise.extend(all);
    } else if turn.marked.is_empty() {
        lessons.push(lesson(vec![longest], turn.label, 0.6, false));
        lessons.push(lesson(all.clone().collect(), turn.label, 0.4, false));
        lessons.extend(all.filter(|at| *at != longest).map(|at| lesson(vec![at], turn.label, 0.5 * share, true)));
    } else {
        let shared = |a: &Range<usize>, b: &Range<usize>| a.end.min(b.end).saturating_sub(a.start.max(b.start)) as f32;
        let touched = |at: usize| turn.marked.iter().filter(move |(part, _)| shared(part, &windows[at]) > 2.0);
        for (part, label) in &turn.marked {
            let fit = |at: &usize| shared(part, &windows[*at]) / (part.len() + windows[*at].len()) as f32;
            let closest = all.clone().max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(longest);
            lessons.push(lesson(vec![closest], *label, 0.8, false));
        }
        for at in all {
            let is_covered = |part: &Range<usize>| shared(part, &windows[at]) >= 0.8 * part.len() as f32;
            match touched(at).collect::<Vec<_>>()[..] {
                [] => noise.push(at),
                [(part, label)] => lessons.push(lesson(vec![at], *label, 0.6 * share, !is_covered(part))),
                _ => lessons.push(lesson(vec![at], turn.label, 0.6 * share, false)),
            }
        }
    }
    if !noise.is_empty() {
        let weight = if turn.label == Label::Noise { 0.5 } else { 0.2 };
        lessons.extend(noise.iter().map(|at| lesson(vec![*at], Label::Noise, weight / noise.len() as f32, false)));
        lessons.push(lesson(noise, Label::Noise, weight, false));
    }
    lessons
}
