//! A model provider that answers from a script, and rejects a malformed request as the real one would.

mod requests;
mod responses;
mod schemas;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::http::{Request, Response, Server};

/// The only key that is accepted.
pub const KEY: &str = "mock-key-0123456789";
/// What every answer says that it cost.
pub const INPUT_TOKENS: u64 = 120;
pub const OUTPUT_TOKENS: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Anthropic,
    OpenAi,
    /// OpenAI's form on a local server: it needs no key, and does not know `max_completion_tokens`.
    Compatible,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Compatible];

    /// Any other model is answered with 404. `o3` is a reasoning model, which rejects `max_tokens`.
    pub fn models(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["claude-haiku-4-5-20251001", "claude-sonnet-4-6"],
            Self::OpenAi => &["gpt-6-luna", "gpt-6.2-sol", "o3"],
            Self::Compatible => &["gpt-6-luna", "gpt-6.2-sol", "small:latest"],
        }
    }
}

/// A well-formed request for a completion, whichever the API.
#[derive(Clone, Debug)]
pub struct Call {
    pub model: String,
    pub system: String,
    pub user: String,
    pub schema: Value,
    pub max_tokens: u64,
}

/// An answer, which is sent in the API's own form. It need not fit the schema.
#[derive(Clone, Debug)]
pub enum Reply {
    Json(Value),
    Text(String),
    Refusal,
    CutOff,
    /// The error that the API documents for this status.
    Error(u16),
    /// 429, with this many seconds in `retry-after`.
    RateLimit(u32),
    NoCredit,
    PromptTooLong,
    /// None, until the client hangs up.
    Silence,
    Raw(Response),
}

type Responder = Box<dyn Fn(&Call) -> Reply + Send>;

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    otherwise: Option<Responder>,
    calls: Vec<Call>,
    complaints: Vec<String>,
}

/// Dropping it fails the test if a request was malformed or had no reply, since Forge carries on after either.
pub struct MockProvider {
    api: Api,
    server: Server,
    state: Arc<Mutex<State>>,
}

impl MockProvider {
    /// Gives `script`'s replies to the first calls, in order.
    pub fn start(api: Api, script: impl IntoIterator<Item = Reply>) -> Self {
        let state = Arc::new(Mutex::new(State { script: script.into_iter().collect(), ..State::default() }));
        let shared = state.clone();
        Self { api, server: Server::start(move |request| shared.lock().unwrap().answer(api, request)), state }
    }

    /// Answers the calls that come after the script.
    pub fn otherwise(self, responder: impl Fn(&Call) -> Reply + Send + 'static) -> Self {
        self.state.lock().unwrap().otherwise = Some(Box::new(responder));
        self
    }

    pub fn base_url(&self) -> String {
        self.server.url() + if self.api == Api::Anthropic { "" } else { "/v1" }
    }

    /// The variables that point Forge here. No variable moves `openai`, so both OpenAI forms are `openai-compatible`.
    pub fn environment(&self) -> [(&'static str, String); 3] {
        let (provider, base, key) = match self.api {
            Api::Anthropic => ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
            Api::OpenAi | Api::Compatible => ("openai-compatible", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
        };
        [("FORGE_LLM_PROVIDER", provider.to_owned()), (base, self.base_url()), (key, KEY.to_owned())]
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.lock().unwrap().calls.clone()
    }

    /// Everything that arrived, rejected or not.
    pub fn requests(&self) -> Vec<Request> {
        self.server.requests()
    }

    /// What was wrong with the requests so far, for a test that expects it.
    pub fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().complaints)
    }
}

impl Drop for MockProvider {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take_complaints(), [""; 0], "the mock provider has complaints");
        }
    }
}

impl State {
    fn answer(&mut self, api: Api, request: &Request) -> Response {
        if !requests::is_authorised(api, request) {
            return responses::wrong_key(api, request);
        }
        if api == Api::Anthropic && request.header("anthropic-version") != Some("2023-06-01") {
            return self.complain(api, "anthropic-version: header is required".into());
        }
        let completions = if api == Api::Anthropic { "/v1/messages" } else { "/v1/chat/completions" };
        match (request.method.as_str(), request.path.as_str(), request.path.strip_prefix("/v1/models/")) {
            ("POST", path, _) if path == completions => self.complete(api, request),
            ("GET", "/v1/models", _) => responses::models(api),
            ("GET", _, Some(model)) if api != Api::Compatible => responses::model(api, model),
            _ => responses::error(api, 404, "Not found", None),
        }
    }

    fn complete(&mut self, api: Api, request: &Request) -> Response {
        let call = match requests::parse(api, request) {
            Ok(call) => call,
            Err(complaint) => return self.complain(api, complaint),
        };
        if !api.models().iter().any(|model| [*model, model.trim_end_matches(":latest")].contains(&&*call.model)) {
            return responses::unknown_model(api, &call.model);
        }
        self.calls.push(call.clone());
        match self.script.pop_front().or_else(|| Some(self.otherwise.as_ref()?(&call))) {
            Some(reply) => responses::render(api, &call.model, reply),
            None => self.complain(api, format!("the script has no reply for call {}", self.calls.len())),
        }
    }

    fn complain(&mut self, api: Api, complaint: String) -> Response {
        let response = responses::error(api, 400, &complaint, None);
        self.complaints.push(complaint);
        response
    }
}
