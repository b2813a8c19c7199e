//! An MCP client for a server that runs as a child process.
//!
//! It blocks, with deadlines, because its callers have no async runtime. It reads the lines itself, because a client
//! library skips output that is not JSON-RPC, which stricter clients fail on.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::budget::line;
use crate::{Problem, secrets, text};

const EXIT_WITHIN: Duration = Duration::from_millis(500);
const MAX_LINE_BYTES: u64 = 8 << 20;
const QUOTED_BYTES: usize = 400;

#[derive(Clone)]
pub struct Probe {
    pub version: String,
    pub tools: Vec<String>,
}

/// Starts a server as an agent's client would, and lists its tools. It calls none, and leaves no process behind.
pub fn probe(command: Command, timeout: Duration) -> Result<Probe, Problem> {
    let failed = |cause| Problem::new(format!("it {cause}"));
    let mut client = Client::start(command, timeout, StrayOutput::Fail).map_err(failed)?;
    let list = client.request("tools/list", json!({})).map_err(failed)?;
    let names = list["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
    let version = client.server["version"].as_str().unwrap_or_default().to_owned();
    Ok(Probe { version, tools: names.map(str::to_owned).collect() })
}

/// What to do with a line of output that is not JSON-RPC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StrayOutput {
    Fail,
    Skip,
}

/// Its errors lack a subject, as in "did not answer within 3 s", so that the caller can name the server.
pub struct Client {
    /// The `serverInfo` of the handshake.
    pub server: Value,
    child: Child,
    output: Receiver<String>,
    /// The end of the server's stderr, once that closes.
    last_errors: Receiver<String>,
    stray_output: StrayOutput,
    last_id: u64,
    timeout: Duration,
    started: Instant,
    has_ended: bool,
}

impl Client {
    /// Starts the server and shakes hands. `timeout` is for this and all later requests together.
    pub fn start(mut command: Command, timeout: Duration, stray_output: StrayOutput) -> Result<Self, Problem> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| Problem::new(format!("cannot be started: {error}")))?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("piped");
        let (sender, output) = mpsc::sync_channel(16);
        std::thread::spawn(move || lines(stdout).try_for_each(|line| sender.send(line)));
        let (sender, last_errors) = mpsc::channel();
        std::thread::spawn(move || {
            let mut last = Vec::new();
            for text in lines(stderr) {
                last.drain(..last.len().saturating_sub(2));
                last.push(quoted(&text));
            }
            sender.send(last.join(" "))
        });

        let mut client = Self {
            server: Value::Null,
            child,
            output,
            last_errors,
            stray_output,
            last_id: 0,
            timeout,
            started: Instant::now(),
            has_ended: false,
        };
        let identity = json!({"name": "forge", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": identity});
        client.server = client.request("initialize", hello)?["serverInfo"].clone();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(client)
    }

    /// Starts the clock again.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
        self.started = Instant::now();
    }

    /// Whether the server has exited or stopped answering.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// Calls a tool, and returns the JSON object in its first text block.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, Problem> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        let answer: Value = serde_json::from_str(text).unwrap_or_default();
        if result["isError"] == true || answer["error"].is_string() {
            return Err(Problem::new(format!("refused {tool}: {}", quoted(answer["error"].as_str().unwrap_or(text)))));
        }
        if answer.is_object() { Ok(answer) } else { Err(Problem::new(format!("answered {tool} with no JSON object"))) }
    }

    /// A server that has gone shows in its output, which also says why.
    fn send(&mut self, message: &Value) {
        let _ = self.child.stdin.as_mut().map(|stdin| stdin.write_all(format!("{message}\n").as_bytes()));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, Problem> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        loop {
            let text = self.next_line(method).inspect_err(|_| self.has_ended = true)?;
            let mut message: Value = serde_json::from_str(&text).unwrap_or_default();
            if message["jsonrpc"] != "2.0" && self.stray_output == StrayOutput::Fail {
                return Err(Problem::new(format!("wrote a line that is not JSON-RPC on stdout: {}", quoted(&text))));
            }
            if message["id"] != self.last_id || message["method"].is_string() {
                continue;
            }
            return match &message["error"] {
                Value::Null => Ok(message["result"].take()),
                error => Err(Problem::new(format!("refused `{method}`: {}", quoted(&error["message"].to_string())))),
            };
        }
    }

    fn next_line(&self, method: &str) -> Result<String, Problem> {
        let left = self.timeout.checked_sub(self.started.elapsed()).ok_or(RecvTimeoutError::Timeout);
        left.and_then(|left| self.output.recv_timeout(left)).map_err(|error| match error {
            RecvTimeoutError::Timeout => Problem::new(format!("did not answer within {} s", self.timeout.as_secs())),
            RecvTimeoutError::Disconnected => {
                let errors = self.last_errors.recv_timeout(EXIT_WITHIN).unwrap_or_default();
                let colon = if errors.is_empty() { "" } else { ": " };
                Problem::new(format!("ended before answering `{method}`{colon}{}", line(&errors, QUOTED_BYTES)))
            }
        })
    }
}

impl Drop for Client {
    /// The real server may be a child of the process that was started, and only the end of its input reaches both.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let deadline = Instant::now() + EXIT_WITHIN;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn quoted(text: &str) -> String {
    line(&secrets::redacted(text), QUOTED_BYTES)
}

/// The lines of a pipe that are not blank.
fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut pipe = BufReader::new(pipe);
    let next = move || {
        let mut line = Vec::new();
        let length = pipe.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| text::decode_lossy(&line).to_string())
    };
    std::iter::from_fn(next).filter(|line| !line.trim().is_empty())
}
