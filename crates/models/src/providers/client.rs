//! Sends requests, and bounds their size, time and number.

use std::time::Duration;

use forge_base::budget::line;
use forge_base::secrets;
use forge_net::ureq::{self, Agent, Timeout};
use serde_json::Value;

use crate::providers::failure::{Cause, Failure, Fault};
use crate::providers::{Completion, Request, Service, Settings, anthropic, openai, reply, retry, status};

/// The most that `system` and `user` may hold together: about 16,000 tokens. A larger request is not sent.
pub const MAX_PROMPT_BYTES: usize = 64 << 10;
const MAX_REPLY_BYTES: u64 = 4 << 20;
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Client {
    settings: Settings,
    agent: Agent,
    sleep: Box<dyn Fn(Duration) + Send + Sync>,
}

impl Client {
    /// Makes no request. It fails only on a bad proxy or certificate variable.
    pub fn new(settings: Settings) -> Result<Self, Failure> {
        let unreachable = |reason: String| Failure::new(&settings, Cause::Unreachable.with(reason), 0);
        let address = forge_net::base_address(&settings.base_url).ok_or_else(|| unreachable("bad base URL".into()))?;
        let config = settings.network.config(&address).map_err(|error| unreachable(error.to_string()))?;
        // A redirect would carry the key and the prompt to a host that the user did not choose.
        let agent = config.max_redirects(0).build().new_agent();
        Ok(Self { settings, agent, sleep: Box::new(std::thread::sleep) })
    }

    /// Replaces the wait between attempts.
    pub fn with_sleep(self, sleep: impl Fn(Duration) + Send + Sync + 'static) -> Self {
        Self { sleep: Box::new(sleep), ..self }
    }

    /// Redacts secrets from the prompt, and asks for a reply in at most three requests.
    pub fn complete(&self, request: Request<'_>) -> Result<Completion, Failure> {
        self.complete_while(request, &|| true)
    }

    /// As [`Self::complete`]. `may_retry` is asked before each request after the first, and can end the call.
    pub fn complete_while(&self, request: Request<'_>, may_retry: &dyn Fn() -> bool) -> Result<Completion, Failure> {
        let bytes = request.system.len() + request.user.len();
        if bytes > MAX_PROMPT_BYTES {
            let detail = format!("it has {bytes} bytes, and Forge sends at most {MAX_PROMPT_BYTES}");
            return Err(Failure::new(&self.settings, Cause::TooLarge.with(detail), 0));
        }
        let [system, user] = [request.system, request.user].map(secrets::redacted);
        let (response, attempts) = self.post(&Request { system: &system, user: &user, ..request }, may_retry)?;
        let (text, usage) = match self.settings.service {
            Service::Anthropic => (anthropic::text(&response), anthropic::usage(&response)),
            Service::OpenAi | Service::Compatible => (openai::text(&response), openai::usage(&response)),
        };
        match text.and_then(|text| reply::parse(&text, request.schema)) {
            Ok(json) => Ok(Completion { json, usage, attempts }),
            Err(fault) => Err(Failure { usage, ..Failure::new(&self.settings, fault, attempts) }),
        }
    }

    /// Tries the address, the key and both models' names, without a retry and without spending a token.
    ///
    /// Says which are to end, or which a compatible server does not list. Ollama will refuse them; llama.cpp takes any name.
    pub fn check(&self) -> Result<Vec<String>, Failure> {
        let mut models = vec![self.settings.fast_model.clone(), self.settings.quality_model.clone()];
        models.dedup();
        let failure = |fault| Failure::new(&self.settings, fault, 1);
        let get = |path: &str| self.send(path, None, self.settings.timeout.min(CHECK_TIMEOUT)).map_err(failure);
        if self.settings.service == Service::Compatible {
            let list = get(openai::MODELS)?;
            // Ollama has null here until a model is pulled, and lists `llama3` as `llama3:latest`.
            let listed = list.get("data").ok_or_else(|| failure(Cause::NotTheApi.with("it lists no models")))?;
            let names = || listed.as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
            models.retain(|model| !names().any(|name| name == model || name.strip_suffix(":latest") == Some(model)));
            return Ok(models.iter().map(|model| format!("the server does not list the model `{model}`")).collect());
        }
        let path = if self.settings.service == Service::Anthropic { anthropic::MODELS } else { openai::MODELS };
        models
            .iter()
            .filter_map(|model| get(&format!("{path}/{model}")).map(|entry| ending(model, &entry)).transpose())
            .collect()
    }

