//! Reading a payload. The dialect comes from the payload, since clients also run each other's hook files.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;

use forge_base::{Problem, json, text};
use serde::de::IgnoredAny;

use super::event::{Event, Kind, Source, ToolCall};
use crate::dialect::{Dialect, Field, Moment};
use crate::fields::Fields;
use crate::{Client, Pick, prompt, user_words};

pub const MAX_PAYLOAD_BYTES: u64 = 16 << 20;

impl Event {
    /// Reads one payload to its end, so that the client's write never fails, but holds no more than the limit.
    pub fn read(mut input: impl Read) -> Result<Self, Problem> {
        let failed = |error| bad_input(&format!("cannot be read: {error}"));
        let mut bytes = Vec::new();
        input.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        if io::copy(&mut input, &mut io::sink()).map_err(failed)? > 0 {
            return Err(bad_input("is longer than the limit of 16 MiB"));
        }
        let json = text::decode_lossy(&bytes);
        if json.trim().is_empty() {
            return Err(bad_input("is empty"));
        }
        let fields = Fields::parse(&json).ok_or_else(|| not_an_object(&json))?;
        let certainty = |client: &Client| Reverse((client.profile().dialect.recognise)(&fields));
        let client = Client::ALL.into_iter().min_by_key(certainty).expect("there are clients");
        Payload { client, fields }.event()
    }
}

fn bad_input(what: &str) -> Problem {
    Problem::new(format!("the hook's input {what}"))
        .with_hint("an agent's client runs `forge-mcp hook`, with one JSON object on stdin")
}

/// The parser's own message can quote the input, which may be a prompt.
fn not_an_object(json: &str) -> Problem {
    let error = serde_json::from_str::<HashMap<String, IgnoredAny>>(json).err();
    let position = error.map(|error| format!(" (line {}, column {})", error.line(), error.column()));
    bad_input(&format!("is not a JSON object{}", position.unwrap_or_default()))
}

struct Payload {
    client: Client,
    fields: Fields,
}

impl Payload {
    /// The sender's comes first.
    fn dialects(&self) -> impl Iterator<Item = &'static Dialect> {
        let others = Client::ALL.into_iter().filter(|client| *client != self.client);
        [self.client].into_iter().chain(others).map(|client| &client.profile().dialect)
    }

    fn paths(&self, field: Field) -> impl Iterator<Item = &'static str> {
        self.dialects().flat_map(|dialect| dialect.fields).filter(move |it| it.0 == field).map(|(_, path)| *path)
    }

    fn text(&self, field: Field) -> Option<String> {
        self.paths(field).find_map(|path| self.fields.text(path))
    }

    fn event(&self) -> Result<Event, Problem> {
        let mut implied =
            self.client.profile().dialect.implied_events.iter().filter(|(field, _)| self.fields.has(field));
        let name = self
            .text(Field::Event)
            .or_else(|| Some(implied.next()?.1.to_owned()))
            .ok_or_else(|| bad_input("names no event"))?;
        let conversation = self.text(Field::Conversation).unwrap_or_default();
        let kind = self.kind(&name);
        Ok(Event {
            client: self.client,
            key: self.key(&conversation, &name, &kind),
            conversation,
            cwd: self.text(Field::Directory).map(local_path),
            roots: self.fields.texts("workspace_roots").into_iter().map(local_path).collect(),
            subagent: self.text(Field::Subagent),
            transcript: self.fields.text("transcript_path").map(local_path),
            picks: self.picks(&kind),
            scheduled: self.fields.objects("session_crons").filter_map(|cron| cron.text("prompt")).collect(),
            must_end: self.fields.flag("stop_hook_active")
                || self.fields.raw("loop_count").is_some_and(|count| count != "0")
                || self.fields.text("status").is_some_and(|status| status != "completed"),
            kind,
            name,
        })
    }

    fn kind(&self, event: &str) -> Kind {
        let tool = || ToolCall {
            name: self.fields.text("tool_name").unwrap_or_else(|| event.to_owned()),
            input: self.paths(Field::ToolInput).find_map(|key| json::parse(self.fields.raw(key)?)).unwrap_or_default(),
        };
        let known = self.dialects().flat_map(|dialect| dialect.events).find(|it| it.0.eq_ignore_ascii_case(event));
        match known.map_or(Moment::Other, |(_, moment)| *moment) {
            Moment::Start => Kind::Start(match self.fields.text("source").as_deref() {
                Some("resume") => Source::Resume,
                Some("fork") => Source::Fork,
                Some("clear") => Source::Clear,
                Some("compact") => Source::Compact,
                _ => Source::Startup,
            }),
            Moment::SubagentStart => Kind::SubagentStart,
            Moment::Prompt => Kind::Prompt(self.persons_prompt().as_deref().and_then(user_words)),
            Moment::BeforeTool => Kind::BeforeTool(tool()),
            Moment::AfterTool => Kind::AfterTool(tool()),
            Moment::TurnEnd => Kind::TurnEnd(self.text(Field::LastMessage)),
            Moment::Compaction => Kind::Compaction,
            Moment::SessionEnd => Kind::SessionEnd,
            Moment::Other => Kind::Other,
        }
    }

    /// The prompt, unless the payload says that a parent agent, a timer or a program sent it.
    fn persons_prompt(&self) -> Option<String> {
        let is_a_persons = self.fields.text("agent_id").is_none()
            && self.fields.text("source").is_none_or(|source| source == "user" || source == "sdk");
        self.text(Field::Prompt).filter(|_| is_a_persons)
    }

    fn picks(&self, kind: &Kind) -> Vec<Pick> {
        match kind {
            Kind::Prompt(None) => self.persons_prompt().as_deref().map(prompt::picks).unwrap_or_default(),
            Kind::AfterTool(call) => self.dialects().flat_map(|it| (it.picks)(&call.name, &self.fields)).collect(),
            _ => Vec::new(),
        }
    }

    fn key(&self, conversation: &str, event: &str, kind: &Kind) -> String {
        // Cursor renames the events of a hook file that is in Claude Code's format.
        let (moment, words) = match kind {
            Kind::Prompt(words) => ("prompt".to_owned(), words.as_deref()),
            Kind::TurnEnd(message) => ("stop".to_owned(), message.as_deref()),
            _ => (event.to_ascii_lowercase(), None),
        };
        let identity = self.paths(Field::Identity).map(|key| self.fields.raw(key));
        let mut hasher = blake3::Hasher::new();
        for part in [Some(conversation), Some(&moment), words].into_iter().chain(identity) {
            hasher.update(part.unwrap_or_default().as_bytes()).update(b"\0");
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }
}

/// Cursor on Windows writes `/c:/work` for `c:/work`.
fn local_path(path: String) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    }
}
