use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use forge_app::Context;
use forge_base::Problem;
use forge_hub::Hub;
use forge_server::http::Gate;
use forge_server::mcp::{HubServers, Toolset};
use serde_json::json;

use crate::commands::Outcome;
use crate::ui::Ui;

const DEFAULT_PORT: u16 = 4440;
const TOKEN: &str = "FORGE_HUB_TOKEN";

/// Serve the hub's tools over HTTP, at /mcp
///
/// If FORGE_HUB_TOKEN is set, every client must send it as a bearer token. An address that other machines can
/// reach needs that token, or `--no-token`.
#[derive(clap::Args)]
pub(super) struct Args {
    /// `localhost` or an IP address, with or without a port; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "localhost", value_parser = address)]
    bind: Address,

    /// The port to listen on [default: the one in `--bind`, or the variable PORT, or 4440]
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,

    /// Let anyone who can reach that address read and write
    #[arg(long)]
    no_token: bool,

    /// A name that clients may call the server by, beside localhost
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
}

#[derive(Clone)]
struct Address {
    /// `None` for `localhost`.
    ip: Option<IpAddr>,
    port: Option<u16>,
}

fn address(text: &str) -> Result<Address, &'static str> {
    let of = |ip, port| Address { ip, port };
    let local = || match text.strip_prefix("localhost")? {
        "" => Some(of(None, None)),
        rest => Some(of(None, Some(rest.strip_prefix(':')?.parse().ok()?))),
    };
    let whole = text.parse::<SocketAddr>().ok().map(|socket| of(Some(socket.ip()), Some(socket.port())));
    let bare = || Some(of(Some(text.trim_matches(['[', ']']).parse().ok()?), None));
    whole.or_else(bare).or_else(local).ok_or("give an IP address, such as 0.0.0.0 or 127.0.0.1:4440")
}

/// As workspace-hub reads it: its leading digits, unless there are none or they make 0.
fn port(variable: &str) -> Result<u16, Problem> {
    let digits = variable.trim_start().split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    match digits.trim_start_matches('0') {
        "" => Ok(DEFAULT_PORT),
        digits => digits.parse().map_err(|_| Problem::new("PORT is not a port").with_hint("set it to at most 65535")),
    }
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let variable = |name| std::env::var(name).unwrap_or_default().trim().to_owned();
    let port = args.port.or(args.bind.port).map_or_else(|| port(&variable("PORT")), Ok)?;
    let address = SocketAddr::new(args.bind.ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
    let (token, is_loopback) = (Some(variable(TOKEN)).filter(|token| !token.is_empty()), address.ip().is_loopback());
    match &token {
        None if !is_loopback && !args.no_token => {
            let problem = Problem::new(format!("other machines could read and write the hub at {address}"));
            return Err(problem.with_hint(format!("set {TOKEN} to a secret that clients send, or pass `--no-token`")));
        }
        Some(token) if !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
            let problem = Problem::new(format!("{TOKEN} cannot be sent in a header"));
            return Err(problem.with_hint("use ASCII letters, digits and punctuation only"));
        }
        Some(_) if args.no_token => ui.warn(&[Problem::new(format!("{TOKEN} is set, so clients still need it"))]),
        _ => {}
    }
    // A store that cannot be used is reported now, and not by the first call.
    Hub::open(&context.home)?;
    let cannot_listen = |error: std::io::Error| {
        let hint = match error.kind() {
            ErrorKind::AddrInUse => "stop the program that has this port, or choose another with `--port`",
            _ => "bind an address of this machine, and a port that you may use",
        };
        Problem::new(format!("cannot listen on {address}: {error}")).with_hint(hint)
    };
    let listeners = forge_server::http::listen(address, args.bind.ip.is_none()).map_err(cannot_listen)?;
    let bound = listeners[0].local_addr().map_err(cannot_listen)?;
    let is_localhost = bound.ip().is_unspecified() || bound.ip() == Ipv4Addr::LOCALHOST;
    let url =
        format!("http://{}/mcp", if is_localhost { format!("localhost:{}", bound.port()) } else { bound.to_string() });

    let gate = Gate::new(token.as_deref(), &args.allow_host, is_loopback);
    let servers =
        HubServers::new(crate::commands::serve::config("workspace-hub".to_owned(), vec![Toolset::Hub], context));
    let announce = || ui.report(|| json!({"url": url}), || format!("Workspace Hub MCP running on {url}\n"));
    forge_server::http::serve(listeners, gate, servers, &announce)
        .map_err(|error| Problem::new(format!("the server stopped: {error}")))?;
    ui.say("Shutting down...");
    Ok(())
}
