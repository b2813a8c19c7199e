//! Listening on a port until the process is told to end.

use std::io::{self, ErrorKind};
use std::net::{Ipv6Addr, SocketAddr, TcpListener};

use axum::Router;
use axum::serve::ListenerExt;
use forge_base::Problem;

/// Calls take turns at a store's lock anyway. A few threads keep a slow search from holding up the rest.
const WORKERS: usize = 4;

pub(crate) struct Listener {
    /// With the port that was taken, if any free one was asked for.
    pub(crate) address: SocketAddr,
    sockets: Vec<TcpListener>,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr) -> Result<Self, Problem> {
        let bound = TcpListener::bind(address).and_then(|it| Ok(Self { address: it.local_addr()?, sockets: vec![it] }));
        bound.map_err(|error| {
            let hint = match error.kind() {
                ErrorKind::AddrInUse => "stop the program that has this port, or choose another with `--port`",
                _ => "bind an address of this machine, and a port that you may use",
            };
            Problem::new(format!("cannot listen on {address}: {error}")).with_hint(hint)
        })
    }

    /// Listens on the same port of IPv6's loopback too, if that can be had.
    pub(crate) fn add_ipv6_loopback(&mut self) {
        self.sockets.extend(TcpListener::bind((Ipv6Addr::LOCALHOST, self.address.port())));
    }

    /// Serves until the process is interrupted or told to end. `on_ready` runs once such a signal would be handled.
    pub(crate) fn serve(self, router: Router, on_ready: impl FnOnce()) -> Result<(), Problem> {
        let stopped = |error| Problem::new(format!("the server stopped: {error}"));
        // Calls wait for other threads, so one is enough for the protocol.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(WORKERS).build();
        let runtime = runtime.map_err(stopped)?;
        let served = runtime.block_on(async {
            for socket in self.sockets {
                socket.set_nonblocking(true)?;
                // With Nagle's algorithm, each call in a legacy MCP session would take 44 ms.
                let socket = tokio::net::TcpListener::from_std(socket)?.tap_io(|stream| drop(stream.set_nodelay(true)));
                tokio::spawn(axum::serve(socket, router.clone()).into_future());
            }
            wait_for_signal(on_ready).await
        });
        // Every write that was acknowledged is on disk, so there is nothing to wait for.
        runtime.shutdown_background();
        served.map_err(stopped)
    }
}

#[cfg(unix)]
async fn wait_for_signal(on_ready: impl FnOnce()) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    on_ready();
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn wait_for_signal(on_ready: impl FnOnce()) -> io::Result<()> {
    on_ready();
    tokio::signal::ctrl_c().await
}
