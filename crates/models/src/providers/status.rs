//! Reads an error response. Each API has a JSON form of its own, and a gateway in front of it has none.

use forge_net::ureq::http::StatusCode;
use serde_json::Value;

use crate::providers::failure::{Cause, Fault};

/// How Anthropic, OpenAI and llama.cpp say so under the status 400.
const TOO_LARGE: [&str; 4] = ["prompt is too long", "context_length_exceeded", "context length", "context size"];
const NO_CREDIT: [&str; 5] =
    ["credit balance", "insufficient_quota", "usage limit", "spend_limit", "billing_hard_limit"];

pub(crate) fn fault(address: &str, status: StatusCode, body: &Value) -> Fault {
    let error = body.get("error").unwrap_or(body);
    let message = error["message"].as_str().or(error.as_str()).unwrap_or_default();
    let said = format!("{message} {} {} {}", error["code"], error["type"], error["details"]).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    let cause = match status.as_u16() {
        401 | 403 => Cause::Auth,
        402 => Cause::Billing,
        400 | 429 if says(&NO_CREDIT) => Cause::Billing,
        400 if says(&TOO_LARGE) => Cause::TooLarge,
        400 if says(&["model_not_found"]) => Cause::UnknownModel,
        404 if says(&["model"]) && !says(&["/models"]) => Cause::UnknownModel,
        413 => Cause::TooLarge,
        429 => Cause::RateLimit,
        408 | 409 | 500.. => Cause::Overload,
        ..400 | 404 | 405 => Cause::NotTheApi,
        _ => Cause::Rejected,
    };
    let code = status.as_u16();
    // OpenAI's message for a wrong key quotes both ends of it.
    if message.is_empty() || status == StatusCode::UNAUTHORIZED || cause == Cause::NotTheApi {
        return cause.with(format!("HTTP {code} from `{address}`"));
    }
    cause.with(format!("HTTP {code}, {message}"))
}
