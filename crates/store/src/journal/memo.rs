//! What the table of memos holds.

use std::time::Duration;

use forge_base::json::{self, Raw};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The content of one kind of memo. It is stored as JSON, so a field may be added if it has a default.
pub trait MemoBody: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

#[derive(Clone, Debug)]
pub struct Memo<T = String> {
    pub key: String,
    pub parent: Option<String>,
    pub time: Timestamp,
    /// The operation that it came with, if a file changed.
    pub operation: Option<u64>,
    pub undone: bool,
    pub body: T,
}

#[derive(Clone, Debug)]
pub struct NewMemo {
    pub(crate) kind: &'static str,
    pub(crate) key: String,
    pub(crate) parent: Option<String>,
    pub(crate) lifetime: Option<Duration>,
    pub(crate) time: Option<Timestamp>,
    pub(crate) body: Raw,
}

impl NewMemo {
    pub fn new<T: MemoBody>(key: &str, body: &T) -> Self {
        Self { kind: T::KIND, key: key.to_owned(), parent: None, lifetime: None, time: None, body: json::raw(body) }
    }

    /// Names the memo that this one came from. If this one never expires, nor does that.
    pub fn from_parent(self, key: Option<&str>) -> Self {
        Self { parent: key.map(str::to_owned), ..self }
    }

    /// For something that happened before this write. Memos are still read in the order of their writing.
    pub fn dated(self, time: Option<Timestamp>) -> Self {
        Self { time, ..self }
    }

    pub fn lasting(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }
}

pub(crate) struct Selection<'a> {
    pub(crate) kind: &'static str,
    pub(crate) key: Option<&'a str>,
    pub(crate) limit: usize,
}
