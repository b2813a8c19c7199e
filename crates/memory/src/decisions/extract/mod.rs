//! A proposal is a record on its way in, with how far its words allow it to go.

pub(crate) mod built_in;

use serde::{Deserialize, Serialize};

use crate::decisions::memos::Extractor;
use crate::decisions::model::ladder::Warrant;
use crate::decisions::validate::Testimony;
use crate::decisions::{Evidence, Key, Record};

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
    pub(crate) evidence: Evidence,
    /// For an agent's or a provider's item, the words that bear it out.
    pub(crate) testimony: Option<Testimony>,
}

impl Proposal {
    pub(crate) fn new(record: Record, standing: Standing, extractor: Extractor) -> Self {
        Self {
            record,
            standing,
            extractor,
            quote: String::new(),
            confidence: 1.0,
            correction: None,
            conflicts_with: Vec::new(),
            clash: None,
            evidence: if extractor == Extractor::Command { Evidence::Command } else { Evidence::UserWords },
            testimony: None,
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
    Leaning,
    Doubtful { sounds_firm: bool, doubt: String },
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

impl Proposal {
    /// Its record, at the level that its standing allows.
    pub(crate) fn to_record(&self) -> Record {
        let mut record = self.record.clone();
        record.add(Key::Evidence, [self.evidence.as_str()]);
        if let Some(warrant) = self.warrant() {
            record.commit(warrant);
        }
        record
    }
}
