//! The hub's tools over Streamable HTTP, in both protocol eras.

mod gate;
mod routes;

use std::io;
use std::net::{SocketAddr, TcpListener};

use axum::serve::ListenerExt;

use crate::mcp::HubServers;

pub use gate::Gate;

/// Serves until the process is interrupted or told to end. `on_ready` runs once such a signal would be handled.
pub fn serve(listeners: Vec<TcpListener>, gate: Gate, servers: HubServers, on_ready: &dyn Fn()) -> io::Result<()> {
    // Calls wait for the store's own thread, so one is enough for the protocol.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let router = routes::router(gate, servers);
        for listener in listeners {
            listener.set_nonblocking(true)?;
            // With Nagle's algorithm, each call in a legacy session would take 44 ms.
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::spawn(axum::serve(listener, router.clone()).into_future());
        }
        stopped(on_ready).await
    });
    // Every write that was acknowledged is on disk, so there is nothing to wait for.
    runtime.shutdown_background();
    served
}

/// Listens on `address` and, for `localhost`, on the same port of IPv6's loopback if that can be had.
pub fn listen(address: SocketAddr, is_localhost: bool) -> io::Result<Vec<TcpListener>> {
    let first = TcpListener::bind(address)?;
    let port = first.local_addr()?.port();
    let second = is_localhost.then(|| TcpListener::bind((std::net::Ipv6Addr::LOCALHOST, port)).ok()).flatten();
    Ok([first].into_iter().chain(second).collect())
}

#[cfg(unix)]
async fn stopped(on_ready: &dyn Fn()) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    on_ready();
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn stopped(on_ready: &dyn Fn()) -> io::Result<()> {
    on_ready();
    tokio::signal::ctrl_c().await
}
