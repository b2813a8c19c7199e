//! The wire form of Anthropic's Messages API.

use serde_json::{Value, json};

use crate::providers::failure::{Cause, Fault};
use crate::providers::{Request, Service, Usage, schema};

pub(crate) const COMPLETE: &str = "/v1/messages";
pub(crate) const MODELS: &str = "/v1/models";

pub(crate) fn headers(key: &str) -> Vec<(&'static str, String)> {
    vec![("x-api-key", key.to_owned()), ("anthropic-version", "2023-06-01".to_owned())]
}

/// Has no `temperature` and forces no tool, as newer models reject both.
pub(crate) fn body(request: &Request<'_>, model: &str) -> Value {
    let schema = schema::strict(request.schema, Service::Anthropic);
    json!({
        "model": model,
        "max_tokens": request.max_tokens,
        "thinking": {"type": "disabled"},
        "system": request.system,
        "messages": [{"role": "user", "content": request.user}],
        "output_config": {"format": {"type": "json_schema", "schema": schema}},
    })
}

pub(crate) fn usage(response: &Value) -> Usage {
    let count = |name: &str| response["usage"][name].as_u64().unwrap_or_default();
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    Usage { input_tokens: inputs.into_iter().fold(0, u64::saturating_add), output_tokens: count("output_tokens") }
}

pub(crate) fn text(response: &Value) -> Result<String, Fault> {
    let blocks = response["content"].as_array().ok_or_else(|| Cause::NotTheApi.with("the reply has no `content`"))?;
    let reason = response["stop_reason"].as_str().unwrap_or_default();
    let cause = match reason {
        "refusal" => Cause::Refusal,
        "max_tokens" | "model_context_window_exceeded" => Cause::CutOff,
        "schema_enforcement_failed" => Cause::WrongJson,
        _ => {
            let texts = blocks.iter().filter(|block| block["type"] == "text");
            return Ok(texts.filter_map(|block| block["text"].as_str()).collect());
        }
    };
    Err(cause.with(format!("the stop reason was `{reason}`")))
}
