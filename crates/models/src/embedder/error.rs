//! What can go wrong with the model, and what to do then.

use std::path::{Path, PathBuf};

use forge_base::Hint;
use forge_net::ureq;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the embedding model in `{directory}` is damaged: {reason}")]
    Damaged { directory: PathBuf, reason: String },
    #[error("`HF_ENDPOINT` is not a plain http or https address")]
    Endpoint,
    #[error(transparent)]
    Network(#[from] forge_net::Error),
    #[error("cannot download `{address}`: {}", forge_net::cause(source))]
    Download { address: String, source: ureq::Error },
    #[error("cannot download `{address}`: the server answered {status}")]
    Status { address: String, status: ureq::http::StatusCode },
    #[error("cannot read `{path}`: {source}")]
    Folder { path: PathBuf, repository: &'static str, source: std::io::Error },
    #[error("`{origin}` does not have the checksum that Forge expects")]
    Checksum { origin: String, repository: &'static str },
    #[error("another process is changing the models in `{0}`")]
    Busy(PathBuf),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn damaged(directory: &Path, fault: &std::io::Error) -> Self {
        Self::Damaged { directory: directory.to_owned(), reason: fault.to_string() }
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Damaged { .. } => "`forge embeddings install` replaces it".into(),
            Self::Endpoint => "give one such as `https://huggingface.co`, without a password, or unset it".into(),
            Self::Network(_) => "correct the variable, or unset it".into(),
            Self::Download { source, .. } if forge_net::is_untrusted(source) => forge_net::UNTRUSTED_HINT.into(),
            Self::Download { .. } | Self::Status { .. } => {
                "try again, name a mirror in HF_ENDPOINT, or give a folder that holds the model".into()
            }
            Self::Folder { repository, .. } => {
                format!("the folder must hold config.json, vocab.txt and model.safetensors of {repository}")
            }
            Self::Checksum { repository, .. } => {
                format!("nothing was installed; only the unchanged files of {repository} will do")
            }
            Self::Busy(_) => "try again when it has finished".into(),
            Self::Io(_) => "check that the disk has space, or set FORGE_HOME to a folder that you can write in".into(),
        })
    }
}
