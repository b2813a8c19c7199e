//! Who may call: the Host and Origin checks, and the bearer token.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// The names that a server answers to. Another `Host` means a name that was pointed at this machine, and another
/// `Origin` a foreign page.
pub(crate) enum Gate {
    /// `127.0.0.1` or `localhost` with this port, and no page but the server's own.
    OwnPage(u16),
    /// Loopback's names and these, with any port.
    Names(Vec<String>),
    /// Any `Host`, but only pages on loopback.
    AnyHost,
}

impl Gate {
    /// A server for other machines that has a token and no list of `hosts` takes any name: a page that rebinds one
    /// still lacks the token.
    pub(crate) fn for_clients(hosts: &[String], has_token: bool, is_loopback: bool) -> Self {
        if !is_loopback && has_token && hosts.is_empty() {
            return Self::AnyHost;
        }
        Self::Names(hosts.iter().map(|host| parse(host).map_or_else(|| host.clone(), |(name, _)| name)).collect())
    }

    /// Why a request may have come from a foreign page, if it may.
    pub(crate) fn objection(&self, headers: &HeaderMap) -> Option<String> {
        // A header that is given twice reads as a list, which is no name.
        let text = |name| {
            let values: Vec<_> = headers.get_all(name).iter().map(|value| value.to_str().unwrap_or("?")).collect();
            (!values.is_empty()).then(|| values.join(", "))
        };
        let host = text(header::HOST).unwrap_or_default();
        if !matches!(self, Self::AnyHost) && !self.allows(&host) {
            return Some(format!("Invalid Host: {host}; start the server with `--allow-host` to allow it"));
        }
        let origin = text(header::ORIGIN)?;
        let is_allowed = match self {
            Self::OwnPage(_) => origin == format!("http://{host}"),
            _ => origin.strip_prefix("http://").or(origin.strip_prefix("https://")).is_some_and(|it| self.allows(it)),
        };
        (!is_allowed).then(|| format!("Invalid Origin: {origin}"))
    }

    fn allows(&self, authority: &str) -> bool {
        let Some((name, port)) = parse(authority) else { return false };
        let is_loopback = LOOPBACK.contains(&name.as_str());
        match self {
            Self::OwnPage(own) => is_loopback && name != "::1" && port == *own,
            Self::Names(names) => is_loopback || names.contains(&name),
            Self::AnyHost => is_loopback,
        }
    }
}

/// Whether a request has `secret` as its bearer token.
pub(crate) fn bears(headers: &HeaderMap, secret: &str) -> bool {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    // These hashes compare in constant time.
    given.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer")
            && blake3::hash(token.trim().as_bytes()) == blake3::hash(secret.as_bytes())
    })
}

/// The name and the port.
fn parse(authority: &str) -> Option<(String, u16)> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some((authority.host().trim_matches(['[', ']']).to_ascii_lowercase(), authority.port_u16().unwrap_or(80)))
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
        let gate = Gate::for_clients(&["Hub.Test:4440".to_owned()], true, false);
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
        let open = Gate::for_clients(&[], true, false);
        assert!(passes(&open, "hub.test", None) && !passes(&open, "hub.test", Some("http://hub.test")));
        assert!(!passes(&Gate::for_clients(&[], false, false), "hub.test", None));
        assert!(!passes(&Gate::for_clients(&[], true, true), "hub.test", None));
    }

    #[test]
    fn the_page_takes_only_its_own_port_and_origin() {
        let gate = Gate::OwnPage(4000);
        assert!(passes(&gate, "localhost:4000", Some("http://localhost:4000")));
        assert!(["localhost:4001", "localhost", "[::1]:4000"].iter().all(|host| !passes(&gate, host, None)));
        assert!(!passes(&gate, "localhost:4000", Some("http://127.0.0.1:4000")));
    }

    #[test]
    fn a_second_host_or_origin_is_refused() {
        for gate in [Gate::OwnPage(80), Gate::Names(Vec::new())] {
            for (name, value) in [(header::HOST, "other.test"), (header::ORIGIN, "http://other.test")] {
                let pairs = [(header::HOST, "localhost"), (header::ORIGIN, "http://localhost"), (name, value)];
                let headers = pairs.into_iter().map(|(name, value)| (name, value.parse().unwrap())).collect();
                assert!(gate.objection(&headers).is_some(), "{value}");
            }
        }
    }
}
