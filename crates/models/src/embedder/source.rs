//! Where the model's files come from.

use std::path::PathBuf;
use std::time::Duration;

use forge_base::Problem;
use forge_net::ureq::config::RedirectAuthHeaders;
use forge_net::ureq::http::{Response, StatusCode};
use forge_net::{Environment, Network, ureq};

use crate::embedder::model::{Model, ModelFile};
use crate::providers::retry;

const HUGGING_FACE: &str = "https://huggingface.co";
/// Bounds silence rather than the whole download, so that a slow line still gets there.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const MOST_WAITS: u32 = 3;
const USUAL_WAIT: Duration = Duration::from_secs(10);
const RETRY: &str = "try again, name a mirror in HF_ENDPOINT, or give a folder that holds the model";

pub enum Source {
    Folder(PathBuf),
    Hub { endpoint: String, token: Option<String>, network: Network },
}

impl Source {
    /// Hugging Face, or the mirror in `HF_ENDPOINT`.
    pub fn hub(environment: Environment<'_>) -> Self {
        let endpoint = forge_net::variable(environment, "HF_ENDPOINT").unwrap_or_else(|| HUGGING_FACE.to_owned());
        Self::Hub {
            endpoint,
            token: forge_net::variable(environment, "HF_TOKEN"),
            network: Network::from_environment(environment),
        }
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
            Self::Hub { endpoint, token, network } => {
                let at = |revision| {
                    format!("{}/{repository}/resolve/{revision}/{}", endpoint.trim_end_matches('/'), file.name)
                };
                let mut address = at(model.commit);
                let mut response = download(network, &address, token.as_deref())?;
                // Some mirrors hold the main branch alone. The checksum still tells whether that will do.
                if response.status() == StatusCode::NOT_FOUND {
                    address = at("main");
                    response = download(network, &address, token.as_deref())?;
                }
                if response.status() != StatusCode::OK {
                    let message = format!("cannot download `{address}`: the server answered {}", response.status());
                    return Err(Problem::new(message).with_hint(RETRY));
                }
                let body = response.into_body();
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

fn download(network: &Network, address: &str, token: Option<&str>) -> Result<Response<ureq::Body>, Problem> {
    let uri = forge_net::base_address(address).ok_or_else(|| {
        Problem::new("`HF_ENDPOINT` is not a plain http or https address")
            .with_hint("give one such as `https://huggingface.co`, without a password, or unset it")
    })?;
    let misconfigured = |error| Problem::new(format!("{error}")).with_hint("correct the variable, or unset it");
    let config = network.config(&uri).map_err(misconfigured)?.timeout_per_read(Some(SILENCE_TIMEOUT));
    let agent = config.redirect_auth_headers(RedirectAuthHeaders::SameHost).build().new_agent();
    let mut waits_left = MOST_WAITS;
    loop {
        let mut request = agent.get(&uri);
        if let Some(token) = token.filter(|_| forge_net::hides_secrets(&uri)) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(|error| download_failed(address, &error))?;
        let wait = retry::asked_for(response.headers()).unwrap_or(USUAL_WAIT);
        if response.status() != StatusCode::TOO_MANY_REQUESTS || waits_left == 0 || wait > SILENCE_TIMEOUT {
            return Ok(response);
        }
        waits_left -= 1;
        std::thread::sleep(wait);
    }
}

fn download_failed(address: &str, error: &ureq::Error) -> Problem {
    let hint = if forge_net::is_untrusted(error) { forge_net::UNTRUSTED_HINT } else { RETRY };
    Problem::new(format!("cannot download `{address}`: {}", forge_net::cause(error))).with_hint(hint)
}
