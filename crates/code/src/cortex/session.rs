//! One `cortex mcp` process, spoken to with one JSON-RPC message a line.
//!
//! It blocks, with deadlines, because its callers have no async runtime to lend.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use forge_base::budget::line;
use forge_base::{Problem, secrets};
use serde_json::{Value, json};

/// Its start takes up to 5 s on a busy machine.
const START_WITHIN: Duration = Duration::from_secs(20);
/// For all the calls of one search, each of which takes milliseconds.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
const EXIT_WITHIN: Duration = Duration::from_millis(500);
const MAX_LINE_BYTES: u64 = 8 << 20;

pub(super) struct Session {
    child: Child,
    messages: Receiver<Value>,
    /// The end of its stderr, once that closes.
    complaint: Receiver<String>,
    last_id: u64,
    deadline: Instant,
    has_ended: bool,
}

fn failed(cause: impl std::fmt::Display) -> Problem {
    let cause = cause.to_string();
    Problem::new(format!("Cortex {}", line(&secrets::redacted(&cause), 400)))
        .with_hint("see what `cortex mcp` says with CORTEX_LLM_MODE=local-only")
}

fn lines(stream: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut stream = BufReader::new(stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        (stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()? > 0).then_some(line)
    })
}

impl Session {
    /// It runs in `home`: Cortex reads a configuration from its directory, and a repository's could choose a host.
    pub(super) fn start(program: &Path, home: &Path) -> Result<Self, Problem> {
        let mut command = Command::new(program);
        // In its default mode it exits without an API key.
        command.arg("mcp").env("CORTEX_LLM_MODE", "local-only").current_dir(home);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| failed(format!("cannot be started: {error}")))?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("piped");
        let ((sender, messages), (complain, complaint)) = (mpsc::sync_channel(16), mpsc::channel());
        std::thread::spawn(move || {
            lines(stdout)
                .filter_map(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|message| sender.send(message))
        });
        std::thread::spawn(move || {
            let mut last = Vec::new();
            for line in
                lines(stderr).map(|bytes| line(&String::from_utf8_lossy(&bytes), 4000)).filter(|line| !line.is_empty())
            {
                last.drain(..last.len().saturating_sub(2));
                last.push(line);
            }
            complain.send(last.join(" "))
        });

        let mut session =
            Self { child, messages, complaint, last_id: 0, deadline: Instant::now() + START_WITHIN, has_ended: false };
        let client = json!({"name": "forge", "version": env!("CARGO_PKG_VERSION")});
        let answer = session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        if answer["serverInfo"]["name"] != "cortex" {
            return Err(Problem::new(format!("`{}` is some other program than GZOO Cortex", program.display())));
        }
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(session)
    }

    /// With the time for one search.
    pub(super) fn renewed(&mut self) -> &mut Self {
        self.deadline = Instant::now() + ANSWER_WITHIN;
        self
    }

    /// Whether it has exited or stopped answering.
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The JSON object in a tool's one text block.
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, Problem> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        match serde_json::from_str::<Value>(text) {
            _ if result["isError"] == true => Err(failed(format!("refused {tool}: {text}"))),
            Ok(answer) if answer["error"].is_string() => Err(failed(format!("refused {tool}: {}", answer["error"]))),
            Ok(answer) if answer.is_object() => Ok(answer),
            _ => Err(failed(format!("answered {tool} with no JSON object"))),
        }
    }

    /// A closed pipe shows as the end of its output.
    fn send(&mut self, message: &Value) {
        let _ = self.child.stdin.as_mut().map(|stdin| stdin.write_all(format!("{message}\n").as_bytes()));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, Problem> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        let end = loop {
            let Some(left) = self.deadline.checked_duration_since(Instant::now()) else {
                break RecvTimeoutError::Timeout;
            };
            match self.messages.recv_timeout(left) {
                Ok(message) if message["id"] != self.last_id || message["method"].is_string() => {}
                Ok(message) if message["error"].is_object() => {
                    return Err(failed(format!("refused {method}: {}", message["error"]["message"])));
                }
                Ok(mut message) => return Ok(message["result"].take()),
                Err(end) => break end,
            }
        };
        self.has_ended = true;
        Err(match end {
            RecvTimeoutError::Timeout => failed(format!("did not answer {method} in time")),
            RecvTimeoutError::Disconnected => match self.complaint.recv_timeout(EXIT_WITHIN).unwrap_or_default() {
                complaint if complaint.is_empty() => failed("exited without a word"),
                complaint => failed(format!("exited: {complaint}")),
            },
        })
    }
}

impl Drop for Session {
    /// The real server is a child of the process that was started, and only the end of its input reaches both.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let deadline = Instant::now() + EXIT_WITHIN;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
