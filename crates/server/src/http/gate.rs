//! Who may call: the Host and Origin checks, and the bearer token.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

pub struct Gate {
    /// Hashes compare in constant time.
    token: Option<blake3::Hash>,
    hosts: Vec<String>,
    is_any_host_allowed: bool,
}

impl Gate {
    /// `hosts` are the names that the server may be called by, beside loopback's. A server for other machines that has
    /// a token and no such list takes any name: a page that rebinds one still lacks the token.
    pub fn new(token: Option<&str>, hosts: &[String], is_loopback: bool) -> Self {
        Self {
            is_any_host_allowed: !is_loopback && token.is_some() && hosts.is_empty(),
            token: token.map(|token| blake3::hash(token.as_bytes())),
            hosts: hosts.iter().map(|host| name_in(host).unwrap_or_else(|| host.clone())).collect(),
        }
    }

    /// Why a request may have come from a web page, if it may.
    pub(crate) fn objection(&self, headers: &HeaderMap) -> Option<String> {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = text(header::HOST).unwrap_or_default();
        if !self.is_any_host_allowed && !self.allows(&host) {
            return Some(format!("Invalid Host: {host}; start the server with `--allow-host` to allow it"));
        }
        let origin = text(header::ORIGIN)?;
        let site = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        (!site.is_some_and(|site| self.allows(site))).then(|| format!("Invalid Origin: {origin}"))
    }

    fn allows(&self, authority: &str) -> bool {
        name_in(authority).is_some_and(|name| LOOPBACK.contains(&name.as_str()) || self.hosts.contains(&name))
    }

    pub(crate) fn is_authorised(&self, headers: &HeaderMap) -> bool {
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        self.token.is_none() || self.token == given.map(|(_, token)| blake3::hash(token.trim().as_bytes()))
    }
}

fn name_in(authority: &str) -> Option<String> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(gate: &Gate, host: &str, origin: Option<&str>) -> bool {
        let pairs = [(header::HOST, host)].into_iter().chain(origin.map(|origin| (header::ORIGIN, origin)));
        gate.objection(&pairs.map(|(name, value)| (name, value.parse().unwrap())).collect()).is_none()
    }

    #[test]
    fn only_loopback_and_listed_names_pass() {
        let gate = Gate::new(Some("secret"), &["Hub.Test:4440".to_owned()], false);
        for host in ["localhost", "LOCALHOST:1", "127.0.0.1:4440", "[::1]:4440", "hub.test:80"] {
            assert!(passes(&gate, host, Some(&format!("http://{host}"))), "{host}");
        }
        for host in ["", "other.test", "localhost.other.test", "other.test@localhost", "localhost/x"] {
            assert!(!passes(&gate, host, None), "{host}");
            assert!(!passes(&gate, "localhost", Some(&format!("http://{host}"))), "{host}");
        }
        assert!(!passes(&gate, "localhost", Some("null")));
    }

    #[test]
    fn any_host_passes_only_beyond_loopback_with_a_token_and_no_list() {
        let open = Gate::new(Some("secret"), &[], false);
        assert!(passes(&open, "hub.test", None) && !passes(&open, "hub.test", Some("http://hub.test")));
        assert!(!passes(&Gate::new(None, &[], false), "hub.test", None));
        assert!(!passes(&Gate::new(Some("secret"), &[], true), "hub.test", None));
    }
}
