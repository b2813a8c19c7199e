//! Checking what a caller sent.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::{Schema, action_name, actions, field_names, is_required, items, properties, type_of, words};
use crate::budget::line;
use crate::{Problem, secrets, time};

const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_ID_BYTES: usize = 200;
/// The longest list, where a field sets no lower limit.
const MAX_ITEMS: u64 = 1000;

/// What is wrong with one argument.
#[derive(Clone, Debug)]
pub struct Fault {
    pub field: String,
    /// One line that names the argument and what it accepts.
    pub message: String,
}

/// The arguments that fit their schema: nulls dropped, choices and times normalised, secrets redacted.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    pub values: Map<String, Value>,
    pub faults: Vec<Fault>,
    /// The path of each argument that the schema lacks, such as `records[0].note`.
    pub unknown: Vec<String>,
    /// Whether a secret was taken out of some text.
    pub redacted: bool,
}

/// Checks one value, which an error calls `name`.
pub fn parse<T: DeserializeOwned + JsonSchema>(name: &str, value: impl Into<Value>) -> Result<T, Problem> {
    deserialize(&Checked::default().value(&Schema::of::<T>().0, &value.into(), name).map_err(Problem::new)?)
}

fn deserialize<T: DeserializeOwned>(value: &Value) -> Result<T, Problem> {
    T::deserialize(value).map_err(|error| Problem::new(error.to_string()))
}

impl Schema {
    pub fn check(&self, given: &Map<String, Value>) -> Checked {
        let mut checked = Checked::default();
        let actions = actions(&self.0);
        if actions.is_empty() {
            (checked.values, checked.faults) = checked.object(&self.0, given, "");
            return checked;
        }
        let name = given.get("action").and_then(Value::as_str);
        let Some(action) = actions.iter().find(|action| Some(action_name(action)) == name) else {
            let names: Vec<&str> = actions.into_iter().map(action_name).collect();
            let message = format!("`action` must be one of {}", names.join(", "));
            return Checked { faults: vec![Fault { field: "action".to_owned(), message }], ..checked };
        };
        let (shared, own) = given.clone().into_iter().partition(|(name, _)| self.0["properties"].get(name).is_some());
        (checked.values, checked.faults) = checked.object(&self.0, &shared, "");
        let (values, faults) = checked.object(action, &own, "");
        checked.values.extend(values);
        for Fault { field, message } in faults {
            checked.faults.push(Fault { field, message: format!("{}: {message}", action_name(action)) });
        }
        checked
    }
}

