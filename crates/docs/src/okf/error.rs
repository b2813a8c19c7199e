//! What stops a whole command. Trouble with one file is an [`Issue`](crate::Issue) instead.

use std::io;
use std::path::PathBuf;

use forge_base::Hint;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read `{path}`: {source}")]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("`{0}` holds no Markdown page")]
    NoConcepts(PathBuf),
    #[error("two sources would both be served as `{0}`")]
    DuplicateSource(String),
    #[error("`{input}` has no file to import{}", .reason.as_ref().map_or(String::new(), |why| format!(": {why}")))]
    NothingToImport { input: String, reason: Option<String> },
    #[error("`{0}` is not empty")]
    OutputNotEmpty(PathBuf),
    #[error("`{0}` is not a folder")]
    NotAFolder(PathBuf),
    #[error("refusing to replace `{path}`: it {reason}")]
    UnsafeOutput { path: PathBuf, reason: String },
    #[error("another process is writing `{0}`")]
    OutputBusy(PathBuf),
    #[error("cannot fetch `{url}`: {reason}")]
    Git { url: String, reason: String },
    #[error("`{input}` has no folder `{folder}`")]
    NoSuchSubfolder { input: String, folder: String },
    #[error("cannot index `{path}`: {source}")]
    Index { path: PathBuf, source: rusqlite::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Unreadable { .. } => "check the path and its permissions",
            Self::NoConcepts(_) => "`forge docs import` makes a bundle from HTML and text files",
            Self::DuplicateSource(_) => "a source is named after its folder, so name it once or rename one of them",
            Self::NothingToImport { .. } => {
                "import reads .md, .mdx, .html, .htm and .txt files that pass `--include` and `--exclude`"
            }
            Self::OutputNotEmpty(_) => "`--force` replaces it",
            Self::NotAFolder(_) => "name a folder",
            Self::UnsafeOutput { .. } => "give the bundle a folder of its own",
            Self::OutputBusy(_) => "try again when it has finished",
            Self::Git { .. } => "check that `git clone` works on this address, and that `--ref` exists",
            Self::NoSuchSubfolder { .. } => "`--subdir` takes a path from the top of the source",
            Self::Index { .. } => "check that the disk has space",
            Self::Io(_) => return None,
        };
        Some(hint.to_owned())
    }
}
