//! Listening on a port until the process is told to end.

use std::io::{self, ErrorKind};
use std::net::{Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use forge_base::Problem;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;

/// Calls take turns at a store's lock anyway. A few threads keep a slow search from holding up the rest.
const WORKERS: usize = 4;
/// More wait their turn.
const MOST_CONNECTIONS: usize = 1000;
/// A connection that sends no request for this long is closed.
pub(crate) const IDLE: Duration = Duration::from_secs(15);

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
                tokio::spawn(accept(tokio::net::TcpListener::from_std(socket)?, router.clone()));
            }
            wait_for_signal(on_ready).await
        });
        // Every write that was acknowledged is on disk, so there is nothing to wait for.
        runtime.shutdown_background();
        served.map_err(stopped)
    }
}

async fn accept(socket: tokio::net::TcpListener, router: Router) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = socket.accept().await else {
            // Descriptors come free as idle connections end.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        // With Nagle's algorithm, each call in a legacy MCP session would take 44 ms.
        let _ = stream.set_nodelay(true);
        let service = TowerToHyperService::new(router.clone());
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move { drop((connection.await, place)) });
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
