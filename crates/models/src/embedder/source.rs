//! Where the model's files come from.

use std::path::PathBuf;
use std::time::Duration;

use forge_net::{Environment, Network, ureq};

use crate::embedder::error::{Error, Result};
use crate::embedder::model::{Model, ModelFile};

const HUGGING_FACE: &str = "https://huggingface.co";
/// Bounds silence rather than the whole download, so that a slow line still gets there.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);

pub enum Source {
    Folder(PathBuf),
    Hub { endpoint: String, network: Network },
}

impl Source {
    /// Hugging Face, or the mirror in `HF_ENDPOINT`.
    pub fn hub(environment: Environment<'_>) -> Self {
        let endpoint = forge_net::variable(environment, "HF_ENDPOINT").unwrap_or_else(|| HUGGING_FACE.to_owned());
        Self::Hub { endpoint, network: Network::from_environment(environment) }
    }

    /// Passes a file to `sink` piece by piece, and fails at the end unless it had its checksum.
    pub(crate) fn fetch(&self, model: &Model, file: &ModelFile, sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let repository = model.repository;
        let (origin, matches) = match self {
            Self::Folder(folder) => {
                let path = folder.join(file.name);
                let failed = |source| Error::Folder { path: path.clone(), repository, source };
                let reader = std::fs::File::open(&path).map_err(failed)?;
                (path.display().to_string(), file.matches(reader, failed, sink)?)
            }
            Self::Hub { endpoint, network } => {
                // Mirrors often hold the main branch alone; the checksums do the pinning.
                let address = format!("{}/{repository}/resolve/main/{}", endpoint.trim_end_matches('/'), file.name);
                let body = download(network, &address)?;
                let failed = |error: std::io::Error| Error::Download { address: address.clone(), source: error.into() };
                let matches = file.matches(body.into_reader(), failed, sink)?;
                (address, matches)
            }
        };
        if matches { Ok(()) } else { Err(Error::Checksum { origin, repository }) }
    }
}

fn download(network: &Network, address: &str) -> Result<ureq::Body> {
    let uri = forge_net::base_address(address).ok_or(Error::Endpoint)?;
    let agent = network.config(&uri)?.timeout_per_read(Some(SILENCE_TIMEOUT)).build().new_agent();
    let response = agent.get(uri).call().map_err(|source| Error::Download { address: address.to_owned(), source })?;
    match response.status() {
        ureq::http::StatusCode::OK => Ok(response.into_body()),
        status => Err(Error::Status { address: address.to_owned(), status }),
    }
}
