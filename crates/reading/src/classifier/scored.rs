//! A turn with the model's odds for each of its windows.

use std::ops::Range;

use crate::classifier::features::Features;
use crate::classifier::model::Model;
use crate::classifier::odds::Odds;
use crate::classifier::turn::Turn;

pub(crate) struct Scored<'a> {
    pub(crate) model: Model<'a>,
    pub(crate) turn: Turn<'a>,
    /// The clauses of each window with its odds, in the order of the turn.
    pub(crate) windows: Vec<(Range<usize>, Odds)>,
}

impl<'a> Scored<'a> {
    pub(crate) fn new(model: Model<'a>, turn: Turn<'a>, previous: Option<&Turn<'_>>) -> Self {
        let features = Features::of(&turn, previous);
        let odds = model.score(&features);
        Self { model, turn, windows: features.windows.into_iter().map(|window| window.clauses).zip(odds).collect() }
    }

    /// The odds of the smallest window that holds `clauses`, or else of their first sentence.
    pub(crate) fn odds(&self, clauses: &Range<usize>) -> Odds {
        let sentence = &self.turn.sentences[self.turn.clauses[clauses.start].sentence].clauses;
        let find = |run: &Range<usize>| {
            self.windows.binary_search_by_key(&(run.start, run.end), |(run, _)| (run.start, run.end)).ok()
        };
        let whole = self.turn.clauses_of(&self.turn.sentences_of(clauses));
        let at = find(clauses).or_else(|| find(&whole)).or_else(|| find(sentence));
        self.windows[at.expect("every sentence is a window")].1
    }
}

pub(crate) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