impl Checked {
    /// The arguments as a struct, or the first fault.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        match self.faults.first() {
            Some(fault) => Err(Problem::new(&fault.message)),
            None => deserialize(&self.values.clone().into()),
        }
    }

    fn object(&mut self, schema: &Value, given: &Map<String, Value>, path: &str) -> (Map<String, Value>, Vec<Fault>) {
        let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let unknown = given.iter().filter(|(name, value)| !value.is_null() && schema["properties"].get(name).is_none());
        self.unknown.extend(unknown.map(|(name, _)| path_of(&line(name, 60))));

        let mut values = Map::new();
        let mut faults = Vec::new();
        for (name, field) in properties(schema) {
            let is_set = |value: &&Value| match value {
                Value::String(text) if field["format"] == "any-text" => !text.trim().is_empty(),
                value => !value.is_null(),
            };
            let checked = match given.get(name).filter(is_set).or(field.get("implied")) {
                Some(value) => self.value(field, value, &path_of(name)),
                None if is_required(schema, name) => {
                    Err(format!("`{}` is missing: it must be {}", path_of(name), description(field)))
                }
                None => continue,
            };
            match checked {
                Ok(value) => drop(values.insert(name.clone(), value)),
                Err(message) => faults.push(Fault { field: name.clone(), message }),
            }
        }
        if schema["needsOptional"] == true && values.keys().all(|name| is_required(schema, name)) {
            let names = properties(schema).map(|(name, _)| name.as_str()).filter(|name| !is_required(schema, name));
            let owner = if path.is_empty() { "the call".to_owned() } else { format!("`{path}`") };
            let message = format!("{owner} needs at least one of {}", names.collect::<Vec<_>>().join(", "));
            faults.push(Fault { field: path.to_owned(), message });
        }
        (values, faults)
    }

    fn value(&mut self, schema: &Value, value: &Value, path: &str) -> Result<Value, String> {
        let wrong = || format!("`{path}` must be {}", description(schema));
        let (min, max) = range(schema);
        match (type_of(schema), value) {
            ("string", Value::String(text)) => self.text(schema, text, path)?.map(Value::from).ok_or_else(wrong),
            ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => Ok(value.clone()),
            ("integer", Value::Number(number)) => {
                let whole = number.as_f64().filter(|n| n.fract() == 0.0 && (min as f64..=max as f64).contains(n));
                whole.map(|n| (n as u64).into()).ok_or_else(wrong)
            }
            ("array", Value::Array(list)) if (min..=max).contains(&(list.len() as u64)) => {
                let check = |(index, item)| self.item(schema, item, &format!("{path}[{index}]"));
                list.iter().enumerate().map(check).collect()
            }
            ("object", Value::Object(pairs)) if schema.get("properties").is_none() => {
                if pairs.values().all(Value::is_string) { Ok(value.clone()) } else { Err(wrong()) }
            }
            ("object", Value::Object(given)) => {
                let (values, faults) = self.object(schema, given, path);
                faults.into_iter().next().map_or(Ok(values.into()), |fault| Err(fault.message))
            }
            ("object" | "array" | "integer" | "number", _) => {
                self.value(schema, &unquote(value).ok_or_else(wrong)?, path)
            }
            _ => Err(wrong()),
        }
    }

    fn item(&mut self, list: &Value, item: &Value, path: &str) -> Result<Value, String> {
        if list["failsAlone"] != true {
            return self.value(&list["items"], item, path);
        }
        // Only its unknown fields are wanted now.
        let mut alone = Self::default();
        let _ = alone.value(&list["items"], item, path);
        self.unknown.extend(alone.unknown);
        Ok(unquote(item).unwrap_or_else(|| item.clone()))
    }

    /// `None` if it is not what the schema describes.
    fn text(&mut self, schema: &Value, text: &str, path: &str) -> Result<Option<String>, String> {
        let format = schema["format"].as_str().unwrap_or_default();
        let limit = if format == "new-id" { MAX_ID_BYTES } else { MAX_TEXT_BYTES };
        if text.len() > limit {
            return Err(format!("`{path}` has {} bytes, and the limit is {limit}", text.len()));
        }
        if schema.get("enum").is_some() {
            let aliases = items(&schema["aliases"]).iter().filter_map(|pair| pair[0].as_str().zip(pair[1].as_str()));
            return Ok(choose(words(schema), aliases, text).map(str::to_owned));
        }
        Ok(match format {
            "text" | "key" | "new-id" if text.trim().is_empty() => None,
            "new-id" if text.contains(char::is_control) || secrets::redact(text).is_some() => {
                return Err(format!("`{path}` must hold no control characters and no secret"));
            }
            "text" | "any-text" => {
                let redacted = secrets::redact(text);
                self.redacted |= redacted.is_some();
                redacted.or_else(|| Some(text.to_owned()))
            }
            "time" => time::parse(text).map(time::format),
            _ => Some(text.to_owned()),
        })
    }
}

/// Some clients send a nested value as a string of JSON.
fn unquote(value: &Value) -> Option<Value> {
    serde_json::from_str(value.as_str()?).ok().filter(|parsed: &Value| !parsed.is_string())
}

/// The word that `given` is, or is an alias of. Case, hyphens and spaces do not matter.
pub fn choose<'a>(
    words: impl Iterator<Item = &'a str>,
    aliases: impl Iterator<Item = (&'a str, &'a str)>,
    given: &str,
) -> Option<&'a str> {
    let parts = given.split(|c: char| c.is_whitespace() || c == '-').filter(|part| !part.is_empty());
    let given = parts.collect::<Vec<_>>().join("_");
    let mut spellings = words.map(|word| (word, word)).chain(aliases);
    spellings.find(|(spelling, _)| spelling.eq_ignore_ascii_case(&given)).map(|(_, word)| word)
}

