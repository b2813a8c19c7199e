//! Why a request to GitHub failed.

use forge_base::{Problem, time};
use jiff::Timestamp;

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

pub(super) const NEW_TOKEN: &str =
    "set GITHUB_TOKEN or GH_TOKEN to a valid token, such as the one from `gh auth token`, and run this again";

pub(super) enum Error {
    /// A write was sent, and may have happened.
    Unconfirmed(String),
    /// Until when the rate limit holds.
    Limited(Timestamp),
    Refused {
        status: u16,
        request: String,
        message: String,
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
            Self::Refused { status, request, message } => {
                Problem::new(format!("GitHub answered {status} to {request}: {message}")).with_hint(remedy(*status))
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

fn remedy(status: u16) -> &'static str {
    match status {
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
