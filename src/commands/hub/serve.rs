use std::net::{IpAddr, SocketAddr};

use forge_app::Context;
use forge_base::Problem;
use forge_server::http::hub::{self, Settings, TOKEN_VARIABLE};
use forge_server::mcp::HubServers;
use serde_json::json;

use crate::commands::Outcome;
use crate::ui::Ui;

const DEFAULT_PORT: u16 = 4440;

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
    if let Ok(socket) = text.parse::<SocketAddr>() {
        return Ok(Address { ip: Some(socket.ip()), port: Some(socket.port()) });
    }
    let ip = text.trim_matches(['[', ']']).parse().ok();
    let port = text.strip_prefix("localhost:").and_then(|port| port.parse().ok());
    let is_valid = ip.is_some() || port.is_some() || text == "localhost";
    is_valid.then_some(Address { ip, port }).ok_or("give an IP address, such as 0.0.0.0 or 127.0.0.1:4440")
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
    let token = Some(variable(TOKEN_VARIABLE)).filter(|token| !token.is_empty());
    if token.is_some() && args.no_token {
        ui.warn(&[Problem::new(format!("{TOKEN_VARIABLE} is set, so clients still need it"))]);
    }
    let settings = Settings { ip: args.bind.ip, port, token, is_open_to_all: args.no_token, hosts: args.allow_host };
    hub::serve(context, settings, HubServers::new(context), |url| {
        ui.report(|| json!({"url": url}), || format!("Workspace Hub MCP running on {url}\n"));
    })?;
    ui.say("Shutting down...");
    Ok(())
}
