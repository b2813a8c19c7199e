//! What stops a whole crawl or command. Trouble with one page is a [`Miss`] instead.

use std::path::PathBuf;

use forge_base::Hint;
use forge_base::files::Fault;

use crate::crawl::crawler::Miss;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not an http or https address")]
    NotAnAddress(String),
    #[error("the address holds a user name or password, which would end up in the bundle")]
    Credentials,
    #[error("cannot crawl `{}`: {}", .0.url, .0.reason)]
    Start(Miss),
    #[error("no page that `{0}` leads to could be kept")]
    NoPages(String),
    #[error("`{0}` cannot be the name of a source")]
    BadName(String),
    #[error("there is no source `{name}`")]
    UnknownSource { name: String, known: Vec<String> },
    #[error("there is already a source `{0}`")]
    Exists(String),
    #[error("another process is refreshing `{0}`")]
    Locked(String),
    #[error("there is no home directory to keep sources in")]
    NoHome,
    #[error("cannot read `{path}`: {fault}")]
    Unreadable { path: PathBuf, fault: Fault },
    #[error("the site now gives only {new} of {old} pages, so the old bundle is kept")]
    Shrunk { name: String, old: usize, new: usize },
    #[error("`{folder}` holds files that are not the bundle of `{name}`")]
    Occupied { name: String, folder: PathBuf },
    #[error("the new bundle is not valid, so it was not installed: {0}")]
    Invalid(String),
    #[error(transparent)]
    Bundle(#[from] crate::okf::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::NotAnAddress(_) => "give the whole address, such as `https://example.org/docs/`".into(),
            Self::Credentials => "for a site behind a login, save its pages and use `forge docs import`".into(),
            Self::Start(miss) => return miss.hint.map(str::to_owned),
            Self::NoPages(_) => {
                "`--include` and `--exclude` are matched against the whole address, as in `**/docs/**`".into()
            }
            Self::BadName(_) => "use at most 100 lower-case letters, digits, `.`, `_` and `-`".into(),
            Self::UnknownSource { known, .. } if known.is_empty() => "`forge docs add NAME URL` registers one".into(),
            Self::UnknownSource { known, .. } => format!("the sources are `{}`", known.join("`, `")),
            Self::Exists(name) => format!("`--force` replaces it, and `forge docs update {name}` refreshes it"),
            Self::Locked(_) => "try again when it has finished".into(),
            Self::NoHome => "set HOME or OKFY_HOME".into(),
            Self::Unreadable { fault: Fault::Version { .. }, .. } => "upgrade Forge".into(),
            Self::Unreadable { .. } => "mend the file, or replace the source with `forge docs add --force`".into(),
            Self::Shrunk { name, .. } => format!("if the site did shrink, run `forge docs update {name} --force`"),
            Self::Occupied { name, .. } => format!("`forge docs update {name} --force` replaces them"),
            Self::Bundle(error) => return error.hint(),
            Self::Invalid(_) | Self::Io(_) => return None,
        })
    }
}
