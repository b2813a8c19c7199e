//! Who may ask: only this page, and only with the token.

use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::{HeaderMap, header};

pub(crate) struct Access {
    pub(crate) port: u16,
    pub(crate) token: String,
    /// Can be traded for the token once. A browser is started with it, since any user can read a command line.
    pub(crate) ticket: String,
    is_ticket_spent: AtomicBool,
}

impl Access {
    pub(crate) fn new(port: u16) -> Self {
        let secret = || uuid::Uuid::new_v4().simple().to_string();
        Self { port, token: secret(), ticket: secret(), is_ticket_spent: AtomicBool::new(false) }
    }

    /// Another `Host` means a name that was pointed at this machine, and another `Origin` a foreign page.
    pub(crate) fn is_from_here(&self, headers: &HeaderMap) -> bool {
        let hosts: Vec<_> = headers.get_all(header::HOST).iter().map(|host| host.to_str()).collect();
        let [Ok(host)] = hosts[..] else { return false };
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port == self.port.to_string()
            && headers.get_all(header::ORIGIN).iter().all(|origin| *origin == *format!("http://{host}"))
    }

    pub(crate) fn has_token(&self, headers: &HeaderMap) -> bool {
        bears(headers, &self.token)
    }

    pub(crate) fn spend_ticket(&self, headers: &HeaderMap) -> bool {
        bears(headers, &self.ticket) && !self.is_ticket_spent.swap(true, Ordering::Relaxed)
    }
}

fn bears(headers: &HeaderMap, secret: &str) -> bool {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    // These hashes compare in constant time.
    given.is_some_and(|given| blake3::hash(given) == blake3::hash(secret.as_bytes()))
}
