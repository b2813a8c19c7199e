//! Naming the arguments that a tool does not know, since a caller would take them for saved.

use forge_base::budget::line;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};

const NAMES_SHOWN: usize = 10;

/// The path of each argument that `schema` lacks, such as `records[0].note`.
pub(crate) fn arguments(schema: &Map<String, Value>, given: &Map<String, Value>) -> Vec<String> {
    let mut found = Vec::new();
    in_object(schema.get("properties").unwrap_or(&Value::Null), given, "", &mut found);
    found
}

fn in_object(properties: &Value, given: &Map<String, Value>, prefix: &str, found: &mut Vec<String>) {
    for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
        let path = format!("{prefix}{}", line(name, 60));
        match properties.get(name) {
            Some(schema) => in_value(schema, value, &path, found),
            None => found.push(path),
        }
    }
}

fn in_value(schema: &Value, value: &Value, path: &str, found: &mut Vec<String>) {
    match (value, schema.get("properties"), schema.get("items")) {
        (Value::Object(given), Some(properties), _) => in_object(properties, given, &format!("{path}."), found),
        (Value::Array(items), _, Some(schema)) => {
            items.iter().enumerate().for_each(|(at, item)| in_value(schema, item, &format!("{path}[{at}]"), found));
        }
        (Value::String(text), Some(_), _) | (Value::String(text), _, Some(_)) => {
            let nested = serde_json::from_str(text).ok().filter(|nested: &Value| !nested.is_string());
            nested.inspect(|nested| in_value(schema, nested, path, found));
        }
        _ => {}
    }
}

/// Adds a warning to a result: to its `warnings` if it is a JSON object, and otherwise as a last line.
pub(crate) fn name_in(result: &mut CallToolResult, names: &[String]) {
    if names.is_empty() {
        return;
    }
    let shown: Vec<String> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    let more =
        if names.len() > NAMES_SHOWN { format!(" and {} more", names.len() - NAMES_SHOWN) } else { String::new() };
    let warning = forge_base::secrets::redacted(&format!("ignored, as unknown here: {}{more}", shown.join(", ")));
    let add = |value: &mut Value| {
        let warnings = value.as_object_mut()?.entry("warnings").or_insert_with(|| Value::Array(Vec::new()));
        warnings.as_array_mut().map(|warnings| warnings.push(warning.clone().into()))
    };
    result.structured_content.as_mut().map(add);
    let text = result.content.first().and_then(|block| block.as_text()).map(|block| block.text.clone());
    match text.as_deref().map(serde_json::from_str::<Value>) {
        Some(Ok(mut json)) => match add(&mut json) {
            Some(()) => result.content[0] = ContentBlock::text(json.to_string()),
            // A program parses this block, so the warning gets one of its own.
            None => result.content.push(ContentBlock::text(format!("Warning: {warning}"))),
        },
        Some(Err(_)) => {
            result.content[0] = ContentBlock::text(format!("{}\nWarning: {warning}", text.unwrap_or_default()))
        }
        None => result.content.push(ContentBlock::text(format!("Warning: {warning}"))),
    }
}
