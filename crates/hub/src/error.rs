//! Why the hub refused a call, or could not serve it.

use std::path::Path;

use forge_base::{Hint, Problem};
use rusqlite::ErrorCode;

use crate::status::Status;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A case has a variant only if a caller treats it apart from the rest.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no workspace `{0}`")]
    NoWorkspace(String),
    #[error("there is no workspace `{0}`")]
    NoRecipient(String),
    #[error("there is no question `{0}`")]
    NoTask(String),
    #[error("task {id} is already {status}")]
    Closed { id: String, status: Status },
    #[error("another process keeps the hub's store locked")]
    Busy,
    #[error("the hub's store is damaged: {0}")]
    Damaged(String),
    #[error("cannot use the hub's store: {0}")]
    Store(String),
    #[error("{}", .0.message)]
    Other(Problem),
}

impl Error {
    pub fn other(message: impl Into<String>, hint: &str) -> Self {
        Self::Other(Problem::new(message).with_hint(hint))
    }

    pub(crate) fn newer(path: &Path, found: u64, known: u64) -> Self {
        let message = format!("`{}` has format {found}, and this Forge knows format {known}", path.display());
        Self::other(message, "upgrade Forge")
    }

    /// For work that panicked on another thread.
    pub fn bug() -> Self {
        Self::Other(Problem::new("the call hit a bug in Forge; the server's stderr has the details"))
    }

    /// The same error, naming the store's file.
    pub(crate) fn at(self, path: &Path) -> Self {
        let named = |reason| format!("{reason} (`{}`)", path.display());
        match self {
            Self::Damaged(reason) => Self::Damaged(named(reason)),
            Self::Store(reason) => Self::Store(named(reason)),
            other => other,
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Store(error.to_string()),
        }
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoWorkspace(_) | Self::NoRecipient(_) => "`forge hub list` shows the workspaces; case matters",
            Self::NoTask(_) => "`forge hub list` shows the open questions",
            Self::Busy => "nothing was changed; try again",
            Self::Damaged(_) => "it was left as it is; with Forge stopped, restore it or move it away",
            Self::Store(_) => "nothing was changed; check that its directory can be written and the disk has space",
            Self::Closed { .. } => return None,
            Self::Other(problem) => return problem.hint.clone(),
        };
        Some(hint.to_owned())
    }
}
