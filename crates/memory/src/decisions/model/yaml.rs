//! Writing YAML values.

use serde_json::Value;

/// Plain where every YAML reader takes it for the same text, and in double quotes otherwise.
pub(crate) fn scalar(text: &str, in_brackets: bool) -> String {
    const KEYWORDS: &[&str] = &["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];

    let is_plain = text.starts_with(char::is_alphabetic)
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(|c| is_unprintable(c) || in_brackets && ",[]{}:?".contains(c));
    if is_plain {
        return text.to_owned();
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Any value on one line.
pub(crate) fn flow(value: &Value) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match value {
        // Single quotes leave an expression's backslashes as they are.
        Value::String(text) if text.contains(['\\', '"']) && !text.contains(is_unprintable) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        Value::String(text) => scalar(text, true),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Value::Object(fields) => format!(
            "{{{}}}",
            joined(fields.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), flow(value))).collect())
        ),
        other => other.to_string(),
    }
}

/// What [`flow`] wrote.
pub(crate) fn read(text: &str) -> Value {
    forge_base::frontmatter::parse(text).unwrap_or_else(|_| text.into())
}
