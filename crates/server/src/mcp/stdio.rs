//! The stdio transport. Unlike `rmcp`'s own, it answers every line that it cannot use, repairs half an emoji, and
//! finishes the calls that arrived before stdin closed.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use forge_base::json::repair_surrogates;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::mpsc;

const MAX_LINE_BYTES: usize = 16 << 20;
/// How long a call may still wait for the lock once the client has gone.
const GRACE: Duration = Duration::from_secs(1);
const PARENT_CHECK: Duration = Duration::from_millis(400);

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// Tells calls in progress when the client went away.
#[derive(Clone, Default)]
pub(crate) struct Input(Arc<OnceLock<Instant>>);

impl Input {
    fn close(&self) {
        self.0.get_or_init(Instant::now);
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.0.get().is_some()
    }

    pub(crate) fn is_long_closed(&self) -> bool {
        self.0.get().is_some_and(|closed| closed.elapsed() > GRACE)
    }
}

pub(crate) struct Stdio {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    input: Input,
    parent: Option<u32>,
}

impl Stdio {
    pub(crate) fn start() -> (Self, Input) {
        let (sender, messages) = mpsc::channel(64);
        let input = Input::default();
        let reader_input = input.clone();
        std::thread::spawn(move || {
            let _ = read_lines(&mut io::stdin().lock(), &sender);
            reader_input.close();
        });
        (Self { messages, unanswered: HashSet::new(), input: input.clone(), parent: parent_id() }, input)
    }

    fn track(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => drop(self.unanswered.insert(request.id.clone())),
            JsonRpcMessage::Notification(message) => {
                // A cancelled request gets no answer.
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification {
                    self.unanswered.retain(|id| cancelled.params.request_id.as_ref() != Some(id));
                }
            }
            _ => {}
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => drop(self.unanswered.remove(&response.id)),
            JsonRpcMessage::Error(error) => self.unanswered.retain(|id| error.id.as_ref() != Some(id)),
            _ => {}
        }
        std::future::ready(serde_json::to_vec(&message).map_err(io::Error::from).and_then(write_line))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match tokio::time::timeout(PARENT_CHECK, self.messages.recv()).await {
                Ok(Some(message)) => {
                    self.track(&message);
                    return Some(message);
                }
                Ok(None) if self.unanswered.is_empty() => return None,
                // `rmcp` would give the rest of a long queue only 5 s. It drops this wait with each answer it sends,
                // so the wait ends only if nothing is answered any more.
                Ok(None) => return tokio::time::timeout(GRACE * 5, std::future::pending()).await.ok(),
                // A launcher's other children can keep stdin open after the client has died.
                Err(_) if parent_id() != self.parent => {
                    self.input.close();
                    self.messages.close();
                }
                Err(_) => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn parent_id() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    return None;
}

fn write_line(mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line).and_then(|()| stdout.flush())
}

fn read_lines(input: &mut impl BufRead, messages: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let parsed = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            // Some clients put the id last, so both ends of the line are searched for it.
            let id = id_near_start(&line).or(id_near_end(&skip_line(input, &line)?));
            Err(refusal(id.unwrap_or_default(), INVALID_REQUEST, "the message is longer than the limit of 16 MiB"))
        } else {
            parse(&line)
        };
        match parsed {
            Ok(Some(message)) => messages.blocking_send(message).map_err(io::Error::other)?,
            Ok(None) => {}
            Err(refusal) => write_line(refusal.to_string().into_bytes())?,
        }
    }
}

/// A message, nothing for a line that needs no answer, or the error to send back.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let id = || id_near_start(line).or(id_near_end(line)).unwrap_or_default();
    let not_json = |reason: &dyn std::fmt::Display| {
        refusal(id(), PARSE_ERROR, &format!("the line is not JSON that can be read: {reason}"))
    };
    let text = std::str::from_utf8(line).map_err(|error| not_json(&error))?.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(None);
    }
    crate::mcp::check_values(text).map_err(|excess| refusal(id(), INVALID_REQUEST, excess))?;
    let text = repair_surrogates(text);
    if let Ok(message) = serde_json::from_str(&text) {
        return Ok(Some(message));
    }
    let value: Value = serde_json::from_str(&text).map_err(|error| not_json(&error))?;
    match (&value, value.get("id"), value.get("method")) {
        (Value::Array(_), ..) => {
            Err(refusal(Value::Null, INVALID_REQUEST, "batches are not supported; send one message a line"))
        }
        // Notifications and responses are never answered.
        (_, None, Some(_)) => Ok(None),
        _ if value.get("result").or(value.get("error")).is_some() => Ok(None),
        (_, id, _) => {
            Err(refusal(id.cloned().unwrap_or_default(), INVALID_REQUEST, "the line is not a JSON-RPC 2.0 request"))
        }
    }
}

fn refusal(id: Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// Discards the rest of a line that starts with `head`, and returns its last bytes.
fn skip_line(input: &mut impl BufRead, head: &[u8]) -> io::Result<Vec<u8>> {
    let mut tail = head[head.len().saturating_sub(128)..].to_vec();
    while input.take(1 << 16).read_until(b'\n', &mut tail)? > 0 && !tail.ends_with(b"\n") {
        tail.drain(..tail.len().saturating_sub(128));
    }
    Ok(tail)
}

/// The id of a request that cannot be parsed, if it comes before `params`. Without it the client would wait on.
fn id_near_start(line: &[u8]) -> Option<Value> {
    let head = String::from_utf8_lossy(&line[..line.len().min(256)]);
    id_in(head.split_once("\"params\"")?.0.split_once("\"id\"")?.1).map(|(id, _)| id)
}

fn id_near_end(line: &[u8]) -> Option<Value> {
    let tail = String::from_utf8_lossy(&line[line.len().saturating_sub(128)..]);
    id_in(tail.rsplit_once("\"id\"")?.1).filter(|(_, rest)| rest.trim() == "}").map(|(id, _)| id)
}

fn id_in(after_key: &str) -> Option<(Value, &str)> {
    let text = after_key.trim_start().strip_prefix(':')?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let id = values.next()?.ok().filter(|id| id.is_number() || id.is_string())?;
    Some((id, &text[values.byte_offset()..]))
}
