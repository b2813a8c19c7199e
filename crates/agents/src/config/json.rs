//! Editing JSON in place, with its comments and layout.

use forge_base::files::Fault;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

/// What a client accepts beyond JSON. It ignores a file with more, so an entry there would do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    pub(crate) comments: bool,
    pub(crate) trailing_commas: bool,
}

impl Syntax {
    pub(crate) const STRICT: Self = Self { comments: false, trailing_commas: false };
    pub(crate) const JSONC: Self = Self { comments: true, trailing_commas: true };

    /// The value as the client sees it: of a repeated key, the last.
    pub(crate) fn read(self, text: &str) -> Result<Value, Fault> {
        Ok(self.parse(text)?.1.to_serde_value().unwrap_or_default())
    }

    pub(super) fn edit(
        self,
        text: &str,
        change: impl FnOnce(&CstObject) -> Result<(), Fault>,
    ) -> Result<String, Fault> {
        let (root, object) = self.parse(text)?;
        change(&object)?;
        Ok(root.to_string())
    }

    fn parse(self, text: &str) -> Result<(CstRootNode, CstObject), Fault> {
        let options = ParseOptions {
            allow_comments: self.comments,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|error| Fault::Syntax { line: error.line_display(), reason: error.kind().to_string() })?;
        let object = root.object_value_or_create().ok_or_else(|| Fault::Other("it is not a JSON object".to_owned()))?;
        Ok((root, object))
    }
}

/// The object under `key`, made if it is absent or null.
pub(super) fn table(parent: &CstObject, key: &str) -> Result<CstObject, Fault> {
    match parent.get(key).and_then(|property| property.value()) {
        Some(value) if value.as_null_keyword().is_none() => {
            value.as_object().ok_or_else(|| Fault::Other(format!("`{key}` is not an object")))
        }
        _ => Ok(parent.object_value_or_set(key)),
    }
}

/// Removes `key` if its value is an object or a list that holds nothing, not even a comment.
pub(super) fn prune(parent: &CstObject, key: &str) {
    let Some(property) = parent.get(key) else { return };
    let text = property.value().map(|value| value.to_string().replace(char::is_whitespace, ""));
    if text.is_some_and(|text| text == "{}" || text == "[]") {
        property.remove();
    }
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
