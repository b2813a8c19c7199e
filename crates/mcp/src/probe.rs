//! Starting a server as an agent's client would, to see that it answers.

use std::process::{Command, Stdio};
use std::time::Duration;

use forge_store::Problem;
use rmcp::ServiceExt;

/// What Codex allows a server for starting.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Probe {
    pub version: String,
    pub tools: Vec<String>,
}

/// Shakes hands and lists the tools. It calls none, and leaves no process behind.
pub fn probe(command: Command) -> Result<Probe, Problem> {
    let failed = |error: &dyn std::fmt::Display| Problem::new(error.to_string());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    runtime.block_on(async {
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| failed(&error))?;
        let pipes = child.stdout.take().zip(child.stdin.take()).expect("piped");
        let talk = async {
            let service = ().serve(pipes).await.map_err(|_| failed(&"it did not answer the MCP handshake"))?;
            let tools = service.list_all_tools().await.map_err(|error| failed(&error))?;
            let identity = service.peer_info().and_then(|info| info.server_info.clone());
            let version = identity.map(|server| server.version).unwrap_or_default();
            Ok(Probe { version, tools: tools.into_iter().map(|tool| tool.name.into_owned()).collect() })
        };
        let answer = tokio::time::timeout(PATIENCE, talk).await;
        let _ = child.kill().await;
        answer.map_err(|_| failed(&"it did not answer within 10 s"))?
    })
}
