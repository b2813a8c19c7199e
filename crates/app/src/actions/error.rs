//! Why a request to GitHub failed.

use forge_base::{Problem, time};
use jiff::Timestamp;

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

pub(super) const NEW_TOKEN: &str =
    "set GH_TOKEN or GITHUB_TOKEN to a valid token, such as the one from `gh auth token`, and run this again";

pub(super) enum Error {
    /// A write was sent, and may have happened.
    Unconfirmed(String),
    /// Until when the rate limit holds.
    Limited(Timestamp),
    Refused {
        status: u16,
        request: String,
        message: String,
        /// An organisation wants the token authorised for its single sign-on.
        needs_sso: bool,
    },
    Other(Problem),
}

impl Error {
    pub(super) fn unexpected(what: &str) -> Self {
        let problem = Problem::new(format!("GitHub's answer {what}"));
        Self::Other(problem.with_hint("check GITHUB_API_URL and any proxy, and run this again"))
    }

    pub(super) fn problem(&self) -> Problem {
        match self {
            Self::Unconfirmed(cause) => {
                Problem::new(format!("the request was sent, but its outcome is unknown: {cause}"))
                    .with_hint("run this again: it looks for the result first, and makes no duplicate")
            }
            Self::Limited(until) => Problem::new(format!("GitHub's rate limit holds until {}", time::format(*until)))
                .with_hint("run this again after that time"),
            Self::Refused { status, request, message, needs_sso } => {
                Problem::new(format!("GitHub answered {status} to {request}: {message}"))
                    .with_hint(remedy(*status, message, *needs_sso))
            }
            Self::Other(problem) => problem.clone(),
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Other(problem)
    }
}

fn remedy(status: u16, message: &str, needs_sso: bool) -> &'static str {
    match status {
        _ if needs_sso => {
            "authorise the token for the organisation's single sign-on, in GitHub's settings, and run this again"
        }
        400 | 410 if message.to_lowercase().contains("version") => {
            "GitHub has retired the API version that this Forge uses; upgrade Forge"
        }
        401 => NEW_TOKEN,
        403 => {
            "give the token write access (Issues, Contents or, for a new repository, Administration), and run this again"
        }
        404 => "check the repository's name, and that the token may see it; then run this again",
        410 => "turn on Issues in the repository's settings, and run this again",
        500.. => "run this again later",
        _ => "the action stays ready; run this again once that is mended",
    }
}
