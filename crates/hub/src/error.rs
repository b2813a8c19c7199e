//! Why the hub refused a call, or could not serve it.

use std::path::{Path, PathBuf};

use forge_base::Hint;
use rusqlite::ErrorCode;

use crate::Status;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no workspace `{0}`")]
    NoWorkspace(String),
    #[error("there is no workspace `{0}`")]
    NoRecipient(String),
    #[error("there is no question `{0}`")]
    NoTask(String),
    #[error("the ids of several questions start with `{0}`")]
    AmbiguousTask(String),
    #[error("task {id} is already {}", status.name())]
    Closed { id: String, status: Status },
    #[error("a workspace's name must not be blank")]
    BlankName,
    #[error("a workspace's name must not hold a secret")]
    SecretInName,
    #[error("the {what} has {bytes} bytes, and the limit is {limit}")]
    TooLong { what: &'static str, bytes: usize, limit: usize },
    #[error("the project in `{root}` has already joined as `{name}`")]
    NameTaken { name: String, root: PathBuf },
    #[error("this project has already joined as `{0}`")]
    AlreadyJoined(String),
    #[error("cannot import `{path}`: {reason}")]
    BadImport { path: PathBuf, reason: String },
    #[error("cannot use the list of joined projects `{path}`: {reason}")]
    BadMembers { path: PathBuf, reason: String },
    #[error("`{path}` has format {found}, and this Forge knows format {known}")]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("there is no home directory to keep the hub in")]
    NoHome,
    #[error("another process keeps the hub's store locked")]
    Busy,
    #[error("the hub's store is damaged: {0}")]
    Damaged(String),
    #[error("cannot use the hub's store: {0}")]
    Store(String),
    #[error("the call hit a bug in Forge; the server's stderr has the details")]
    Bug,
}

impl Error {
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
            Self::AmbiguousTask(_) => "give more of the id",
            Self::SecretInName => "nothing was stored; choose another name",
            Self::TooLong { .. } => "nothing was stored; send a shorter one",
            Self::NameTaken { .. } => "join under another name, or run `forge hub leave` there",
            Self::AlreadyJoined(_) => "run `forge hub leave` before you join under another name",
            Self::BadImport { .. } => "nothing was changed; give workspace-hub's `store.json`, whole",
            Self::BadMembers { .. } => "mend it, or delete it and run `forge hub join` in each project again",
            Self::Newer { .. } => "upgrade Forge",
            Self::NoHome => "set FORGE_HOME to a directory that you can write",
            Self::Busy => "nothing was changed; try again",
            Self::Damaged(_) => "it was left as it is; with Forge stopped, restore it or move it away",
            Self::Store(_) => "nothing was changed; check that its directory can be written and the disk has space",
            Self::Closed { .. } | Self::BlankName | Self::Bug => return None,
        };
        Some(hint.to_owned())
    }
}
