//! Rewrites a JSON Schema into the part of the standard that a provider enforces.

use serde_json::{Map, Value, json};

use crate::providers::Service;

/// The schema with each object closed. What the provider would reject moves into a description.
pub(crate) fn strict(schema: &Value, service: Service) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let takes_bounds = service != Service::Anthropic;
    let mut kept = Map::new();
    let mut notes: Vec<String> = schema["description"].as_str().map(str::to_owned).into_iter().collect();
    for (keyword, value) in keywords {
        let value = match (keyword.as_str(), value) {
            ("type" | "enum" | "const", _) => value.clone(),
            ("minimum" | "maximum" | "minItems" | "maxItems", _) if takes_bounds => value.clone(),
            ("items", _) => strict(value, service),
            ("anyOf", Value::Array(choices)) => choices.iter().map(|choice| strict(choice, service)).collect(),
            ("properties" | "required" | "additionalProperties" | "description" | "title" | "$schema", _) => continue,
            _ => {
                notes.push(format!("({keyword}: {value})"));
                continue;
            }
        };
        kept.insert(keyword.clone(), value);
    }
    if types(schema).any(|name| name == "object") {
        kept.extend(closed_object(schema, service));
    }
    if !notes.is_empty() {
        kept.insert("description".into(), notes.join(" ").into());
    }
    kept.into()
}

fn closed_object(schema: &Value, service: Service) -> [(String, Value); 3] {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let mut property = strict(property, service);
        match service {
            _ if is_required(schema, name) => {}
            // Anthropic allows few optional fields and fewer nullable ones, so here one is left empty.
            Service::Anthropic => {
                property
                    .get_mut("enum")
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .for_each(|values| values.push("".into()));
                let about = format!("{} (Empty if none.)", property["description"].as_str().unwrap_or_default());
                property["description"] = about.trim().into();
            }
            // OpenAI has no optional fields, only nullable ones.
            _ => property = json!({"anyOf": [property, {"type": "null"}]}),
        }
        required.push(name.as_str());
        properties.insert(name.clone(), property);
    }
    [("properties", properties.into()), ("required", required.into()), ("additionalProperties", false.into())]
        .map(|(keyword, value)| (keyword.to_owned(), value))
}

/// The names under `type`, which is one or a list.
pub(crate) fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let named = &schema["type"];
    named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice).iter().filter_map(Value::as_str)
}

pub(crate) fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}
