//! Starting a server as an agent's client would, to see that it answers.
//!
//! It reads the lines itself: a client library skips output that is not JSON-RPC, which stricter clients fail on.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use forge_base::{Problem, budget};
use serde_json::{Value, json};

const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const QUOTED_BYTES: usize = 300;
/// How long to wait for what a server said on stderr as it ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Probe {
    pub version: String,
    pub tools: Vec<String>,
}

/// Shakes hands and lists the tools, within `patience`. It calls none, and leaves no process behind.
pub fn probe(mut command: Command, patience: Duration) -> Result<Probe, Problem> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| Problem::new(error.to_string()))?;
    let (output, errors) = (lines(child.stdout.take().expect("piped")), lines(child.stderr.take().expect("piped")));
    let mut server = Server { child, output, errors, started: Instant::now(), patience };
    let answer = server.introduce();
    let _ = server.child.kill().and_then(|()| server.child.wait());
    answer.map_err(Problem::new)
}

struct Server {
    child: Child,
    output: Receiver<String>,
    errors: Receiver<String>,
    started: Instant,
    patience: Duration,
}

impl Server {
    fn introduce(&mut self) -> Result<Probe, String> {
        let client = json!({"name": "forge-doctor", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let greeting = self.request(1, "initialize", hello)?;
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let list = self.request(2, "tools/list", json!({}))?;
        let names = list["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
        let version = greeting["serverInfo"]["version"].as_str().unwrap_or_default();
        Ok(Probe { version: version.to_owned(), tools: names.map(str::to_owned).collect() })
    }

    fn send(&mut self, message: Value) {
        // A server that has gone shows in its output, which also says why.
        let _ = self.child.stdin.as_mut().expect("piped").write_all(format!("{message}\n").as_bytes());
    }

    fn request(&mut self, id: u64, method: &str, params: Value) -> Result<Value, String> {
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        loop {
            let left = self.patience.saturating_sub(self.started.elapsed());
            let line = self.output.recv_timeout(left).map_err(|error| match error {
                RecvTimeoutError::Timeout => format!("it did not answer within {} s", self.patience.as_secs()),
                RecvTimeoutError::Disconnected => self.ending(method),
            })?;
            let quoted = |text: &str| budget::line(text, QUOTED_BYTES);
            let message = serde_json::from_str::<Value>(&line).ok().filter(|message| message["jsonrpc"] == "2.0");
            let mut message =
                message.ok_or_else(|| format!("it wrote a line that is not JSON-RPC on stdout: {}", quoted(&line)))?;
            if message["id"] == id && message.get("method").is_none() {
                return match message.get("error") {
                    Some(error) => Err(format!("it refused `{method}`: {}", quoted(&error["message"].to_string()))),
                    None => Ok(message["result"].take()),
                };
            }
        }
    }

    fn ending(&self, method: &str) -> String {
        let said: Vec<String> = std::iter::from_fn(|| self.errors.recv_timeout(LAST_WORDS).ok()).take(5).collect();
        let colon = if said.is_empty() { "" } else { ": " };
        format!("it ended before answering `{method}`{colon}{}", budget::line(&said.join(" "), QUOTED_BYTES))
    }
}

/// The lines of a pipe that are not blank, as they arrive.
fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(pipe.take(MAX_OUTPUT_BYTES)).split(b'\n').map_while(Result::ok);
        let mut texts = lines.filter(|line| !line.trim_ascii().is_empty());
        texts.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    receiver
}
