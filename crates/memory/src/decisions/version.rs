//! What the user saw of a record, so that a verdict or an edit never lands on words that they did not see.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::decisions::error::{Error, Result};
use crate::decisions::transaction::Transaction;
use crate::decisions::{Candidate, Model, Record};

/// The record or candidate that a change is for.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    /// Its id, or words from it.
    pub hint: &'a str,
    version: Option<&'a str>,
}

impl<'a> Named<'a> {
    /// The one with exactly this id, and only while it has this version.
    pub fn as_seen(id: &'a str, version: &'a str) -> Self {
        Self { hint: id, version: Some(version) }
    }

    /// The hint, unless the record has moved on. `tx` holds the lock, so it cannot before the write.
    pub(crate) fn unless_stale(self, tx: &Transaction<'_>) -> Result<&'a str> {
        let Some(seen) = self.version else { return Ok(self.hint) };
        let present = match tx.model.get(self.hint) {
            Some(record) => Some(tx.model.version(record)),
            None => Candidate::recent(tx.memos, usize::MAX)?
                .iter()
                .find(|it| it.record.id == self.hint)
                .map(Candidate::version),
        };
        if present.as_deref() == Some(seen) { Ok(self.hint) } else { Err(Error::Stale) }
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Named<'a> {
    fn from(hint: &'a T) -> Self {
        Self { hint: hint.as_ref(), version: None }
    }
}

impl Model {
    /// Changes with any field of the record, when another replaces it, and with either side of a tension.
    pub fn version(&self, record: &Record) -> String {
        digest(&(record, self.state(record), self.sides(record)))
    }
}

impl Candidate {
    pub fn version(&self) -> String {
        digest(&(&self.record, self.is_firm, self.fate))
    }
}

/// A version never outlives the process, so the hash need not be stable.
fn digest(value: &impl std::fmt::Debug) -> String {
    let mut hasher = DefaultHasher::new();
    format!("{value:?}").hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
