//! A concept's fields: getting one, and writing them all back as YAML.

use std::fmt::Write;

use serde_json::{Map, Value};

pub(crate) type Fields = Map<String, Value>;

/// A field's text, unless it is blank or something else.
pub(crate) fn text<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A field that is one string or a list of them, none blank. `None` if it has another shape.
pub(crate) fn texts(fields: &Fields, key: &str) -> Option<Vec<String>> {
    let one = |value: &Value| value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    match fields.get(key) {
        None | Some(Value::Null) => Some(Vec::new()),
        Some(Value::Array(items)) => items.iter().filter(|item| !item.is_null()).map(one).collect(),
        Some(value @ Value::String(_)) => Some(Vec::from_iter(one(value))),
        Some(_) => None,
    }
}

/// The block with its two rules. Top-level keys keep their order; deeper ones are sorted.
pub(crate) fn render(fields: &Fields) -> String {
    let mut out = "---\n".to_owned();
    fields.iter().for_each(|(key, value)| write_entry(&mut out, key, value, 0));
    out + "---\n"
}

fn write_entry(out: &mut String, key: &str, value: &Value, indent: usize) {
    let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        && !["true", "false", "null"].contains(&key.to_ascii_lowercase().as_str());
    let _ = write!(out, "{:indent$}{}:", "", if is_plain { key.to_owned() } else { quoted(key) });
    write_value(out, value, indent + 2);
}

fn write_value(out: &mut String, value: &Value, indent: usize) {
    let _ = match value {
        Value::String(text) => writeln!(out, " {}", quoted(text)),
        Value::Array(items) if items.is_empty() => writeln!(out, "\n{:indent$}[]", ""),
        Value::Array(items) => {
            out.push('\n');
            for item in items {
                let _ = write!(out, "{:indent$}-", "");
                write_value(out, item, indent + 2);
            }
            Ok(())
        }
        Value::Object(fields) if !fields.is_empty() => {
            out.push('\n');
            let mut entries: Vec<_> = fields.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            entries.into_iter().for_each(|(key, value)| write_entry(out, key, value, indent));
            Ok(())
        }
        scalar => writeln!(out, " {scalar}"),
    };
}

/// A JSON string is a YAML one, once the characters that only YAML forbids or folds are escaped.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        c => c.to_string(),
    };
    let json = Value::from(text).to_string();
    if json.bytes().all(|byte| byte < 0x7f) { json } else { json.chars().map(escape).collect() }
}

/// Sets the time of the last change, as OKF 0.1 and 0.2 each name it. A source's own `generated` stays.
pub(crate) fn stamp(fields: &mut Fields, timestamp: &str) {
    const FORGE: &str = "process:forge";
    fields.insert("timestamp".to_owned(), timestamp.into());
    if fields.get("generated").is_none_or(|generated| generated["by"] == FORGE) {
        fields.insert("generated".to_owned(), serde_json::json!({"at": timestamp, "by": FORGE}));
    }
}

#[cfg(test)]
mod tests {
    use forge_base::frontmatter::{parse, split};
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back_the_same() {
        let value = json!({
            "type": "a \"b\"\n---\n\u{85}\u{2028}\\", "tags": [], "true": null, "a b": {}, "12": [[1, 2.5], [], {"z": false}],
            "verified": [{"at": "2026-01-01", "by": "human:ada"}], "<<": "text",
        });
        let written = render(value.as_object().unwrap());
        let Ok(Some((yaml, ""))) = split(&written) else { panic!("{written}") };
        assert_eq!(parse(yaml), Ok(value));
    }
}
