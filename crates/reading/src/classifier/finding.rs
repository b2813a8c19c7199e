//! What the classifier says of a turn.

/// The class of a whole turn, or of one finding in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Decision,
    Constraint,
    Rejection,
    /// An open question, or anything lasting that is hedged.
    Exploration,
    Goal,
    Correction,
    Noise,
}

impl Class {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Decision => "decision",
            Self::Constraint => "constraint",
            Self::Rejection => "rejection",
            Self::Exploration => "exploration",
            Self::Goal => "goal",
            Self::Correction => "correction",
            Self::Noise => "noise",
        }
    }
}

/// What a statement is about, however firmly it was said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Choice,
    Rule,
    RuledOut,
    /// Options are weighed and none is favoured.
    OpenQuestion,
    Goal,
}

/// How a sentence is worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    /// It has a hedge, or waits on a condition.
    Hedged,
    Question,
    /// Somebody else's words or opinion.
    Reported,
}

/// One lasting statement in a turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub class: Class,
    pub subject: Subject,
    /// Only [`Tone::Plain`] may become a commitment.
    pub tone: Tone,
    /// Safe to record with nobody looking: one plain, whole sentence that stands alone. Otherwise it is a candidate.
    pub is_clear: bool,
    /// The model's probability that this lasts.
    pub confidence: f32,
    /// One span of the user's text, on one line. Past 300 characters it is cut, and ends in `…`.
    pub statement: String,
    pub reason: Option<String>,
    /// The part of the turn that it rests on, as typed.
    pub quote: String,
    /// `market`, `product`, `technical`, `business`, `operational` or `brand`; for a rule `technical`, `financial`,
    /// `market`, `timeline`, `operational`, `aesthetic`, `ethical`, `regulatory` or `strategic`.
    pub category: &'static str,
    /// A rule that is a preference, and no hard limit.
    pub is_soft: bool,
    /// What is ruled out may come later.
    pub is_deferred: bool,
    /// What would bring back something that is ruled out.
    pub revival_condition: Option<String>,
    /// The options of an open question, or those that a choice passes over.
    pub options: Vec<String>,
    /// The earlier value or choice that the turn says it gives up: "X" in "switch from X to Y" or "Y, not X".
    pub replaces: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// [`Class::Noise`] only when there are no findings. A bare reply has a class and no finding.
    pub class: Class,
    /// In the order of the turn.
    pub findings: Vec<Finding>,
    /// The turn may well hold something lasting, so the agent is worth a reminder. True if any finding is clear.
    pub is_likely: bool,
}

/// The sentence of a turn that holds a quote, or the text from the first to the last of several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub sentence: String,
    pub tone: Tone,
}
