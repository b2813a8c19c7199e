//! Extractors turn words into proposals. Whoever extracted one, [`validate`] sets how far it may go.

pub(crate) mod built_in;
pub(crate) mod claims;
pub(crate) mod validate;

use serde::{Deserialize, Serialize};

use crate::Record;
use crate::memos::Extractor;
use crate::model::ladder::Warrant;

pub(crate) const MAX_STATEMENT_BYTES: usize = 1_000;
pub(crate) const MAX_REASON_BYTES: usize = 16_000;

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(crate) record: Record,
    pub(crate) standing: Standing,
    pub(crate) extractor: Extractor,
    pub(crate) quote: String,
    pub(crate) confidence: f32,
    pub(crate) correction: Option<Correction>,
    /// Ids of records that the extractor says it clashes with.
    pub(crate) conflicts_with: Vec<String>,
    /// How it clashes with them, in the extractor's words.
    pub(crate) clash: Option<String>,
    /// Only the extractor sees a choice in the quote. That is enough for a new record, but not to raise a leaning.
    pub(crate) is_unconfirmed: bool,
    /// For a claim, the turn that holds its quote, and the message before that.
    pub(crate) heard: Option<String>,
}

impl Proposal {
    pub(crate) fn new(record: Record, standing: Standing, extractor: Extractor) -> Self {
        let (quote, conflicts_with) = Default::default();
        Self {
            record,
            standing,
            extractor,
            quote,
            confidence: 1.0,
            correction: None,
            conflicts_with,
            clash: None,
            is_unconfirmed: false,
            heard: None,
        }
    }

    pub(crate) fn warrant(&self) -> Option<Warrant> {
        if let Standing::Firm(warrant) = self.standing { Some(warrant) } else { None }
    }

    /// Whether it is worded as a commitment, whoever's words they are.
    pub(crate) fn sounds_firm(&self) -> bool {
        matches!(self.standing, Standing::Firm(_) | Standing::Doubtful { sounds_firm: true, .. })
    }

    pub(crate) fn doubted(self, doubt: impl Into<String>) -> Self {
        Self { standing: Standing::Doubtful { sounds_firm: self.sounds_firm(), doubt: doubt.into() }, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Standing {
    Firm(Warrant),
    /// With the cause, where more was asked for.
    Leaning(&'static str),
    Doubtful {
        sounds_firm: bool,
        doubt: String,
    },
}

/// How a proposal points to the record that it changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Correction {
    Id(String),
    /// The words for the choice or value that is given up.
    GivesUp(String),
    /// It says only that something earlier was wrong.
    Unnamed,
}
