use forge_base::Hint;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the project is not in a Git repository, so nothing tells what has changed")]
    NoRepository,
    #[error("`{0}` is not a commit of this repository")]
    UnknownRevision(String),
    #[error("`{0}` and HEAD have no commit in common")]
    Unrelated(String),
    #[error(transparent)]
    Store(#[from] forge_store::Error),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        match self {
            Self::NoRepository => Some("run `git init`".to_owned()),
            Self::UnknownRevision(_) | Self::Unrelated(_) => Some(
                "check the name; in a shallow clone, fetch its history first (`fetch-depth: 0` in GitHub Actions)"
                    .to_owned(),
            ),
            Self::Store(error) => error.hint(),
        }
    }
}
