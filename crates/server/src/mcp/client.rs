//! A blocking MCP client for a server started as a child process, as `forge demo` uses it.

use std::process::{Command, Stdio};

use forge_base::Problem;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::process::Child;
use tokio::runtime::Runtime;

pub struct Client {
    service: RunningService<RoleClient, ()>,
    child: Child,
    runtime: Runtime,
}

impl Client {
    pub fn start(command: Command) -> Result<Self, Problem> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let (service, child) = runtime.block_on(async {
            let mut command = tokio::process::Command::from(command);
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().map_err(failed)?;
            let pipes = child.stdout.take().zip(child.stdin.take()).expect("piped");
            Ok::<_, Problem>((().serve(pipes).await.map_err(failed)?, child))
        })?;
        Ok(Self { service, child, runtime })
    }

    pub fn process_id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Calls a tool and returns its structured result, or else its text.
    pub fn call(&self, tool: &'static str, arguments: Value) -> Result<Value, Problem> {
        let request =
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let result = self.runtime.block_on(self.service.call_tool(request)).map_err(failed)?;
        let text: String =
            result.content.iter().filter_map(|block| block.as_text()).map(|block| block.text.as_str()).collect();
        match result.is_error {
            Some(true) => Err(Problem::new(format!("{tool} failed: {text}"))),
            _ => Ok(result.structured_content.unwrap_or(text.into())),
        }
    }

    /// Closes the server's input and waits for it to exit.
    pub fn stop(self) -> Result<(), Problem> {
        let Self { service, mut child, runtime } = self;
        runtime.block_on(async {
            service.cancel().await.map_err(failed)?;
            child.wait().await.map(drop).map_err(failed)
        })
    }
}

fn failed(error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the MCP session failed: {error}"))
}