/// The bounds of an integer, or of a list's length.
fn range(schema: &Value) -> (u64, u64) {
    let (min, max, highest) = match type_of(schema) {
        "array" => ("minItems", "maxItems", MAX_ITEMS),
        _ if schema["format"] == "uint64" => ("minimum", "maximum", u64::MAX),
        _ => ("minimum", "maximum", u32::MAX.into()),
    };
    (schema[min].as_u64().unwrap_or(0), schema[max].as_u64().unwrap_or(highest))
}

/// What a value must be, to complete "must be …".
fn description(schema: &Value) -> String {
    let (min, max) = range(schema);
    match (type_of(schema), schema["format"].as_str().unwrap_or_default()) {
        _ if schema.get("enum").is_some() => format!("one of {}", words(schema).collect::<Vec<_>>().join(", ")),
        ("string", "text" | "key" | "new-id") => "a string that is not blank".to_owned(),
        ("string", "time") => "an ISO 8601 date or time, such as 2031-05-01T09:00:00Z".to_owned(),
        ("boolean", _) => "true or false".to_owned(),
        ("integer", _) => format!("a whole number from {min} to {max}"),
        ("array", _) if min == 0 => format!("a list of at most {max} items, each {}", description(&schema["items"])),
        ("array", _) => format!("a list of {min} to {max} items, each {}", description(&schema["items"])),
        ("object", _) if schema.get("properties").is_none() => "an object of strings".to_owned(),
        ("object", _) => format!("an object {{{}}}", field_names(schema).join(", ")),
        (name, _) => format!("a {name}"),
    }
}

#[cfg(test)]
mod tests {
    #![expect(dead_code, reason = "only the schemas are used")]

    use serde_json::json;

    use super::*;
    use crate::arguments::{AnyText, Key, List, Text};

    #[derive(JsonSchema)]
    struct Step {
        id: Key,
        note: Option<AnyText>,
    }

    #[derive(JsonSchema)]
    #[schemars(extend("needsOptional" = true))]
    struct Plan {
        steps: Option<List<Step, 2>>,
        #[schemars(range(min = 1, max = 50))]
        limit: Option<usize>,
        #[schemars(extend("enum" = ["todo", "in_progress"]))]
        status: Option<String>,
        title: Option<Text>,
    }

    fn check(given: Value) -> Checked {
        Schema::of::<Plan>().check(given.as_object().unwrap())
    }

    #[test]
    fn loose_forms_are_normalised() {
        let given = json!({"steps": "[{\"id\": \"a\", \"note\": \"\", \"y\": 1}]", "limit": 5.0, "status": "In-Progress", "title": null, "x": 1});
        let checked = check(given);
        assert_eq!(checked.parse(), Ok(json!({"steps": [{"id": "a"}], "limit": 5, "status": "in_progress"})));
        assert_eq!(checked.unknown, ["x", "steps[0].y"]);
    }

    #[test]
    fn an_error_names_the_field_and_what_it_accepts() {
        for (given, message) in [
            (json!({"steps": [{"id": "a"}, {}]}), "`steps[1].id` is missing: it must be a string that is not blank"),
            (json!({"steps": 1}), "`steps` must be a list of at most 2 items, each an object {id, note?}"),
            (json!({"limit": 1.5}), "`limit` must be a whole number from 1 to 50"),
            (json!({"status": "purple"}), "`status` must be one of todo, in_progress"),
            (json!({"title": " \n"}), "`title` must be a string that is not blank"),
            (json!({"title": "x".repeat(MAX_TEXT_BYTES + 1)}), "`title` has 262145 bytes, and the limit is 262144"),
            (json!({"x": 1}), "the call needs at least one of steps, limit, status, title"),
        ] {
            assert_eq!(check(given).parse::<Value>(), Err(Problem::new(message)));
        }
    }
}
