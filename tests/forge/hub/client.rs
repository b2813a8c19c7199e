//! A running `forge hub serve`, and a client of the modern era. The benchmark uses them too.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use forge_net::ureq::Agent;
use serde_json::{Value, json};

const REVISION: &str = "2026-07-28";
pub(crate) const SERVE: [&str; 4] = ["hub", "serve", "--bind", "127.0.0.1:0"];

pub(crate) struct Hub {
    pub(crate) child: Child,
    /// Without a path.
    address: String,
}

impl Hub {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let rest = line.strip_prefix("Workspace Hub MCP running on http://localhost:");
        let port = rest.and_then(|rest| rest.strip_suffix("/mcp\n")).expect("the start line");
        Self { child, address: format!("http://127.0.0.1:{port}") }
    }

    pub(crate) fn client(&self) -> Client {
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Client { agent, address: self.address.clone() }
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) struct Client {
    pub(crate) agent: Agent,
    pub(crate) address: String,
}

impl Client {
    /// The status and the body of the response, or `None` if the server has gone.
    pub(crate) fn post(&self, headers: &[(&str, &str)], body: &str) -> Option<(u16, String)> {
        let request = self.agent.post(format!("{}/mcp", self.address)).content_type("application/json");
        let request = request.header("Accept", "application/json, text/event-stream");
        let mut response =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send(body).ok()?;
        Some((response.status().as_u16(), response.body_mut().read_to_string().ok()?))
    }

    /// The text of a call that must succeed, or `None` if the server has gone.
    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Option<String> {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}});
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let headers = [("MCP-Protocol-Version", REVISION), ("Mcp-Method", "tools/call"), ("Mcp-Name", tool)];
        let (_, body) = self.post(&headers, &request.to_string())?;
        let reply: Value = serde_json::from_str(&body).expect(&body);
        assert_eq!(reply["result"]["isError"], false, "{body}");
        reply["result"]["content"][0]["text"].as_str().map(str::to_owned)
    }
}
