use std::path::PathBuf;

use forge_base::Hint;
use forge_models::providers::Failure;
use jiff::Timestamp;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Call(#[from] Failure),
    #[error("the provider's answer cannot be used: {0}")]
    Unusable(String),
    #[error("the cap of {0} calls to the provider is reached for today")]
    Capped(u32),
    #[error("the provider is left alone until {until:.0}, after this: {cause}")]
    Resting { until: Timestamp, is_asked_for: bool, cause: String },
    #[error("no call is made, because calls cannot be counted in `{path}`: {reason}")]
    Ledger { path: PathBuf, reason: String },
    #[error("no call is made, because there is no home directory to count calls in")]
    NoHome,
    #[error(transparent)]
    Model(#[from] forge_memory::decisions::Error),
    #[error(transparent)]
    Store(#[from] forge_store::Error),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Call(failure) => return failure.hint(),
            Self::Unusable(_) => "another model may do better; FORGE_QUALITY_MODEL chooses it",
            Self::Capped(_) => "the count starts again at midnight UTC; FORGE_LLM_DAILY_CALLS raises the cap",
            Self::Resting { is_asked_for: true, .. } => "it asked for that wait itself",
            Self::Resting { .. } => "`forge review` tries again at once",
            Self::Ledger { .. } => "make that file writable, or delete it to start the count afresh",
            Self::NoHome => "set FORGE_HOME",
            Self::Model(error) => return error.hint(),
            Self::Store(error) => return error.hint(),
        };
        Some(hint.to_owned())
    }
}
