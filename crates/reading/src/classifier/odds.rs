//! The model's labels, and its probabilities for them.

pub const LABELS: usize = 10;

/// `data/README.md` defines these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Noise,
    Decision,
    Constraint,
    Rejection,
    Leaning,
    Open,
    Goal,
    Correction,
    BackToLeaning,
    BackToOpen,
}

impl Label {
    pub const FIRM: [Self; 4] = [Self::Decision, Self::Constraint, Self::Rejection, Self::Correction];
    pub const HEDGED: [Self; 4] = [Self::Leaning, Self::Open, Self::BackToLeaning, Self::BackToOpen];
    pub const CORRECTING: [Self; 3] = [Self::Correction, Self::BackToLeaning, Self::BackToOpen];
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Odds([f32; LABELS]);

impl Odds {
    pub(crate) fn from_logits(logits: [f32; LABELS]) -> Self {
        let most = logits.into_iter().fold(f32::MIN, f32::max);
        let powers = logits.map(|logit| (logit - most).max(-40.0).exp());
        let total: f32 = powers.iter().sum();
        Self(powers.map(|power| power / total))
    }

    pub(crate) fn lasting(&self) -> f32 {
        self.0[1..].iter().sum()
    }

    /// The probability of any of `labels`, given that the text lasts.
    pub(crate) fn share(&self, labels: &[Label]) -> f32 {
        labels.iter().map(|label| self.0[*label as usize]).sum::<f32>() / self.lasting()
    }

    pub(crate) fn hedged(&self) -> f32 {
        self.share(&Label::HEDGED)
    }

    /// The choice whose labels are the most probable, or the first of equals.
    pub(crate) fn likeliest<T: Copy>(&self, choices: &[(T, &[Label])]) -> T {
        let better =
            |best: usize, at: usize| if self.share(choices[at].1) > self.share(choices[best].1) { at } else { best };
        choices[(0..choices.len()).fold(0, better)].0
    }

    /// Whether options are weighed, rather than one favoured.
    pub(crate) fn is_open(&self) -> bool {
        let open = self.share(&[Label::Open, Label::BackToOpen]);
        self.hedged() >= 0.5 && open > self.hedged() - open
    }

    /// The same kinds of statement, for a text that is known to last.
    pub(crate) fn given_lasting(&self) -> Self {
        Self(std::array::from_fn(|label| if label == 0 { 0.0 } else { self.0[label] / self.lasting() }))
    }

    /// The geometric mean of two opinions.
    pub(crate) fn blend(&self, other: &Self) -> Self {
        Self::from_logits(std::array::from_fn(|label| (self.0[label].ln() + other.0[label].ln()) / 2.0))
    }
}
