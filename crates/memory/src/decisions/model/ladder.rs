//! The commitment ladder. Outside a file that someone edited, `Record::commit` alone makes a record `decided`.

use forge_reading::classifier::Tone;

use crate::decisions::words::words;

/// A decided decision is locked once this many others depend on it.
pub const DEPENDENTS_TO_LOCK: usize = 3;

words! {
    pub enum Commitment {
        Exploring = "exploring",
        Leaning = "leaning",
        Decided = "decided",
        Locked = "locked",
    }
}

words! {
    /// Where a record's commitment comes from.
    pub enum Evidence {
        UserWords = "user-words",
        Command = "command",
        Agent = "agent",
        File = "file",
        Import = "import",
    }
}

/// Proof that the user committed. There is no way to get one from a count, a hedge or an extractor's opinion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Warrant(Evidence);

impl Warrant {
    /// The user ran `add` or `approve`.
    pub(crate) const COMMAND: Self = Self(Evidence::Command);
    /// `forge_approve` where no hook runs, so that the agent's report is all there is.
    pub(crate) const REPORTED_APPROVAL: Self = Self(Evidence::Agent);

    /// An accepted ADR or a rule file has the words.
    pub(crate) const FILE: Self = Self(Evidence::File);
    /// GZOO Forge showed the user the record as committed.
    pub(super) const IMPORT: Self = Self(Evidence::Import);

    /// For a sentence of the user's, if it is plain. `evidence` says who saw them write it.
    pub(crate) fn of_words(tone: Tone, evidence: Evidence) -> Option<Self> {
        (tone == Tone::Plain).then_some(Self(evidence))
    }

    pub(super) fn evidence(self) -> Evidence {
        self.0
    }
}