    /// The successful response, and the number of attempts.
    fn post(&self, request: &Request<'_>, may_retry: &dyn Fn() -> bool) -> Result<(Value, u32), Failure> {
        let service = self.settings.service;
        let model = self.settings.model(request.tier);
        let (path, mut body) = match service {
            Service::Anthropic => (anthropic::COMPLETE, anthropic::body(request, model)),
            Service::OpenAi | Service::Compatible => (openai::COMPLETE, openai::body(request, model, service)),
        };
        let mut attempts = 0;
        loop {
            attempts += 1;
            let fault = match self.send(path, Some(&body), self.settings.timeout) {
                Ok(response) => return Ok((response, attempts)),
                Err(fault) => fault,
            };
            let is_mended = attempts < retry::MAX_ATTEMPTS
                && (service == Service::Compatible && openai::rename_limit(&mut body, &fault)
                    || allow_reasoning(&mut body, &fault));
            let wait = if is_mended { Some(Duration::ZERO) } else { retry::wait(&fault, attempts) };
            match wait.filter(|_| may_retry()) {
                Some(_) if is_mended => {}
                Some(wait) => (self.sleep)(wait),
                None => return Err(Failure::new(&self.settings, fault, attempts)),
            }
        }
    }

    /// One request: a POST of `body`, or else a GET.
    fn send(&self, path: &str, body: Option<&Value>, timeout: Duration) -> Result<Value, Fault> {
        let address = format!("{}{path}", self.settings.base_url);
        let failed = |error| transport_fault(&address, &error, timeout);
        let sent = match body {
            Some(body) => {
                self.prepare(self.agent.post(&address), timeout).content_type("application/json").send(body.to_string())
            }
            None => self.prepare(self.agent.get(&address), timeout).call(),
        };
        let (head, mut body) = sent.map_err(failed)?.into_parts();
        let bytes = body.with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        if !head.status.is_success() {
            // The status says enough, even if the body is lost.
            let error = bytes.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
            let retry_after = retry::asked_for(&head.headers);
            return Err(Fault { retry_after, ..status::fault(&address, head.status, &error) });
        }
        serde_json::from_slice(&bytes.map_err(failed)?)
            .map_err(|_| Cause::NotTheApi.with(format!("the reply from `{address}` is not JSON")))
    }

    fn prepare<B>(&self, request: ureq::RequestBuilder<B>, timeout: Duration) -> ureq::RequestBuilder<B> {
        let headers = if self.settings.service == Service::Anthropic { anthropic::headers } else { openai::headers };
        let headers = self.settings.key.as_deref().map(headers).unwrap_or_default();
        let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        request.config().timeout_global(Some(timeout)).build()
    }
}

/// Reasoning counts against the limit on tokens, so requests turn it down. If `fault` shows that the model has no such
/// setting, this takes that out and returns true.
fn allow_reasoning(body: &mut Value, fault: &Fault) -> bool {
    let is_about_it = ["reasoning", "think"].iter().any(|word| fault.detail.to_lowercase().contains(word));
    let fields = body.as_object_mut().filter(|_| fault.cause == Cause::Rejected && is_about_it);
    fields.is_some_and(|fields| fields.shift_remove("reasoning_effort").or(fields.shift_remove("thinking")).is_some())
}

/// What a model's entry says of its end.
fn ending(model: &str, entry: &Value) -> Option<String> {
    let day = ["shutdown_date", "retires_at"].iter().find_map(|key| entry[key].as_str()?.get(..10));
    match (entry["lifecycle"].as_str(), day.map(|day| line(day, 10))) {
        (Some("retired"), _) => Some(format!("the model `{model}` is retired")),
        (_, Some(day)) => Some(format!("the model `{model}` ends on {day}")),
        (lifecycle, None) => (lifecycle == Some("deprecated")).then(|| format!("the model `{model}` is deprecated")),
    }
}

fn transport_fault(address: &str, error: &ureq::Error, timeout: Duration) -> Fault {
    match error {
        ureq::Error::Timeout(phase) if !matches!(phase, Timeout::Resolve | Timeout::Connect) => {
            Cause::Timeout.with(format!("`{address}` took more than {} s", timeout.as_secs_f64()))
        }
        ureq::Error::BodyExceedsLimit(_) => {
            Cause::NotTheApi.with(format!("the reply from `{address}` is over {} MiB", MAX_REPLY_BYTES >> 20))
        }
        _ => {
            let cause = if forge_net::is_untrusted(error) { Cause::Untrusted } else { Cause::Unreachable };
            cause.with(format!("`{address}`: {}", forge_net::cause(error)))
        }
    }
}
