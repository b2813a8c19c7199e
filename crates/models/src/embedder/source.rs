//! Where the model's files come from.

use std::path::PathBuf;
use std::time::Duration;

use forge_base::Problem;
use forge_net::{Environment, Network, ureq};

use crate::embedder::model::{Model, ModelFile};

const HUGGING_FACE: &str = "https://huggingface.co";
/// Bounds silence rather than the whole download, so that a slow line still gets there.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const RETRY: &str = "try again, name a mirror in HF_ENDPOINT, or give a folder that holds the model";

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
    pub(crate) fn fetch(
        &self,
        model: &Model,
        file: &ModelFile,
        sink: impl FnMut(&[u8]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let repository = model.repository;
        let (origin, matches) = match self {
            Self::Folder(folder) => {
                let path = folder.join(file.name);
                let failed = |error| {
                    Problem::new(format!("cannot read `{}`: {error}", path.display())).with_hint(format!(
                        "the folder must hold config.json, vocab.txt and model.safetensors of {repository}"
                    ))
                };
                let reader = std::fs::File::open(&path).map_err(failed)?;
                (path.display().to_string(), file.matches(reader, failed, sink)?)
            }
            Self::Hub { endpoint, network } => {
                // Mirrors often hold the main branch alone; the checksums do the pinning.
                let address = format!("{}/{repository}/resolve/main/{}", endpoint.trim_end_matches('/'), file.name);
                let body = download(network, &address)?;
                let failed = |error: std::io::Error| download_failed(&address, &error.into());
                let matches = file.matches(body.into_reader(), failed, sink)?;
                (address, matches)
            }
        };
        if !matches {
            return Err(Problem::new(format!("`{origin}` does not have the checksum that Forge expects"))
                .with_hint(format!("nothing was installed; only the unchanged files of {repository} will do")));
        }
        Ok(())
    }
}

fn download(network: &Network, address: &str) -> Result<ureq::Body, Problem> {
    let uri = forge_net::base_address(address).ok_or_else(|| {
        Problem::new("`HF_ENDPOINT` is not a plain http or https address")
            .with_hint("give one such as `https://huggingface.co`, without a password, or unset it")
    })?;
    let misconfigured = |error| Problem::new(format!("{error}")).with_hint("correct the variable, or unset it");
    let agent =
        network.config(&uri).map_err(misconfigured)?.timeout_per_read(Some(SILENCE_TIMEOUT)).build().new_agent();
    let response = agent.get(uri).call().map_err(|error| download_failed(address, &error))?;
    match response.status() {
        ureq::http::StatusCode::OK => Ok(response.into_body()),
        status => {
            Err(Problem::new(format!("cannot download `{address}`: the server answered {status}")).with_hint(RETRY))
        }
    }
}

fn download_failed(address: &str, error: &ureq::Error) -> Problem {
    let hint = if forge_net::is_untrusted(error) { forge_net::UNTRUSTED_HINT } else { RETRY };
    Problem::new(format!("cannot download `{address}`: {}", forge_net::cause(error))).with_hint(hint)
}
