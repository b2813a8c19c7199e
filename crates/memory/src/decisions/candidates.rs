//! Captures in doubt. They stay in the journal, out of the brief and out of Git, until someone confirms them.

use std::collections::HashSet;

use forge_base::time;
use forge_store::{Memo, MemoBody, Memos, NewMemo, Result, Scope};
use serde::{Deserialize, Serialize};

use crate::decisions::extract::{Correction, Proposal, Standing};
use crate::decisions::memos::{Extractor, LIFETIME};
use crate::decisions::words::words;
use crate::decisions::{Commitment, Key, Kind, Record};

words! {
    pub enum Fate {
        Pending = "pending",
        Confirmed = "confirmed",
        Dismissed = "dismissed",
    }
}

/// The stored form. Its key is the id that the record will have, and the newest memo of a key wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    fate: Fate,
    kind: Kind,
    /// Absent in a candidate from before there were scopes.
    scope: Option<Scope>,
    statement: String,
    reason: String,
    fields: Vec<(Key, String)>,
    firm: bool,
    doubt: String,
    quote: String,
    extractor: Extractor,
    confidence: f32,
    correction: Option<Correction>,
}

impl MemoBody for Stored {
    const KIND: &'static str = "candidate";
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// It has an id, and no file.
    pub record: Record,
    pub fate: Fate,
    /// Whether confirming it makes it `decided`.
    pub is_firm: bool,
    /// Why it was not recorded.
    pub doubt: String,
    pub quote: String,
    pub(crate) extractor: Extractor,
    pub(crate) confidence: f32,
    pub(crate) correction: Option<Correction>,
    /// The key of the turn that it came from.
    pub(crate) turn: Option<String>,
}

impl Candidate {
    /// The present state of those in the newest `limit` memos, newest first.
    pub(crate) fn recent(memos: Memos<'_>, limit: usize) -> Result<Vec<Self>> {
        let mut seen = HashSet::new();
        let standing = memos.newest::<Stored>(limit)?.into_iter().filter(|memo| !memo.undone);
        Ok(standing.filter(|memo| seen.insert(memo.key.clone())).map(Self::of).collect())
    }

    fn of(memo: Memo<Stored>) -> Self {
        let stored = memo.body;
        let mut record = Record::new(stored.kind, &stored.statement);
        record.id = memo.key;
        record.scope =
            stored.scope.unwrap_or(if stored.extractor == Extractor::BuiltIn { Scope::Me } else { Scope::Team });
        record.set_reason(&stored.reason);
        stored.fields.iter().for_each(|(key, value)| record.add(*key, [value]));
        record.add(Key::Created, [time::format(memo.time)]);
        Self {
            record,
            fate: stored.fate,
            is_firm: stored.firm,
            doubt: stored.doubt,
            quote: stored.quote,
            extractor: stored.extractor,
            confidence: stored.confidence,
            correction: stored.correction,
            turn: memo.parent,
        }
    }

    pub fn pending(memos: Memos<'_>) -> Result<Vec<Self>> {
        let mut candidates = Self::recent(memos, usize::MAX)?;
        candidates.retain(|candidate| candidate.fate == Fate::Pending);
        Ok(candidates)
    }

    /// Those that wait, and those that were dismissed.
    pub fn unconfirmed(memos: Memos<'_>) -> Result<Vec<Self>> {
        let mut candidates = Self::recent(memos, usize::MAX)?;
        candidates.retain(|candidate| candidate.fate != Fate::Confirmed);
        Ok(candidates)
    }

    /// What confirming it would make it.
    pub fn level(&self) -> Commitment {
        if self.is_firm { Commitment::Decided } else { self.record.commitment() }
    }

    pub(crate) fn memo(&self, fate: Fate) -> NewMemo {
        let record = &self.record;
        let stored = Stored {
            fate,
            kind: record.kind,
            scope: Some(record.scope),
            statement: record.statement().to_owned(),
            reason: record.reason().to_owned(),
            fields: (Key::ALL.iter())
                .flat_map(|&key| record.texts(key).map(move |text| (key, text.to_owned())))
                .collect(),
            firm: self.is_firm,
            doubt: self.doubt.clone(),
            quote: self.quote.clone(),
            extractor: self.extractor,
            confidence: self.confidence,
            correction: self.correction.clone(),
        };
        NewMemo::new(&record.id, &stored).from_parent(self.turn.as_deref()).lasting(LIFETIME)
    }

    pub(crate) fn proposal(&self, standing: Standing) -> Proposal {
        Proposal {
            quote: self.quote.clone(),
            confidence: self.confidence,
            correction: self.correction.clone(),
            ..Proposal::new(self.record.clone(), standing, self.extractor)
        }
    }
}
