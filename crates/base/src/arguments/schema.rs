//! The schema that is derived from a struct, and the plainer one that is published.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// The schema of a struct, or of an enum whose variants are told apart by `action`.
#[derive(Clone, Debug)]
pub struct Schema(pub(super) Value);

impl Schema {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Self(T::json_schema(&mut settings.into_generator()).to_value())
    }

    /// Adds the fields of `T`, which must all be optional.
    pub fn with<T: JsonSchema>(mut self) -> Self {
        for (name, field) in properties(&Self::of::<T>().0) {
            self.0["properties"][name] = field.clone();
        }
        self
    }

    /// Makes a field optional, with `value` standing in for it.
    pub fn imply(&mut self, name: &str, value: &str, help: &str) {
        self.0["properties"][name]["implied"] = value.into();
        self.0["properties"][name]["description"] = help.into();
        self.0["required"] = items(&self.0["required"]).iter().filter(|required| *required != name).cloned().collect();
    }

    /// A schema plain enough for every client: one `type`, no `$ref`, no `format`.
    ///
    /// The fields of all actions are in one object, since several clients refuse a union or hide it from the model.
    pub fn published(&self) -> Map<String, Value> {
        let actions = actions(&self.0);
        let mut published = json!({"type": "object", "properties": {}});
        if !actions.is_empty() {
            let names: Vec<&str> = actions.iter().map(|action| action_name(action)).collect();
            published["properties"]["action"] = json!({"type": "string", "enum": names});
            published["required"] = json!(["action"]);
        } else if !items(&self.0["required"]).is_empty() {
            published["required"] = self.0["required"].clone();
        }
        for (name, field) in actions.into_iter().chain([&self.0]).flat_map(properties) {
            let known = &mut published["properties"][name];
            if known.is_null() {
                *known = plain(field);
            } else if let Some(Value::Array(known)) = known.get_mut("enum") {
                let more: Vec<Value> = words(field).map(Value::from).filter(|word| !known.contains(word)).collect();
                known.extend(more);
            }
        }
        published.as_object_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Each action with its fields, which end in `?` if they are optional.
    pub fn signatures(&self) -> impl Iterator<Item = (&str, Vec<String>)> {
        actions(&self.0).into_iter().map(|action| {
            (action_name(action), field_names(action).into_iter().filter(|name| name != "action").collect())
        })
    }
}

fn plain(schema: &Value) -> Value {
    let mut published = json!({"type": type_of(schema)});
    for (key, value) in schema.as_object().into_iter().flatten() {
        published[key] = match key.as_str() {
            "properties" => properties(schema).map(|(name, field)| (name, plain(field))).collect(),
            "items" | "additionalProperties" => plain(value),
            "enum" => words(schema).collect(),
            "required" | "description" | "minimum" | "maximum" | "maxItems" => value.clone(),
            // Other defaults are empty, and go without saying.
            "default" if value.as_u64() > Some(0) => value.clone(),
            _ => continue,
        };
    }
    published
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// An `Option` has a second type, `null`.
pub(super) fn type_of(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}

pub(super) fn words(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["enum"]).iter().filter_map(Value::as_str)
}

pub(super) fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub(super) fn is_required(schema: &Value, name: &str) -> bool {
    items(&schema["required"]).iter().any(|required| required == name)
}

pub(super) fn field_names(schema: &Value) -> Vec<String> {
    properties(schema).map(|(name, _)| format!("{name}{}", if is_required(schema, name) { "" } else { "?" })).collect()
}

/// The variants of an enum, or of the enums that it joins. A struct has none.
pub(super) fn actions(schema: &Value) -> Vec<&Value> {
    items(&schema["oneOf"]).iter().chain(items(&schema["anyOf"]).iter().flat_map(actions)).collect()
}

pub(super) fn action_name(action: &Value) -> &str {
    action["properties"]["action"]["const"].as_str().unwrap_or_default()
}
