//! Why an action cannot run, and what to do about it.

use forge_base::{Hint, time};
use jiff::Timestamp;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no action has the id `{0}`")]
    Unknown(String),
    #[error("`{0}` starts the id of more than one action")]
    Ambiguous(String),
    #[error("there is no GitHub token")]
    NoToken,
    #[error("`{0}` holds characters that no token has")]
    BadToken(&'static str),
    // The value is left out, as it can hold a password.
    #[error("`GITHUB_API_URL` is not an `https` address without a user name or a query")]
    BadAddress,
    #[error("`{0}` is not the name of a GitHub account")]
    BadOwner(String),
    #[error("the project has no Git remote")]
    NoRemote,
    #[error("no Git remote names a repository on {0}")]
    ForeignRemote(String),
    #[error("the specification is larger than the limit of 1 MB")]
    TooLarge,
    #[error("the journal holds actions of format {0}, which this Forge does not know")]
    NewerFormat(u32),
    #[error("cannot reach {host}: {cause}")]
    Unreachable { host: String, cause: String, is_untrusted: bool },
    #[error("the request was sent, but its outcome is unknown: {0}")]
    Unconfirmed(String),
    #[error("GitHub's rate limit holds until {}", time::format(*.0))]
    Limited(Timestamp),
    #[error("GitHub answered {status} to {request}: {message}")]
    Refused { status: u16, request: String, message: String },
    #[error("the repository `{0}` exists already")]
    NameTaken(String),
    #[error("GitHub's answer {0}")]
    Unexpected(&'static str),
    #[error(transparent)]
    Network(#[from] forge_net::Error),
    #[error(transparent)]
    Store(#[from] forge_store::Error),
}

impl Error {
    pub(crate) fn is_status(&self, wanted: u16) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == wanted)
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Unknown(_) | Self::Ambiguous(_) => "`forge actions` lists them",
            Self::NoToken | Self::BadToken(_) | Self::Refused { status: 401, .. } => {
                "set GITHUB_TOKEN or GH_TOKEN to a valid token, such as the one from `gh auth token`, and run this again"
            }
            Self::BadAddress => "set it to an address such as `https://github.example.org/api/v3`, or unset it",
            Self::BadOwner(_) => "mend GITHUB_OWNER or GITHUB_USER, or unset it to use the token's own account",
            Self::NoRemote => "add one with `git remote add origin URL`, or pass `--repo OWNER/NAME`",
            Self::ForeignRemote(_) => "pass `--repo OWNER/NAME`; for GitHub Enterprise, set GITHUB_API_URL",
            Self::TooLarge => "commit it with Git instead",
            Self::NewerFormat(_) => "upgrade Forge",
            Self::Unreachable { is_untrusted: true, .. } => forge_net::UNTRUSTED_HINT,
            Self::Unreachable { .. } => "check the network, and run this again",
            Self::Unconfirmed(_) => "run this again: it looks for the result first, and makes no duplicate",
            Self::Limited(_) => "run this again after that time",
            Self::Refused { status: 403, .. } => {
                "give the token write access (Issues, Contents or, for a new repository, Administration), and run this again"
            }
            Self::Refused { status: 404, .. } => {
                "check the repository's name, and that the token may see it; then run this again"
            }
            Self::Refused { status: 410, .. } => "turn on Issues in the repository's settings, and run this again",
            Self::Refused { status: 500.., .. } => "run this again later",
            Self::Refused { .. } => "the action stays ready; run this again once that is mended",
            Self::NameTaken(_) => "make it the remote with `git remote add`, or choose a name with `--repo OWNER/NAME`",
            Self::Unexpected(_) => "check GITHUB_API_URL and any proxy, and run this again",
            Self::Network(_) => return None,
            Self::Store(error) => return error.hint(),
        };
        Some(hint.to_owned())
    }
}
