//! The YAML block at the top of a concept: reading it, and writing it back with every key kept.

use std::fmt::Write;

use serde_json::{Map, Value};

pub(crate) type Fields = Map<String, Value>;

const MAX_DEPTH: usize = 100;
const MAX_ITEMS: usize = 10_000;

pub(crate) enum Block<'a> {
    Absent,
    Unclosed,
    Closed { yaml: &'a str, rest: &'a str },
}

pub(crate) fn split(text: &str) -> Block<'_> {
    let is_rule = |line: &str| line.trim_end() == "---";
    let mut lines = text.split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| is_rule(line)) else { return Block::Absent };
    let mut end = first.len();
    for line in lines {
        if is_rule(line) {
            return Block::Closed { yaml: &text[first.len()..end], rest: &text[end + line.len()..] };
        }
        end += line.len();
    }
    Block::Unclosed
}

pub(crate) const UNCLOSED: &str = "the frontmatter has no closing `---`";

/// Reads YAML 1.2, in which `no` and dates are strings. An error names the line of the file.
pub(crate) fn parse(yaml: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: 2 * MAX_ITEMS },
    };
    // The blank line stands for the opening `---`.
    serde_saphyr::from_str_with_options(&format!("\n{yaml}"), options)
        .map_err(|error| format!("the frontmatter is not valid YAML: {error}"))
}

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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back_the_same() {
        let value = json!({
            "type": "a \"b\"\n---\n\u{85}\u{2028}\\", "tags": [], "true": null, "a b": {}, "12": [[1, 2.5], [], {"z": false}],
            "verified": [{"at": "2026-01-01", "by": "human:ada"}], "<<": "text",
        });
        let written = render(value.as_object().unwrap());
        let Block::Closed { yaml, rest: "" } = split(&written) else { panic!("{written}") };
        assert_eq!(parse(yaml), Ok(value));
    }

    #[test]
    fn words_dates_and_padded_numbers_stay_text() {
        assert_eq!(
            parse("a: no\nb: 2026-05-28T14:30:00Z\nc: 007\nd: .inf\n"),
            Ok(json!({"a": "no", "b": "2026-05-28T14:30:00Z", "c": "007", "d": ".inf"}))
        );
    }

    #[test]
    fn deep_or_exploding_values_are_refused() {
        let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(", "));
        let bomb = "k0: &k0 [x]\n".to_owned() + &(1..10).map(level).collect::<String>();
        for yaml in [bomb, format!("a: {}{}", "[".repeat(5000), "]".repeat(5000)), "a: &a [*a]".to_owned()] {
            assert!(parse(&yaml).is_err());
        }
    }
}
