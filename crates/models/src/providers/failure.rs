//! Why a call gave no result, and whether a later one could.

use std::time::Duration;

use forge_base::{Hint, secrets};

use crate::providers::{Service, Settings, Usage};

const LONGEST_DETAIL: usize = 300;
/// A shorter key is a placeholder such as `ollama`, and hiding it would garble the message.
const SHORTEST_KEY: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("declined to answer")]
    Refusal,
    #[error("stopped before its answer was complete")]
    CutOff,
    #[error("did not answer with the JSON that was asked for")]
    WrongJson,
    #[error("did not accept the key")]
    Auth,
    #[error("has no credit left for this key")]
    Billing,
    #[error("does not know the model")]
    UnknownModel,
    #[error("is limiting requests")]
    RateLimit,
    #[error("is overloaded or failing")]
    Overload,
    #[error("cannot take a request this large")]
    TooLarge,
    #[error("rejected the request")]
    Rejected,
    #[error("did not answer in time")]
    Timeout,
    #[error("cannot be reached")]
    Unreachable,
    #[error("has a certificate that is not trusted")]
    Untrusted,
    /// A redirect, a web page, an endless reply: the address is probably wrong.
    #[error("did not answer as its API does")]
    NotTheApi,
}

impl Cause {
    /// Whether the same request could succeed later, with nothing changed.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::RateLimit | Self::Overload | Self::Timeout | Self::Unreachable)
    }

    /// Whether it lies with this one request. Any other cause would make the next request fail too.
    pub fn is_about_the_request(self) -> bool {
        matches!(self, Self::Refusal | Self::CutOff | Self::WrongJson | Self::TooLarge)
    }

    pub(crate) fn with(self, detail: impl Into<String>) -> Fault {
        Fault { cause: self, detail: detail.into(), retry_after: None }
    }
}

/// What went wrong with one attempt. Its detail may quote the server, so it never leaves this crate as it is.
pub(crate) struct Fault {
    pub(crate) cause: Cause,
    pub(crate) detail: String,
    pub(crate) retry_after: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the provider `{}` {cause}: {detail}", service.name())]
pub struct Failure {
    pub service: Service,
    pub cause: Cause,
    /// One short line, without secrets.
    pub detail: String,
    /// How long the provider asked to be left alone.
    pub retry_after: Option<Duration>,
    /// A refused, cut or wrong answer is paid for all the same.
    pub usage: Usage,
    /// How many requests were tried.
    pub attempts: u32,
}

impl Failure {
    pub(crate) fn new(settings: &Settings, fault: Fault, attempts: u32) -> Self {
        let Fault { cause, mut detail, retry_after } = fault;
        if let Some(key) = settings.key.as_ref().filter(|key| key.len() >= SHORTEST_KEY) {
            detail = detail.replace(key, "[key]");
        }
        let detail = secrets::redacted(&detail);
        let detail = detail.chars().take(LONGEST_DETAIL).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { service: settings.service, cause, detail, retry_after, usage: Usage::default(), attempts }
    }
}

impl Hint for Failure {
    fn hint(&self) -> Option<String> {
        const MODELS: &str = "FORGE_FAST_MODEL and FORGE_QUALITY_MODEL";
        Some(match self.cause {
            Cause::Refusal => format!("another model may answer; {MODELS} choose them"),
            Cause::CutOff => format!("a model that thinks aloud uses up the limit; {MODELS} choose others"),
            Cause::WrongJson | Cause::Rejected => format!("check that {MODELS} name models with structured output"),
            Cause::Auth => format!("check {}, and what that key is allowed to use", self.service.key_variable()),
            Cause::Billing => "add credit, or raise the spending limit, in the provider's console".into(),
            Cause::UnknownModel => format!("set {MODELS} to models that the provider has"),
            Cause::RateLimit | Cause::Overload => match self.retry_after {
                Some(wait) => format!("try again in {} s", wait.as_secs_f64().ceil()),
                None => "try again later".into(),
            },
            Cause::TooLarge => "send less text, or give a local model a larger context".into(),
            Cause::Timeout => "try again later; for a slow model, raise FORGE_LLM_TIMEOUT_SECONDS".into(),
            Cause::Unreachable => "check the network, any proxy, and that a local server is running".into(),
            Cause::Untrusted => forge_net::UNTRUSTED_HINT.into(),
            Cause::NotTheApi if self.service == Service::Anthropic => "check the base URL, which has no `/v1`".into(),
            Cause::NotTheApi => "check the base URL, which usually ends in `/v1`".into(),
        })
    }
}
