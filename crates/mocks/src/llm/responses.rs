//! Each API's form of an answer and of an error.

use serde_json::{Value, json};

use super::{Api, INPUT_TOKENS, OUTPUT_TOKENS, Reply};
use crate::http::{Request, Response};

pub(super) fn render(api: Api, model: &str, reply: Reply) -> Response {
    match (reply, api) {
        (Reply::Json(value), _) => render(api, model, Reply::Text(value.to_string())),
        (Reply::Text(text), Api::Anthropic) => message(model, &text, "end_turn"),
        (Reply::Text(text), _) => choice(model, Some(&text), None, "stop"),
        (Reply::Refusal, Api::Anthropic) => message(model, "", "refusal"),
        (Reply::Refusal, Api::OpenAi) => choice(model, None, Some("I can't help with that."), "stop"),
        (Reply::Refusal, Api::Compatible) => choice(model, None, None, "content_filter"),
        (Reply::CutOff, Api::Anthropic) => message(model, "{\"", "max_tokens"),
        (Reply::CutOff, _) => choice(model, Some("{\""), None, "length"),
        (Reply::Error(status), _) => error(api, status, "As scripted", None),
        (Reply::RateLimit(seconds), _) => {
            error(api, 429, "Slow down", None).header("retry-after", &seconds.to_string())
        }
        (Reply::NoCredit, Api::Anthropic) => error(api, 400, "Your credit balance is too low", None),
        (Reply::NoCredit, _) => error(api, 429, "You exceeded your current quota", Some("insufficient_quota")),
        (Reply::PromptTooLong, Api::Anthropic) => error(api, 400, "prompt is too long", None),
        (Reply::PromptTooLong, Api::OpenAi) => error(api, 400, "Too many tokens", Some("context_length_exceeded")),
        (Reply::PromptTooLong, Api::Compatible) => error(api, 400, "request exceeds the available context size", None),
        (Reply::Silence, _) => Response::silence(),
        (Reply::Raw(response), _) => response,
    }
}

pub(super) fn models(api: Api) -> Response {
    let models: Vec<Value> = api.models().iter().map(|model| json!({"id": model})).collect();
    with_json(200, &json!({"data": models}))
}

pub(super) fn model(api: Api, model: &str) -> Response {
    if api.models().contains(&model) { with_json(200, &json!({"id": model})) } else { unknown_model(api, model) }
}

pub(super) fn unknown_model(api: Api, model: &str) -> Response {
    match api {
        Api::Anthropic => error(api, 404, &format!("model: {model}"), None),
        Api::OpenAi => error(api, 404, &format!("The model `{model}` does not exist"), Some("model_not_found")),
        Api::Compatible => error(api, 404, &format!("model '{model}' not found"), None),
    }
}

/// Quotes the key, so that a test can see whether a client passes it on.
pub(super) fn wrong_key(api: Api, request: &Request) -> Response {
    let key = request.header("x-api-key").or(request.header("authorization")).unwrap_or_default();
    error(api, 401, &format!("Incorrect API key provided: {key}"), Some("invalid_api_key"))
}

pub(super) fn error(api: Api, status: u16, message: &str, code: Option<&str>) -> Response {
    if api != Api::Anthropic {
        let kind = if status < 500 { "invalid_request_error" } else { "server_error" };
        return with_json(status, &json!({"error": {"message": message, "type": kind, "param": null, "code": code}}));
    }
    let kind = match status {
        401 => "authentication_error",
        402 => "billing_error",
        403 => "permission_error",
        404 => "not_found_error",
        413 => "request_too_large",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    with_json(status, &json!({"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"}))
}

fn message(model: &str, text: &str, stop_reason: &str) -> Response {
    let message = json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": model,
        "content": [{"type": "thinking", "thinking": "Let me see.", "signature": "s"}, {"type": "text", "text": text}],
        "stop_reason": stop_reason, "stop_sequence": null,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    });
    with_json(200, &message)
}

fn choice(model: &str, content: Option<&str>, refusal: Option<&str>, finish_reason: &str) -> Response {
    let message = json!({"role": "assistant", "content": content, "refusal": refusal});
    let completion = json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    });
    with_json(200, &completion)
}

fn with_json(status: u16, body: &Value) -> Response {
    Response::new(status, body.to_string()).header("content-type", "application/json")
}
