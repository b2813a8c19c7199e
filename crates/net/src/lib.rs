//! The one set-up of HTTP clients: TLS, trusted roots, proxies and the timeouts that every caller needs.

mod guard;
mod proxy;
mod roots;

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use rustls::CertificateError;
pub use ureq;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

pub use crate::guard::{Guard, Refusal, is_private};
use crate::proxy::Proxies;
use crate::roots::Roots;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Looks up an environment variable, so that a library need not read the environment.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A variable's value without the space around it, unless nothing is left.
pub fn variable(environment: Environment<'_>, name: &str) -> Option<String> {
    environment(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    // The value is left out, as it can hold a password.
    #[error("`{0}` is not the address of a proxy, such as `http://proxy.example.org:3128`")]
    Proxy(&'static str),
    #[error("found no certificate through `{variable}`: {reason}")]
    Roots { variable: &'static str, reason: String },
}

/// How this machine reaches others. The default is directly, trusting the system's roots.
#[derive(Clone, Default)]
pub struct Network {
    proxies: Proxies,
    roots: Roots,
}

impl Network {
    /// Takes the proxy variables, `SSL_CERT_FILE` and `SSL_CERT_DIR`. No file is read yet.
    pub fn from_environment(environment: Environment<'_>) -> Self {
        Self { proxies: Proxies::from_environment(environment), roots: Roots::from_environment(environment) }
    }

    /// The configuration of a client whose first request goes to `address`.
    ///
    /// Any status is a response, not an error. The caller adds the timeouts that apply once it is connected.
    pub fn config(&self, address: &Uri) -> Result<ConfigBuilder<AgentScope>, Error> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a far larger C build")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).root_certs(self.roots.load()?);
        Ok(ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(self.proxies.for_address(address)?)
            .user_agent(concat!("forge/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT)))
    }
}

/// Parses an `http` or `https` address that a path can be appended to, and that is safe to show.
pub fn base_address(text: &str) -> Option<Uri> {
    let address: Uri = text.parse().ok()?;
    let is_web = matches!(address.scheme_str(), Some("http" | "https")) && !address.host()?.is_empty();
    (is_web && !address.authority()?.as_str().contains('@') && !text.contains(['?', '#'])).then_some(address)
}

/// Why a request failed, in a user's words.
pub fn cause(error: &ureq::Error) -> String {
    use CertificateError::{ExpiredContext, NotValidForNameContext, NotValidYetContext};
    match certificate_error(error) {
        Some(
            dated_or_misnamed @ (ExpiredContext { .. } | NotValidYetContext { .. } | NotValidForNameContext { .. }),
        ) => {
            return dated_or_misnamed.to_string();
        }
        Some(_) => return "no trusted authority signed its certificate".to_owned(),
        None => {}
    }
    match error {
        ureq::Error::Timeout(_) => "it timed out".to_owned(),
        ureq::Error::HostNotFound => "the host name is unknown".to_owned(),
        ureq::Error::TooManyRedirects => "it redirects without end".to_owned(),
        ureq::Error::Io(error) => match error.kind() {
            ErrorKind::ConnectionRefused => "the connection was refused".to_owned(),
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
                "the connection was closed early".to_owned()
            }
            _ => error.to_string(),
        },
        other => other.to_string(),
    }
}

/// Whether the server's certificate was not accepted, which no retry mends.
pub fn is_untrusted(error: &ureq::Error) -> bool {
    certificate_error(error).is_some()
}

fn certificate_error(error: &ureq::Error) -> Option<&CertificateError> {
    let tls = match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
        _ => None,
    };
    if let rustls::Error::InvalidCertificate(error) = tls? { Some(error) } else { None }
}

/// The next step after [`is_untrusted`].
pub const UNTRUSTED_HINT: &str = "if a proxy signs this connection, set SSL_CERT_FILE to a file with its certificate";

pub fn is_loopback(address: &ureq::http::Uri) -> bool {
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

/// Whether a token that is sent there travels encrypted, or stays on this machine.
pub fn hides_secrets(address: &ureq::http::Uri) -> bool {
    address.scheme_str() == Some("https") || is_loopback(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_address_is_plain_http_or_https() {
        for good in ["https://example.org", "http://localhost:11434/v1/", "http://[::1]:8080"] {
            assert!(base_address(good).is_some(), "{good}");
        }
        for bad in ["", "localhost:11434", "ftp://example.org", "https://me:pw@example.org", "http://a.test/?key=1"] {
            assert!(base_address(bad).is_none(), "{bad}");
        }
    }
}
