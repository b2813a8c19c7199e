//! The part of JSON Schema that each API's structured output takes.

use serde_json::Value;

use super::Api;

const KEYWORDS: [&str; 9] =
    ["type", "description", "enum", "const", "anyOf", "items", "properties", "required", "additionalProperties"];
const OPENAI_KEYWORDS: [&str; 6] = ["minimum", "maximum", "minItems", "maxItems", "pattern", "format"];
/// It documents 24, and users report refusals from 12 on.
const ANTHROPIC_OPTIONAL_FIELDS: usize = 11;
const ANTHROPIC_UNIONS: usize = 16;

#[derive(Default)]
struct Counts {
    optional_fields: usize,
    unions: usize,
}

pub(super) fn check(api: Api, schema: &Value) -> Result<(), String> {
    ensure(schema["type"] == "object", "the schema must be of type `object`")?;
    let mut counts = Counts::default();
    walk(api, schema, &mut counts)?;
    if api != Api::Anthropic {
        return ensure(counts.optional_fields == 0, "`required` must list every property");
    }
    ensure(counts.optional_fields <= ANTHROPIC_OPTIONAL_FIELDS, "the schema has too many optional fields")?;
    ensure(counts.unions <= ANTHROPIC_UNIONS, "the schema has too many union types")
}

fn walk(api: Api, schema: &Value, counts: &mut Counts) -> Result<(), String> {
    only(schema, &[&KEYWORDS[..], if api == Api::Anthropic { &[] } else { &OPENAI_KEYWORDS }].concat())?;
    if let Some(choices) = schema["anyOf"].as_array() {
        counts.unions += 1;
        return choices.iter().try_for_each(|choice| walk(api, choice, counts));
    }
    let named = schema.get("type").ok_or("each schema must have a `type`")?;
    counts.unions += usize::from(named.is_array());
    let has_type = |name: &str| named == name || named.as_array().is_some_and(|names| names.contains(&name.into()));
    if has_type("array") {
        walk(api, schema.get("items").ok_or("an array must have `items`")?, counts)?;
    }
    if has_type("object") {
        ensure(schema["additionalProperties"] == false, "an object must have `additionalProperties: false`")?;
        for (name, property) in schema["properties"].as_object().ok_or("an object must have `properties`")? {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
            counts.optional_fields += usize::from(!is_required);
            walk(api, property, counts)?;
        }
    }
    Ok(())
}

pub(super) fn only(object: &Value, fields: &[&str]) -> Result<(), String> {
    let object = object.as_object().ok_or_else(|| format!("expected an object with `{}`", fields[0]))?;
    object.keys().try_for_each(|key| ensure(fields.contains(&key.as_str()), &format!("unknown field `{key}`")))
}

pub(super) fn ensure(holds: bool, complaint: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.to_owned()) }
}
