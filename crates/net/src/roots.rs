//! The certificates that a server's must lead back to.

use std::path::PathBuf;

use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use ureq::tls::{Certificate, RootCerts};

use crate::{Environment, Error, variable};

const FILE: &str = "SSL_CERT_FILE";
const DIRECTORIES: &str = "SSL_CERT_DIR";

#[derive(Clone, Default)]
pub(crate) struct Roots {
    file: Option<PathBuf>,
    directories: Vec<PathBuf>,
}

impl Roots {
    pub(crate) fn from_environment(environment: Environment<'_>) -> Self {
        let directories = variable(environment, DIRECTORIES).map(|list| std::env::split_paths(&list).collect());
        Self { file: variable(environment, FILE).map(PathBuf::from), directories: directories.unwrap_or_default() }
    }

    /// The user's choice, else the system's roots, else Mozilla's, since a small container has none.
    pub(crate) fn load(&self) -> Result<RootCerts, Error> {
        let file = self.file.iter().map(|file| load_certs_from_paths(Some(file), None));
        let directories = self.directories.iter().map(|directory| load_certs_from_paths(None, Some(directory)));
        let mut sources: Vec<_> = file.chain(directories).collect();
        if sources.is_empty() {
            sources.push(load_native_certs());
        } else if sources.iter().all(|source| source.certs.is_empty()) {
            let reason = sources[0].errors.first().map_or("nothing there is in PEM form".into(), ToString::to_string);
            return Err(Error::Roots { variable: if self.file.is_some() { FILE } else { DIRECTORIES }, reason });
        }
        let found: Vec<Certificate<'static>> =
            sources.iter().flat_map(|source| &source.certs).map(|der| Certificate::from_der(der).to_owned()).collect();
        Ok(if found.is_empty() { RootCerts::WebPki } else { found.into() })
    }
}
