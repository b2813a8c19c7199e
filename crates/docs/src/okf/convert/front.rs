//! A source's frontmatter, in YAML or in TOML.

use forge_base::frontmatter;
use serde_json::Value;

use crate::okf::fields::{self, Fields};
use crate::okf::issue::{Code, Issue};
use crate::okf::markdown;

/// The fields and the body. Whatever cannot be read as fields stays in the body.
pub(super) fn take(source: &str, text: &str, warnings: &mut Vec<Issue>) -> (Fields, String) {
    if let Some((toml, rest)) = split_toml(text) {
        return match toml.parse::<toml_edit::DocumentMut>() {
            Ok(document) => (of_toml(document.as_table()), rest.to_owned()),
            Err(error) => {
                let message = format!("the frontmatter is not valid TOML: {}; it is kept as text", error.message());
                warnings.push(Issue::warning(Code::MalformedFrontmatter, source, message));
                (Fields::new(), format!("{}\n\n{rest}", markdown::fenced("toml", toml.trim())))
            }
        };
    }
    let (fault, body) = match frontmatter::split(text) {
        Ok(None) => return (Fields::new(), text.to_owned()),
        Err(fault) => (fault, text.to_owned()),
        Ok(Some((yaml, rest))) => match frontmatter::parse(yaml) {
            Ok(Value::Object(fields)) => return (fields, rest.to_owned()),
            Ok(Value::Null) if yaml.trim().is_empty() => return (Fields::new(), rest.to_owned()),
            // Prose between two rules.
            Ok(_) => return (Fields::new(), text.to_owned()),
            Err(fault) => (fault, format!("{}\n\n{rest}", markdown::fenced("yaml", yaml))),
        },
    };
    warnings.push(Issue::warning(Code::MalformedFrontmatter, source, format!("{fault}; it is kept as text")));
    (Fields::new(), body)
}

pub(super) fn drop_misshapen(source: &str, fields: &mut Fields, warnings: &mut Vec<Issue>) {
    for key in ["title", "description", "type", "tags", "aliases"] {
        let (fits, shape) = match key {
            "tags" | "aliases" => (fields::texts(fields, key).is_some(), "a string or a list of strings"),
            _ => (fields.get(key).is_none_or(|value| value.is_string() || value.is_null()), "a string"),
        };
        if !fits {
            fields.remove(key);
            let message = format!("`{key}` is ignored: it must be {shape}");
            warnings.push(Issue::warning(Code::InvalidFrontmatterProperty, source, message).about(key));
        }
    }
}

fn split_toml(text: &str) -> Option<(&str, &str)> {
    let (first, _) = text.split_once('\n')?;
    (first.trim_end() == "+++").then(|| text[first.len()..].split_once("\n+++")).flatten()
}

fn of_toml(table: &toml_edit::Table) -> Fields {
    let Value::Object(mut fields) = json(&table.clone().into_inline_table().into()) else { return Fields::new() };
    // Zola keeps a page's tags there.
    if let Some(tags) = fields.get("taxonomies").and_then(|all| all.get("tags")).cloned() {
        fields.entry("tags").or_insert(tags);
    }
    fields
}

fn json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value::*;
    match value {
        String(text) => text.value().as_str().into(),
        Integer(number) => (*number.value()).into(),
        Float(number) => (*number.value()).into(),
        Boolean(flag) => (*flag.value()).into(),
        Datetime(time) => time.value().to_string().into(),
        Array(items) => items.iter().map(json).collect(),
        InlineTable(table) => table.iter().map(|(key, value)| (key, json(value))).collect(),
    }
}

/// A list of the properties that link to notes, as Obsidian's can. In the body, those count like any other link.
pub(super) fn linking_properties(fields: &Fields) -> String {
    let is_link = |text: &&str| text.starts_with("[[") && text.ends_with("]]") && !text.contains('\n');
    let item = |(key, value): (&String, &Value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let links: Vec<&str> = values.iter().filter_map(Value::as_str).map(str::trim).filter(is_link).collect();
        links.first().map(|_| format!("\n- {}: {}", markdown::escape(key), links.join(", ")))
    };
    fields.iter().filter_map(item).collect()
}
