//! What each API demands of a request. A field that Forge has no reason to send counts as unknown.

use serde_json::Value;

use super::schemas::{self, ensure, only};
use super::{Api, Call, KEY};
use crate::http::Request;

pub(super) fn is_authorised(api: Api, request: &Request) -> bool {
    match (api, request.header("authorization")) {
        (Api::Anthropic, _) => request.header("x-api-key") == Some(KEY),
        (Api::Compatible, None) => true,
        (_, header) => header.and_then(|header| header.strip_prefix("Bearer ")) == Some(KEY),
    }
}

pub(super) fn parse(api: Api, request: &Request) -> Result<Call, String> {
    ensure(request.header("content-type") == Some("application/json"), "the content type must be application/json")?;
    let body = request.json();
    let call = if api == Api::Anthropic { anthropic(&body)? } else { openai(api, &body)? };
    ensure(!call.user.trim().is_empty(), "messages: the user's text must not be empty")?;
    schemas::check(api, &call.schema)?;
    Ok(call)
}

fn anthropic(body: &Value) -> Result<Call, String> {
    only(body, &["model", "max_tokens", "thinking", "system", "messages", "output_config"])?;
    only(&body["output_config"], &["format"])?;
    let format = &body["output_config"]["format"];
    only(format, &["type", "schema"])?;
    ensure(format["type"] == "json_schema", "output_config.format.type must be `json_schema`")?;
    Ok(Call {
        model: text(body, "model")?,
        system: body.get("system").map_or(Ok(String::new()), |_| text(body, "system"))?,
        user: messages(body, &["user", "assistant"], "user")?,
        schema: format["schema"].clone(),
        max_tokens: limit(body, "max_tokens")?,
    })
}

fn openai(api: Api, body: &Value) -> Result<Call, String> {
    only(body, &["model", "max_tokens", "max_completion_tokens", "reasoning_effort", "messages", "response_format"])?;
    let has_old_limit = body.get("max_tokens").is_some();
    let has_new_limit = body.get("max_completion_tokens").is_some();
    ensure(!(has_old_limit && has_new_limit), "only one limit on tokens may be set")?;
    ensure(!(has_new_limit && api == Api::Compatible), "unknown field `max_completion_tokens`")?;
    ensure(!(has_old_limit && body["model"] == "o3"), "this model takes 'max_completion_tokens', not 'max_tokens'")?;

    only(&body["response_format"], &["type", "json_schema"])?;
    ensure(body["response_format"]["type"] == "json_schema", "response_format.type must be `json_schema`")?;
    let format = &body["response_format"]["json_schema"];
    only(format, &["name", "strict", "schema"])?;
    ensure(format["strict"] == true, "without `strict`, the schema is not enforced")?;
    let name = text(format, "name")?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    ensure(is_plain && (1..=64).contains(&name.len()), "the schema's name must match [A-Za-z0-9_-]{1,64}")?;

    let roles = ["system", "user", "assistant"];
    Ok(Call {
        model: text(body, "model")?,
        system: messages(body, &roles, "system")?,
        user: messages(body, &roles, "user")?,
        schema: format["schema"].clone(),
        max_tokens: limit(body, if has_old_limit { "max_tokens" } else { "max_completion_tokens" })?,
    })
}

/// The text of the messages from `wanted`.
fn messages(body: &Value, roles: &[&str], wanted: &str) -> Result<String, String> {
    let mut found = String::new();
    for message in body["messages"].as_array().ok_or("`messages` must be a list")? {
        only(message, &["role", "content"])?;
        let (role, content) = (text(message, "role")?, text(message, "content")?);
        ensure(roles.contains(&role.as_str()), &format!("messages: unexpected role `{role}`"))?;
        if role == wanted {
            found += &content;
        }
    }
    Ok(found)
}

fn text(object: &Value, field: &str) -> Result<String, String> {
    object[field].as_str().map(str::to_owned).ok_or_else(|| format!("`{field}` must be a string"))
}

fn limit(body: &Value, field: &str) -> Result<u64, String> {
    body[field].as_u64().filter(|limit| *limit > 0).ok_or_else(|| format!("`{field}` must be at least 1"))
}
