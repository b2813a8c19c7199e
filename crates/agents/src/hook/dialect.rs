//! Reading a payload. The dialect comes from the payload, since clients also run each other's hook files.

use std::io::Read;
use std::path::PathBuf;

use forge_base::text;

use super::event::{Event, Kind, Source, ToolCall};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::{Client, Pick, prompt, user_words};

pub const MAX_PAYLOAD_BYTES: u64 = 16 << 20;

const GEMINI_EVENTS: [&str; 5] = ["BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress"];

/// The fields that tell one event from another of the same conversation.
const IDENTITY: [&str; 10] = [
    "prompt_id",
    "turn_id",
    "generation_id",
    "execution_id",
    "timestamp",
    "agent_id",
    "tool_use_id",
    "tool_name",
    "tool_input",
    "source",
];

impl Event {
    /// Reads one payload to its end, so that the client's write never fails, but holds no more than the limit.
    pub fn read(mut input: impl Read) -> Result<Self> {
        let failed = |error| Error::Payload(format!("cannot be read: {error}"));
        let mut bytes = Vec::new();
        input.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        if std::io::copy(&mut input, &mut std::io::sink()).map_err(failed)? > 0 {
            return Err(Error::Payload("is longer than the limit of 16 MiB".to_owned()));
        }
        let json = text::decode_lossy(&bytes);
        if json.trim().is_empty() {
            return Err(Error::Payload("is empty".to_owned()));
        }
        // The parser's own message can quote the input, which may be a prompt.
        let payload = Fields::parse(&json).map_err(|error| {
            Error::Payload(format!("is not a JSON object (line {}, column {})", error.line(), error.column()))
        })?;
        Self::of(&payload)
    }

    fn of(payload: &Fields<'_>) -> Result<Self> {
        let first = |keys: &[&str]| keys.iter().find_map(|key| payload.text(key));
        let name = first(&["hook_event_name", "hookEventName", "agent_action_name"])
            .ok_or_else(|| Error::Payload("names no event".to_owned()))?;
        let conversation = first(&["conversation_id", "session_id", "sessionId", "trajectory_id"]).unwrap_or_default();
        let cwd = first(&["cwd"])
            .or_else(|| payload.texts("workspace_roots").next())
            .or_else(|| payload.object("tool_info").text("cwd"));
        let kind = kind(&name, payload);
        Ok(Self {
            client: client(&name, payload),
            key: key(&conversation, &name, &kind, payload),
            conversation,
            cwd: cwd.map(local_path),
            subagent: first(&["agent_id", "subagent_id"]),
            transcript: first(&["transcript_path"]).map(local_path),
            picks: picks(&kind, payload),
            scheduled: payload.objects("session_crons").filter_map(|cron| cron.text("prompt")).collect(),
            kind,
            name,
        })
    }
}

fn client(event: &str, payload: &Fields<'_>) -> Client {
    let has = |key| payload.raw(key).is_some();
    let transcript = payload.text("transcript_path").unwrap_or_default().replace('\\', "/");
    if has("cursor_version") || has("conversation_id") {
        Client::Cursor
    } else if has("agent_action_name") {
        Client::Windsurf
    } else if has("timestamp") && (GEMINI_EVENTS.contains(&event) || transcript.contains("/.gemini/")) {
        Client::Gemini
    } else if has("timestamp") {
        Client::VsCode
    // Outside a turn only the transcript gives Codex away: Claude Code always names one, and never a rollout.
    } else if has("turn_id") || transcript.contains("/rollout-") || (transcript.is_empty() && has("model")) {
        Client::Codex
    } else {
        Client::ClaudeCode
    }
}

fn kind(event: &str, payload: &Fields<'_>) -> Kind {
    let tool = || {
        let input =
            ["tool_input", "tool_info"].into_iter().find_map(|key| serde_json::from_str(payload.raw(key)?).ok());
        ToolCall {
            name: payload.text("tool_name").unwrap_or_else(|| event.to_owned()),
            input: input.unwrap_or_default(),
        }
    };
    match event.to_ascii_lowercase().as_str() {
        "sessionstart" => Kind::Start(match payload.text("source").as_deref() {
            Some("resume") => Source::Resume,
            Some("fork") => Source::Fork,
            Some("clear") => Source::Clear,
            Some("compact") => Source::Compact,
            _ => Source::Startup,
        }),
        "subagentstart" => Kind::SubagentStart,
        "userpromptsubmit" | "beforesubmitprompt" | "beforeagent" | "pre_user_prompt" => {
            Kind::Prompt(persons_prompt(payload).as_deref().and_then(user_words))
        }
        "pretooluse" | "beforetool" | "pre_run_command" | "pre_write_code" | "pre_mcp_tool_use" => {
            Kind::BeforeTool(tool())
        }
        "posttooluse" | "aftertool" | "post_run_command" | "post_write_code" | "post_mcp_tool_use" => {
            Kind::AfterTool(tool())
        }
        "stop" | "afteragentresponse" | "afteragent" | "post_cascade_response" => {
            let message =
                ["last_assistant_message", "text", "prompt_response"].iter().find_map(|key| payload.text(key));
            Kind::TurnEnd(message.or_else(|| payload.object("tool_info").text("response")))
        }
        "precompact" | "precompress" => Kind::Compaction,
        "sessionend" => Kind::SessionEnd,
        _ => Kind::Other,
    }
}

/// The prompt, unless the payload says that a parent agent, a timer or a program sent it.
fn persons_prompt(payload: &Fields<'_>) -> Option<String> {
    let is_a_persons =
        payload.text("agent_id").is_none() && payload.text("source").is_none_or(|it| it == "user" || it == "sdk");
    is_a_persons.then(|| payload.text("prompt").or_else(|| payload.object("tool_info").text("user_prompt")))?
}

fn picks(kind: &Kind, payload: &Fields<'_>) -> Vec<Pick> {
    match kind {
        Kind::Prompt(None) => persons_prompt(payload).as_deref().map(prompt::picks).unwrap_or_default(),
        Kind::AfterTool(call) => super::picks::of_tool(&call.name, payload),
        _ => Vec::new(),
    }
}

fn key(conversation: &str, event: &str, kind: &Kind, payload: &Fields<'_>) -> String {
    // Cursor renames the events of a hook file that is in Claude Code's format.
    let (moment, words) = match kind {
        Kind::Prompt(words) => ("prompt".to_owned(), words.as_deref()),
        Kind::TurnEnd(message) => ("stop".to_owned(), message.as_deref()),
        _ => (event.to_ascii_lowercase(), None),
    };
    let mut hasher = blake3::Hasher::new();
    for part in [Some(conversation), Some(&moment), words].into_iter().chain(IDENTITY.map(|key| payload.raw(key))) {
        hasher.update(part.unwrap_or_default().as_bytes()).update(b"\0");
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

/// Cursor on Windows writes `/c:/work` for `c:/work`.
fn local_path(path: String) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    }
}
