//! Finds the JSON in a model's text and holds it to the schema, which some servers accept and then ignore.

use serde_json::{Map, Value};

use crate::providers::failure::{Cause, Fault};
use crate::providers::schema::{is_required, types};

pub(crate) fn parse(text: &str, schema: &Value) -> Result<Value, Fault> {
    let value = serde_json::from_str(unwrap(text)).map_err(|error| Cause::WrongJson.with(error.to_string()))?;
    conform(&value, schema, "reply").map_err(|reason| Cause::WrongJson.with(reason))
}

/// Takes off a local model's thinking, and a code fence with any talk around it.
fn unwrap(text: &str) -> &str {
    let thought = text.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let text = thought.map_or(text, |(_, answer)| answer).trim();
    match text.split_once("```").and_then(|(_, rest)| rest.rsplit_once("```")) {
        // In bare JSON, a fence is part of a string.
        Some((code, _)) if !text.starts_with('{') => code.trim_start_matches(|c: char| c.is_ascii_alphabetic()),
        _ => text,
    }
}

/// The value without unknown fields and without optional ones that are null or empty, or why it does not fit.
fn conform(value: &Value, schema: &Value, path: &str) -> Result<Value, String> {
    if let Some(choices) = schema["anyOf"].as_array() {
        let fitting = choices.iter().find_map(|choice| conform(value, choice, path).ok());
        return fitting.ok_or_else(|| format!("`{path}` has none of the allowed forms"));
    }
    let allowed: Vec<&str> = types(schema).collect();
    if !allowed.is_empty() && !allowed.iter().any(|name| has_type(value, name)) {
        return Err(format!("`{path}` is not of type {}", allowed.join(" or ")));
    }
    // Anthropic does not hold a model to the case of a value.
    let is_same = |known: &&Value| {
        *known == value || known.as_str().zip(value.as_str()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let listed = schema["enum"].as_array().map(|values| values.iter().find(is_same));
    if let Some(Some(known)) = listed {
        return Ok(known.clone());
    }
    if listed.is_some() || schema.get("const").is_some_and(|only| only != value) {
        return Err(format!("`{path}` has none of the allowed values"));
    }
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(at, item)| conform(item, &schema["items"], &format!("{path}[{at}]")))
            .collect(),
        Value::Object(fields) => conform_fields(fields, schema, path).map(Value::Object),
        _ => Ok(value.clone()),
    }
}

fn conform_fields(fields: &Map<String, Value>, schema: &Value, path: &str) -> Result<Map<String, Value>, String> {
    let mut kept = Map::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match (fields.get(name), is_required(schema, name)) {
            (None | Some(Value::Null), false) => {}
            (Some(empty), false) if empty == "" => {}
            (None, true) => return Err(format!("`{path}` lacks `{name}`")),
            (Some(value), _) => drop(kept.insert(name.clone(), conform(value, property, &format!("{path}.{name}"))?)),
        }
    }
    Ok(kept)
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(text: &str) -> Result<Value, String> {
        let step = json!({"type": "object", "properties": {"kind": {"enum": ["add"]}}, "required": ["kind"]});
        let schema = json!({"type": "object", "required": ["text"], "properties": {
            "text": {"type": ["string", "null"]},
            "size": {"anyOf": [{"type": "integer"}, {"const": "all"}]},
            "steps": {"type": "array", "items": step},
        }});
        parse(text, &schema).map_err(|fault| fault.detail)
    }

    #[test]
    fn thinking_and_fences_come_off() {
        let expected = json!({"text": "a ```fence``` and </think>"});
        for form in [" JSON\n", "```json\nJSON\n```", "Here:\n```JSON```\nDone.", "<think>{no} ```</think>\nJSON"] {
            assert_eq!(check(&form.replace("JSON", &expected.to_string())).as_ref(), Ok(&expected), "{form}");
        }
    }

    #[test]
    fn unknown_fields_and_optional_nulls_are_dropped() {
        assert_eq!(check(r#"{"text": null, "size": null, "decided": true}"#), Ok(json!({"text": null})));
    }

    #[test]
    fn an_enums_case_does_not_matter_and_an_empty_option_is_none() {
        let reply = r#"{"text": "", "size": "", "steps": [{"kind": "ADD"}]}"#;
        assert_eq!(check(reply), Ok(json!({"text": "", "steps": [{"kind": "add"}]})));
    }

    #[test]
    fn a_misfit_is_located() {
        for (text, reason) in [
            ("[]", "`reply` is not of type object"),
            ("{}", "`reply` lacks `text`"),
            (r#"{"text": 1}"#, "`reply.text` is not of type string or null"),
            (r#"{"text": "", "size": 1.5}"#, "`reply.size` has none of the allowed forms"),
            (r#"{"text": "", "steps": [{"kind": "drop"}]}"#, "`reply.steps[0].kind` has none of the allowed values"),
            (r#"{"text": ""} {"text": ""}"#, "trailing characters at line 1 column 14"),
        ] {
            assert_eq!(check(text).unwrap_err(), reason);
        }
    }
}
