//! Chooses a proxy from the customary variables.

use ureq::Proxy;
use ureq::http::Uri;

use crate::{Environment, Error, variable};

/// A proxy would take these for its own machine.
const LOOPBACK: &str = "localhost,127.0.0.1,[::1]";

/// A variable's name and value.
type Setting = (&'static str, String);

#[derive(Clone, Default)]
pub(crate) struct Proxies {
    http: Option<Setting>,
    https: Option<Setting>,
    exceptions: String,
}

impl Proxies {
    pub(crate) fn from_environment(environment: Environment<'_>) -> Self {
        let first = |names: &[&'static str]| names.iter().find_map(|name| Some((*name, variable(environment, name)?)));
        Self {
            http: first(&["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]),
            https: first(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
            exceptions: first(&["no_proxy", "NO_PROXY"]).map(|(_, hosts)| hosts).unwrap_or_default(),
        }
    }

    /// The proxy for this address's scheme. It carries the exceptions, which thus hold after a redirect too.
    pub(crate) fn for_address(&self, address: &Uri) -> Result<Option<Proxy>, Error> {
        let setting = if address.scheme_str() == Some("https") { &self.https } else { &self.http };
        let Some((name, value)) = setting else { return Ok(None) };
        self.with_exceptions(value).map(Some).map_err(|_| Error::Proxy(name))
    }

    fn with_exceptions(&self, address: &str) -> Result<Proxy, ureq::Error> {
        // Only ureq's builder takes exceptions, and only its parser takes an address.
        let parsed = Proxy::new(address)?;
        let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
        if let Some(username) = parsed.username() {
            proxy = proxy.username(username).password(parsed.password().unwrap_or_default());
        }
        for host in LOOPBACK.split(',').chain(self.exceptions.split([',', ' '])).filter(|host| !host.is_empty()) {
            // As in curl, a name stands for itself and for every name below it.
            let host = host.trim_start_matches("*.").trim_start_matches('.');
            proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
        }
        proxy.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(variables: &[(&str, &str)], address: &str) -> Result<Option<Proxy>, Error> {
        let environment = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, text)| text.to_string());
        let address = address.parse().unwrap();
        Ok(Proxies::from_environment(&environment).for_address(&address)?.filter(|proxy| !proxy.is_no_proxy(&address)))
    }

    #[test]
    fn the_scheme_chooses_the_proxy_and_exceptions_go_direct() {
        let variables = [
            ("HTTPS_PROXY", "http://secure.test:3128"),
            ("all_proxy", "any.test:8080"),
            ("NO_PROXY", "inside.test, .corp.test"),
        ];
        for (address, expected) in [
            ("https://example.org", Some("secure.test")),
            ("http://example.org", Some("any.test")),
            ("https://notinside.test", Some("secure.test")),
            ("https://inside.test", None),
            ("https://models.inside.test", None),
            ("https://corp.test", None),
            ("http://localhost:11434", None),
            ("http://127.0.0.1:8080", None),
            ("http://[::1]:8080", None),
        ] {
            assert_eq!(proxy(&variables, address).unwrap().as_ref().map(Proxy::host), expected, "{address}");
        }
    }

    #[test]
    fn a_password_reaches_the_proxy_and_no_error() {
        let found = proxy(&[("https_proxy", "http://me:p%40ss@proxy.test")], "https://example.org").unwrap().unwrap();
        assert_eq!((found.username(), found.password()), (Some("me"), Some("p@ss")));

        let error = proxy(&[("https_proxy", "gopher://me:hunter2@proxy.test")], "https://example.org").unwrap_err();
        assert!(error.to_string().starts_with("`https_proxy` is not") && !error.to_string().contains("hunter2"));
    }
}
