//! The result of one check of `forge doctor` or `forge docs doctor`.

use forge_base::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// Worth knowing, but it may be meant.
    Warning,
    Failure,
}

pub struct Diagnosis {
    pub check: String,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
}

impl Diagnosis {
    pub(crate) fn ok(check: &str, message: impl Into<String>) -> Self {
        Self { check: check.to_owned(), status: Health::Ok, message: message.into(), fix: None }
    }

    pub(crate) fn warning(check: &str, problem: Problem) -> Self {
        Self { check: check.to_owned(), status: Health::Warning, message: problem.message, fix: problem.hint }
    }

    pub(crate) fn failure(check: &str, problem: Problem) -> Self {
        Self::failure_or(check, problem, "remove that cause and run `forge doctor` again")
    }

    /// A failure with the problem's own hint, or else with `fix`.
    pub(crate) fn failure_or(check: &str, mut problem: Problem, fix: &str) -> Self {
        problem.hint.get_or_insert_with(|| fix.to_owned());
        Self { status: Health::Failure, ..Self::warning(check, problem) }
    }
}
