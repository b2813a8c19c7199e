//! Checking what a caller sent.

use serde_json::{Map, Value};

use crate::schema::{Field, MAX_ID_BYTES, MAX_TEXT_BYTES, Shape, choose};
use crate::{Hint, secrets, time};

/// One line that names an argument and what it accepts.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Hint for Invalid {
    fn hint(&self) -> Option<String> {
        None
    }
}

/// Arguments that fit their fields: unknown and null ones dropped, choices and times normalised, secrets redacted.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    values: Map<String, Value>,
    redacted: bool,
}

impl Arguments {
    pub fn check(fields: &[Field], given: &Map<String, Value>) -> Result<Self, Invalid> {
        let mut checker = Checker { redacted: false };
        Ok(Self { values: checker.object(fields, given, "")?, redacted: checker.redacted })
    }

    /// Whether a secret was taken out of some text.
    pub fn redacted(&self) -> bool {
        self.redacted
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The text of a field that its table requires.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).expect("a required field")
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some(&Value::Bool(true))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?.as_u64()?.try_into().ok()
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.items(name).filter_map(Value::as_str).collect()
    }

    pub fn object(&self, name: &str) -> Option<Self> {
        self.get(name).and_then(Self::nested)
    }

    pub fn objects(&self, name: &str) -> Vec<Self> {
        self.items(name).filter_map(Self::nested).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.insert(name.to_owned(), value.into());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.values.shift_remove(name);
        self
    }

    /// Refuses a call that gives none of `names`, and so would do nothing.
    pub fn require_any(&self, owner: &str, names: &[&str]) -> Result<(), Invalid> {
        match names.iter().any(|name| self.has(name)) {
            true => Ok(()),
            false => Err(Invalid(format!("{owner} needs at least one of {}", names.join(", ")))),
        }
    }

    fn items(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.get(name).and_then(Value::as_array).into_iter().flatten()
    }

    fn nested(value: &Value) -> Option<Self> {
        Some(Self { values: value.as_object()?.clone(), redacted: false })
    }
}

struct Checker {
    redacted: bool,
}

impl Checker {
    fn object(
        &mut self,
        fields: &[Field],
        given: &Map<String, Value>,
        prefix: &str,
    ) -> Result<Map<String, Value>, Invalid> {
        let mut checked = Map::new();
        for field in fields {
            let place = format!("{prefix}{}", field.name);
            let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
            let unset = |value: &&Value| value.is_null() || matches!(field.shape, Shape::AnyText) && is_blank(value);
            match given.get(field.name).filter(|value| !unset(value)) {
                Some(value) => drop(checked.insert(field.name.to_owned(), self.value(&field.shape, value, &place)?)),
                None if field.required => {
                    return Err(Invalid(format!("`{place}` is missing: it must be {}", field.shape.description())));
                }
                None => {}
            }
        }
        Ok(checked)
    }

    fn value(&mut self, shape: &Shape, value: &Value, place: &str) -> Result<Value, Invalid> {
        let wrong = || Invalid(format!("`{place}` must be {}", shape.description()));
        if let Value::String(text) = value {
            let limit = if matches!(shape, Shape::NewId) { MAX_ID_BYTES } else { MAX_TEXT_BYTES };
            if text.len() > limit {
                return Err(Invalid(format!("`{place}` has {} bytes, and the limit is {limit}", text.len())));
            }
        }
        match (shape, value) {
            (Shape::Text | Shape::NewId | Shape::Key, Value::String(text)) if text.trim().is_empty() => Err(wrong()),
            (Shape::NewId, Value::String(text))
                if text.contains(char::is_control) || secrets::redact(text).is_some() =>
            {
                Err(Invalid(format!("`{place}` must hold no control characters and no secret")))
            }
            (Shape::Text | Shape::AnyText, Value::String(text)) => {
                let redacted = secrets::redact(text);
                self.redacted |= redacted.is_some();
                Ok(redacted.unwrap_or_else(|| text.clone()).into())
            }
            (Shape::Key | Shape::Verbatim | Shape::NewId, Value::String(_)) | (Shape::Flag, Value::Bool(_)) => {
                Ok(value.clone())
            }
            (Shape::Time, Value::String(text)) => {
                time::parse(text).map(|time| time::format(time).into()).ok_or_else(wrong)
            }
            (Shape::Choice { words, aliases }, Value::String(text)) => {
                choose(words, aliases, text).map(Value::from).ok_or_else(wrong)
            }
            (Shape::Integer { min, max }, Value::Number(number)) => {
                let whole = number.as_f64().filter(|n| n.fract() == 0.0 && (*min as f64..=*max as f64).contains(n));
                whole.map(|n| (n as u64).into()).ok_or_else(wrong)
            }
            (Shape::List { item, min, max }, Value::Array(items)) if (*min..=*max).contains(&items.len()) => items
                .iter()
                .enumerate()
                .map(|(index, value)| self.value(item, value, &format!("{place}[{index}]")))
                .collect(),
            (Shape::Object(fields), Value::Object(given)) => {
                self.object(fields, given, &format!("{place}.")).map(Value::Object)
            }
            // Some clients send a nested value as a string of JSON.
            (Shape::Object(_) | Shape::List { .. } | Shape::Integer { .. }, Value::String(text)) => {
                let parsed = serde_json::from_str::<Value>(text).ok().filter(|parsed| !parsed.is_string());
                self.value(shape, &parsed.ok_or_else(wrong)?, place)
            }
            _ => Err(wrong()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const STEP: Shape = Shape::Object(&[Field::required("id", Shape::Key), Field::optional("note", Shape::AnyText)]);
    const FIELDS: &[Field] = &[
        Field::optional("steps", Shape::list(&STEP, 2)),
        Field::optional("limit", Shape::Integer { min: 1, max: 50 }),
        Field::optional("status", Shape::choice(&["todo", "in_progress"])),
        Field::optional("title", Shape::Text),
    ];

    fn check(given: Value) -> Result<Value, String> {
        Arguments::check(FIELDS, given.as_object().unwrap())
            .map(|checked| checked.values.into())
            .map_err(|error| error.0)
    }

    #[test]
    fn loose_forms_are_normalised() {
        let given = json!({"steps": "[{\"id\": \"a\", \"note\": \"\"}]", "limit": 5.0, "status": "In-Progress", "title": null, "x": 1});
        assert_eq!(check(given), Ok(json!({"steps": [{"id": "a"}], "limit": 5, "status": "in_progress"})));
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
        ] {
            assert_eq!(check(given), Err(message.to_owned()));
        }
    }
}
