//! Keeps a client that follows strangers' links away from private addresses.
//!
//! A name is looked up once, and the connection goes to what that gave, directly or through a proxy.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    ConnectProxyConnector, ConnectionDetails, Connector, NextTimeout, RustlsConnector, SocksConnector, TcpConnector,
};
use ureq::{Agent, Error};

/// Why no connection was tried.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("`{0}` is a private address")]
    Private(String),
    #[error("`{0}` cannot be looked up on this machine, so the proxy might take it to a private address")]
    Unchecked(String),
}

impl Refusal {
    /// The refusal that made a request fail, if one did.
    pub fn of(error: &Error) -> Option<&Self> {
        if let Error::Other(inner) = error { inner.downcast_ref() } else { None }
    }

    fn into_error(self) -> Error {
        Error::Other(Box::new(self))
    }
}

type Lookup = dyn Fn(&str) -> Vec<IpAddr> + Send + Sync;

#[derive(Clone)]
pub struct Guard {
    /// Instead of the system's resolver.
    lookup: Option<Arc<Lookup>>,
    is_refused: fn(IpAddr) -> bool,
}

impl Default for Guard {
    fn default() -> Self {
        Self { lookup: None, is_refused: is_private }
    }
}

impl Guard {
    /// A guard with its own names and its own idea of what is private, so that it can be tried on loopback alone.
    pub fn with(lookup: impl Fn(&str) -> Vec<IpAddr> + Send + Sync + 'static, is_refused: fn(IpAddr) -> bool) -> Self {
        Self { lookup: Some(Arc::new(lookup)), is_refused }
    }

    pub fn agent(&self, config: Config) -> Agent {
        let proxies = ().chain(SocksConnector::default()).chain(ConnectProxyConnector::default());
        // TLS comes after the pinning, and so still verifies the name.
        let connector = Pinned { guard: self.clone(), proxies }.chain(TcpConnector::default());
        Agent::with_parts(config, connector.chain(RustlsConnector::default()), self.clone())
    }

    fn look_up(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        let Some(lookup) = &self.lookup else { return DefaultResolver::default().resolve(uri, config, timeout) };
        let host = uri.host().unwrap_or_default();
        let mut found = self.empty();
        let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
        let addresses = host.trim_matches(['[', ']']).parse().map_or_else(|_| lookup(host), |literal| vec![literal]);
        addresses.into_iter().for_each(|address| found.push(SocketAddr::new(address, port)));
        if found.is_empty() { Err(Error::HostNotFound) } else { Ok(found) }
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").finish_non_exhaustive()
    }
}

impl Resolver for Guard {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        let host = uri.host().unwrap_or_default();
        let refusal = || Refusal::Private(host.to_owned()).into_error();
        if host.trim_end_matches('.').rsplit('.').next().is_some_and(|top| top.eq_ignore_ascii_case("localhost")) {
            return Err(refusal());
        }
        let addresses = self.look_up(uri, config, timeout)?;
        if addresses.iter().any(|address| (self.is_refused)(address.ip())) { Err(refusal()) } else { Ok(addresses) }
    }
}

/// Asks a proxy for the address that was checked. Given the name, it would look that up again.
#[derive(Debug)]
struct Pinned<C> {
    guard: Guard,
    proxies: C,
}

impl<C: Connector> Connector for Pinned<C> {
    type Out = C::Out;

    fn connect(&self, details: &ConnectionDetails<'_>, _: Option<()>) -> Result<Option<C::Out>, Error> {
        if details.config.proxy().is_none_or(|proxy| proxy.is_no_proxy(details.uri)) {
            return Ok(None);
        }
        let addrs = self.guard.resolve(details.uri, details.config, details.timeout).map_err(|error| {
            let unchecked = || Refusal::Unchecked(details.uri.host().unwrap_or_default().to_owned()).into_error();
            if Refusal::of(&error).is_some() { error } else { unchecked() }
        })?;
        // Not every proxy can reach IPv6.
        let address = addrs.iter().min_by_key(|address| address.is_ipv6()).ok_or(Error::HostNotFound)?;
        let scheme = details.uri.scheme_str().unwrap_or("http");
        let uri = Uri::builder().scheme(scheme).authority(address.to_string()).path_and_query("/").build()?;
        let pinned = ConnectionDetails {
            uri: &uri,
            addrs,
            // The proxy is the user's own choice, and is often private.
            resolver: &DefaultResolver::default(),
            current_time: details.current_time.clone(),
            run_connector: details.run_connector.clone(),
            register_shutdown: details.register_shutdown.clone(),
            ..*details
        };
        self.proxies.connect(&pinned, None)
    }
}

/// Whether an address belongs to this machine or to a local network, or is no single host's.
pub fn is_private(address: IpAddr) -> bool {
    let carries_private =
        |high: u16, low: u16| is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
        ),
        IpAddr::V6(address) => match address.segments() {
            // These carry an IPv4 address: compatible and mapped ones, NAT64 and 6to4.
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => carries_private(high, low),
            [0x64, 0xff9b, 1, ..] | [0xfc00..=0xfdff | 0xfe80.., ..] => true,
            _ => false,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_ranges_are_known_in_every_spelling() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.0 100.127.255.255 127.9.9.9 169.254.0.1 172.16.0.0 172.31.255.255 \
            192.168.0.1 192.0.0.8 224.0.0.1 255.255.255.255 :: ::1 fc00::1 fdff::1 fe80::1 fec0::1 ff02::1 \
            ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:c0a8:1::";
        let public = "9.255.255.255 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.0 192.0.2.1 223.0.0.1 \
            2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201";
        for (addresses, expected) in [(private, true), (public, false)] {
            for address in addresses.split(' ') {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
