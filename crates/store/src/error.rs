//! What can go wrong in the store.

use std::path::PathBuf;

use forge_base::Hint;
use forge_base::files::Fault;
use forge_base::sqlite::is_damage;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Forge project in `{0}` or above it")]
    NoProject(PathBuf),
    #[error("`{0}` is the home directory, which cannot be a project")]
    HomeIsNoProject(PathBuf),
    #[error("`{0}` is not an existing directory")]
    NoSuchDirectory(PathBuf),
    #[error("`{0}` is not a directory")]
    InTheWay(PathBuf),
    #[error("no Forge project here: `{0}` belongs to another user")]
    NotYours(PathBuf),
    #[error("`{0}` leads outside the repository, through a link that Git tracks")]
    LeadsOutside(PathBuf),
    #[error("this sparse checkout leaves out `{0}`, which holds the project's memory")]
    Sparse(String),
    #[error("operation {number} changed the files of {worktree}")]
    Elsewhere { number: u64, worktree: String },
    #[error("cannot read `{path}`: {fault}")]
    Unreadable { path: String, fault: Fault },
    #[error("`{0}` would grow past the limit of 64 MiB")]
    TooLarge(String),
    #[error("`{0}` is not a file that Forge keeps")]
    Untracked(String),
    #[error("another process holds the lock `{0}`")]
    Busy(PathBuf),
    #[error("another program keeps changing `{0}`")]
    Raced(String),
    #[error("the write stopped part-way: {0}")]
    Unfinished(std::io::Error),
    #[error("cannot use the journal `{path}`: {source}")]
    Journal { path: PathBuf, source: rusqlite::Error },
    #[error("the journal `{path}` has format {found}, and this Forge knows format {known}")]
    NewerJournal { path: PathBuf, found: u32, known: u32 },
    #[error("the journal in `{0}` cannot be opened for this")]
    NoJournal(PathBuf),
    #[error("there is no operation {0}")]
    UnknownOperation(u64),
    #[error("operation {0} left nothing to undo or restore")]
    EmptyOperation(u64),
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("cannot undo operation {number} ({action}): `{record}` has changed since")]
    ChangedSince { number: u64, action: String, record: String, later: Option<u64> },
    #[error(
        "cannot undo operation {number} ({action}): a checkout, a pull or a hand edit has changed `{record}` since"
    )]
    ChangedOutside { number: u64, action: String, record: String, later: u64 },
    #[error("nothing was journaled at or before {0}")]
    BeforeHistory(String),
    #[error("purging this text would damage `{0}`, where it is part of a record's structure")]
    PurgeWouldDamage(String),
    #[error("cannot add the project to your list of projects: {0}")]
    Unregistered(String),
    #[error("`git {command}` failed: {reason}")]
    Git { command: String, reason: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Whether the same call may work later, with no change to its input.
    pub fn may_pass(&self) -> bool {
        use Error::{Busy, Io, Journal, Raced, Sparse, Unfinished};
        matches!(self, Busy(_) | Io(_) | Journal { .. } | Raced(_) | Sparse(_) | Unfinished(_))
    }

    /// Whether the journal is unusable for good, as opposed to busy or out of space.
    pub(crate) fn is_broken_journal(&self) -> bool {
        match self {
            Self::Journal { source, .. } => is_damage(source),
            Self::NewerJournal { .. } => true,
            _ => false,
        }
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        use std::io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        const NO_SPACE: &str = "nothing was changed; free some disk space and try again";
        let hint = match self {
            Self::NoProject(_) => "create one in the project's root with `forge init` or the forge_init tool",
            Self::HomeIsNoProject(_) | Self::NoSuchDirectory(_) => "name a project's directory",
            Self::InTheWay(_) => "move it away: Forge needs a directory of that name",
            Self::NotYours(_) => {
                "run `forge init` in a folder of your own; or, if you trust that repository, add it to Git's `safe.directory`"
            }
            Self::LeadsOutside(_) => "replace the link with a folder",
            Self::Sparse(folder) => return Some(format!("run `git sparse-checkout add {folder}`")),
            Self::Elsewhere { .. } => "nothing was changed; undo it there",
            Self::Unreadable { fault, .. } => fault.hint(),
            Self::TooLarge(_) => "nothing was changed; remove records that are no longer needed",
            Self::Busy(_) | Self::Raced(_) => "nothing was changed; try again",
            Self::Unfinished(_) => "the next call that can will finish it, so do not repeat it",
            Self::NewerJournal { .. } => "upgrade Forge; until then changes reach the files but not the history",
            Self::Journal { .. } if self.is_broken_journal() => {
                "the files are unharmed; move the journal away to start a new history"
            }
            Self::Journal { source, .. } if source.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => {
                "nothing was changed; try again"
            }
            Self::Journal { .. } => "nothing was changed; check that the disk has space and try again",
            Self::NoJournal(_) => "run the command where that directory is writable, outside any sandbox",
            Self::ChangedSince { later: None, .. }
            | Self::UnknownOperation(_)
            | Self::NothingToUndo
            | Self::EmptyOperation(_)
            | Self::BeforeHistory(_) => "`forge log` lists the operations",
            Self::ChangedSince { later: Some(later), .. } => {
                return Some(format!("undo the later change first; `forge log {later}` shows it"));
            }
            // Undoing a checkout would copy one branch's records onto another.
            Self::ChangedOutside { later, .. } => {
                return Some(format!(
                    "nothing was changed; `forge log {later}` shows what happened. After a checkout, undo on the branch that you left"
                ));
            }
            Self::PurgeWouldDamage(_) => "nothing was changed; give a longer text, or purge the record by its id",
            Self::Unregistered(_) => "set FORGE_HOME to a directory that you can write, and run `forge init` again",
            Self::Io(error) => match error.kind() {
                StorageFull | QuotaExceeded | FileTooLarge => NO_SPACE,
                PermissionDenied | ReadOnlyFilesystem => "nothing was changed; Forge needs to write in `.forge/`",
                _ => return None,
            },
            Self::Untracked(_) | Self::Git { .. } => return None,
        };
        Some(hint.to_owned())
    }
}
