//! What waits for the user's verdict.

use std::collections::HashSet;

use forge_store::{Memos, Scope};
use serde_json::{Value, json};

use crate::decisions::{Candidate, Key, Kind, Model, Provenance, Record, Step, noun};

pub enum Waiting<'a> {
    Candidate(&'a Candidate),
    Leaning(&'a Record),
    Tension(&'a Record, [&'a Record; 2]),
    /// A record of the scope `me`, which the user may want to share.
    Private(&'a Record),
    /// With what is gone.
    Stale(&'a Record, String),
    /// With how often.
    Waived(&'a Record, usize),
    /// The older first.
    Duplicate([&'a Record; 2]),
}

impl<'a> Waiting<'a> {
    /// Candidates, then leanings, then tensions.
    pub fn all(model: &'a Model, candidates: &'a [Candidate]) -> Vec<Self> {
        let tensions = model.live(Kind::Tension).into_iter().filter_map(|tension| {
            let [a, b] = model.sides(tension);
            Some(Self::Tension(tension, [a?, b?]))
        });
        let records = [Kind::Goal].into_iter().chain(Kind::rules()).flat_map(|kind| model.live(kind));
        let leanings = records.filter(|record| !record.is_firm()).map(Self::Leaning);
        candidates.iter().map(Self::Candidate).chain(leanings).chain(tensions).collect()
    }

    /// The user's own commitments, less those that they chose to keep so.
    pub fn private(model: &'a Model, kept: &HashSet<String>) -> Vec<Self> {
        let records = [Kind::Goal].into_iter().chain(Kind::rules()).flat_map(|kind| model.live(kind));
        let own = records.filter(|record| record.scope == Scope::Me && record.is_firm() && !kept.contains(&record.id));
        own.filter(|record| !record.is_inherited()).map(Self::Private).collect()
    }

    /// The ids of the records that the user chose not to share.
    pub fn kept_private(memos: Memos<'_>) -> forge_store::Result<HashSet<String>> {
        let steps = memos.newest::<Provenance>(usize::MAX)?.into_iter();
        Ok(steps.filter(|step| step.body.step == Step::KeptPrivate).map(|step| step.key).collect())
    }

    pub fn record(&self) -> &'a Record {
        match self {
            Self::Candidate(candidate) => &candidate.record,
            Self::Leaning(record) | Self::Private(record) | Self::Tension(record, _) => record,
            Self::Stale(record, _) | Self::Waived(record, _) | Self::Duplicate([_, record]) => record,
        }
    }

    /// Why a record that stands is in doubt. Empty for the other kinds.
    pub fn cause(&self) -> String {
        match self {
            Self::Stale(_, gone) => gone.clone(),
            Self::Waived(_, times) => format!("it was waived {times} times"),
            Self::Duplicate([older, _]) => format!("{} says nearly the same", older.id),
            Self::Candidate(_) | Self::Leaning(_) | Self::Tension(..) | Self::Private(_) => String::new(),
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Candidate(candidate) => format!("candidate {}", noun(candidate.record.kind, candidate.level())),
            Self::Leaning(record) => format!("leaning {}", record.kind),
            Self::Private(record) => format!("private {}", record.kind),
            Self::Stale(record, _) => format!("stale {}", record.kind),
            Self::Waived(record, _) => format!("waived {}", record.kind),
            Self::Duplicate([_, record]) => format!("duplicate {}", record.kind),
            Self::Tension(tension, _) => format!("{} tension", tension.severity()),
        }
    }

    pub fn to_json(&self) -> Value {
        let record = self.record();
        let mut json = json!({"id": record.id, "kind": record.kind, "statement": record.statement(), "scope": record.scope, "created": record.text(Key::Created)});
        match self {
            Self::Candidate(candidate) => {
                json["state"] = "candidate".into();
                (json["quote"], json["doubt"]) = (candidate.quote.clone().into(), candidate.doubt.clone().into());
            }
            Self::Leaning(_) => json["state"] = "leaning".into(),
            Self::Private(_) => json["state"] = "private".into(),
            Self::Stale(..) => (json["state"], json["doubt"]) = ("stale".into(), self.cause().into()),
            Self::Waived(..) => (json["state"], json["doubt"]) = ("waived".into(), self.cause().into()),
            Self::Duplicate([older, _]) => {
                (json["state"], json["duplicateOf"]) = ("duplicate".into(), older.id.clone().into())
            }
            Self::Tension(_, [a, b]) => {
                json["state"] = "open".into();
                (json["nodeAId"], json["nodeBId"]) = (a.id.clone().into(), b.id.clone().into());
            }
        }
        json
    }
}
