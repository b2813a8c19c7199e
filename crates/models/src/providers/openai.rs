//! The wire form of OpenAI's Chat Completions API, which Ollama and llama.cpp speak too.

use serde_json::{Value, json};

use crate::providers::failure::{Cause, Fault};
use crate::providers::{Request, Service, Usage, schema};

pub(crate) const COMPLETE: &str = "/chat/completions";
pub(crate) const MODELS: &str = "/models";

/// OpenAI's reasoning models take only this name, and some other servers only the old one.
const LIMIT: &str = "max_completion_tokens";
const OLD_LIMIT: &str = "max_tokens";

pub(crate) fn headers(key: &str) -> Vec<(&'static str, String)> {
    vec![("authorization", format!("Bearer {key}"))]
}

pub(crate) fn body(request: &Request<'_>, model: &str, service: Service) -> Value {
    let (system, limit) = if service == Service::Compatible {
        // A local server turns the schema into a grammar at best, and never shows it to the model.
        (format!("{}\n\nAnswer with JSON alone, in this schema:\n{}", request.system, request.schema), OLD_LIMIT)
    } else {
        (request.system.to_owned(), LIMIT)
    };
    let format =
        json!({"name": request.schema_name, "strict": true, "schema": schema::strict(request.schema, service)});
    json!({
        "model": model,
        limit: request.max_tokens,
        "reasoning_effort": if service == Service::Compatible { "none" } else { "low" },
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.user}],
        "response_format": {"type": "json_schema", "json_schema": format},
    })
}

/// If `fault` asks for the limit's new name, as a gateway to a reasoning model does, renames it and returns true.
pub(crate) fn rename_limit(body: &mut Value, fault: &Fault) -> bool {
    if fault.cause != Cause::Rejected || !fault.detail.contains(LIMIT) {
        return false;
    }
    let limit = body.as_object_mut().and_then(|fields| fields.remove(OLD_LIMIT));
    limit.map(|limit| body[LIMIT] = limit).is_some()
}

pub(crate) fn usage(response: &Value) -> Usage {
    let count = |name: &str| response["usage"][name].as_u64().unwrap_or_default();
    Usage { input_tokens: count("prompt_tokens"), output_tokens: count("completion_tokens") }
}

pub(crate) fn text(response: &Value) -> Result<String, Fault> {
    let choice = response["choices"].get(0).ok_or_else(|| Cause::NotTheApi.with("the reply has no `choices`"))?;
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(Cause::Refusal.with(refusal));
    }
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let cause = match reason {
        "content_filter" => Cause::Refusal,
        "length" => Cause::CutOff,
        _ => return Ok(choice["message"]["content"].as_str().unwrap_or_default().to_owned()),
    };
    Err(cause.with(format!("the finish reason was `{reason}`")))
}
