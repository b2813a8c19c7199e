//! The form in which any error or warning reaches a person or a model.

use std::fmt;

use serde::Serialize;

/// An error that may know the next step.
pub trait Hint: std::error::Error {
    fn hint(&self) -> Option<String>;
}

/// A cause and a next step, ready to be shown as text or JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl<E: Hint> From<E> for Problem {
    fn from(error: E) -> Self {
        Self { message: error.to_string(), hint: error.hint() }
    }
}

impl Hint for std::io::Error {
    fn hint(&self) -> Option<String> {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let is_full = matches!(self.kind(), StorageFull | QuotaExceeded | FileTooLarge);
        is_full.then(|| "nothing was changed; free some disk space and try again".to_owned())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}; {hint}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
