//! What waits for the user's verdict.

use serde_json::{Value, json};

use crate::decisions::{Candidate, Key, Kind, Model, Record, noun};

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

    /// The word for why it waits.
    pub fn state(&self) -> &'static str {
        match self {
            Self::Candidate(_) => "candidate",
            Self::Leaning(_) => "leaning",
            Self::Private(_) => "private",
            Self::Stale(..) => "stale",
            Self::Waived(..) => "waived",
            Self::Duplicate(_) => "duplicate",
            Self::Tension(..) => "open",
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Candidate(candidate) => format!("candidate {}", noun(candidate.record.kind, candidate.level())),
            Self::Tension(tension, _) => format!("{} tension", tension.severity()),
            _ => format!("{} {}", self.state(), self.record().kind),
        }
    }

    pub fn to_json(&self) -> Value {
        let record = self.record();
        let mut json = json!({"id": record.id, "kind": record.kind, "statement": record.statement(), "scope": record.scope, "created": record.text(Key::Created)});
        json["state"] = self.state().into();
        match self {
            Self::Candidate(candidate) => {
                (json["quote"], json["doubt"]) = (candidate.quote.clone().into(), candidate.doubt.clone().into());
            }
            Self::Leaning(_) | Self::Private(_) => {}
            Self::Stale(..) | Self::Waived(..) => json["doubt"] = self.cause().into(),
            Self::Duplicate([older, _]) => json["duplicateOf"] = older.id.clone().into(),
            Self::Tension(_, [a, b]) => (json["nodeAId"], json["nodeBId"]) = (a.id.clone().into(), b.id.clone().into()),
        }
        json
    }
}
