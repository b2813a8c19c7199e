//! Reading a TOML file of settings into a struct, in which a bad setting or a broken line costs no other.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use crate::files::Fault;
use crate::text;

/// The most lines that one value may span in a file that does not parse.
const VALUE_LINES: usize = 200;
/// Trying each span takes quadratic time, and a hook has none to spare.
const SALVAGED_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct SettingsFile {
    /// In the file's order, each key with its table, as in `guard.mode`. The value is null if its line does not parse.
    pub settings: Vec<(String, Value)>,
    pub fault: Option<Fault>,
}

impl SettingsFile {
    /// Fails if nothing can be told of what the file sets.
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        // One bad byte, as in a comment, must not cost the settings.
        let text = text::decode_lossy(bytes);
        match parse(&text) {
            Ok(document) => Ok(Self { settings: flatten(&document, ""), fault: text::decode(bytes).err() }),
            Err(fault) if text.len() > SALVAGED_BYTES || text.contains('\0') => Err(fault),
            Err(fault) => Ok(Self { settings: line_by_line(&text), fault: Some(fault) }),
        }
    }

    /// The settings whose keys start with `prefix`, as a struct whose fields are each a [`Setting`] with a default.
    pub fn read<T: DeserializeOwned>(&self, prefix: &str) -> T {
        let mut values: IndexMap<&str, Vec<&Value>> = IndexMap::new();
        for (key, value) in &self.settings {
            if let Some(key) = key.strip_prefix(prefix) {
                values.entry(key).or_default().push(value);
            }
        }
        serde_json::from_value(json!(values)).expect("a setting takes any value")
    }
}

/// What a file gives for one key. One with a fault, such as a Git conflict, may give it twice.
pub struct Setting<T> {
    pub values: Vec<T>,
    /// Whether it was also given something that is no `T`.
    pub is_bad: bool,
}

impl<T> Setting<T> {
    pub fn last(mut self) -> Option<T> {
        self.values.pop()
    }
}

impl<T> Default for Setting<T> {
    fn default() -> Self {
        Self { values: Vec::new(), is_bad: false }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Vec::<Value>::deserialize(deserializer)?;
        let values: Vec<T> = given.iter().filter_map(typed).collect();
        Ok(Self { is_bad: values.len() < given.len(), values })
    }
}

/// A whole number may be in quotes.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Option<T> {
    let number = || value.as_str()?.trim().parse::<u64>().ok();
    T::deserialize(value).ok().or_else(|| serde_json::from_value(number()?.into()).ok())
}

pub fn parse(text: &str) -> Result<DocumentMut, Fault> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        Fault::Syntax { line, reason: error.message().replace('\n', "; ") }
    })
}

fn flatten(document: &DocumentMut, prefix: &str) -> Vec<(String, Value)> {
    let setting = |key, item: &Item| (key, item.as_value().map_or(json!({}), to_json));
    let of_item = |(name, item): (&str, &Item)| match item.as_table_like() {
        Some(table) => table.iter().map(|(key, item)| setting(format!("{prefix}{name}.{key}"), item)).collect(),
        None => vec![setting(format!("{prefix}{name}"), item)],
    };
    document.iter().flat_map(of_item).collect()
}

/// No setting takes a fraction, a date or a table, so each of those becomes an empty object.
fn to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => json!(text.value()),
        toml_edit::Value::Integer(number) => json!(number.value()),
        toml_edit::Value::Boolean(flag) => json!(flag.value()),
        toml_edit::Value::Array(items) => items.iter().map(to_json).collect(),
        _ => json!({}),
    }
}

fn line_by_line(text: &str) -> Vec<(String, Value)> {
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).collect();
    let mut all = Vec::new();
    let mut prefix = String::new();
    let mut rest = &lines[..];
    while let Some(first) = rest.first() {
        let is_header = first.starts_with('[');
        let most = if !is_header && first.contains(['[', '{']) { rest.len().min(VALUE_LINES) } else { 1 };
        let ends = (1..=most).filter(|end| *end == 1 || rest[end - 1].contains([']', '}']));
        let parsed = ends.into_iter().find_map(|end| Some((end, parse(&rest[..end].join("\n")).ok()?)));
        let key = leading_key(first);
        if is_header {
            prefix = format!("{key}.");
        }
        match &parsed {
            Some(_) if is_header => {}
            Some((_, document)) => all.extend(flatten(document, &prefix)),
            // Git's conflict markers, say.
            None if key.is_empty() => {}
            None => all.push((if is_header { key } else { format!("{prefix}{key}") }, Value::Null)),
        }
        rest = &rest[parsed.map_or(1, |(end, _)| end)..];
    }
    all
}

fn leading_key(line: &str) -> String {
    let chars = line.trim_start_matches(['[', ' ']).chars().filter(|c| !"\"'".contains(*c));
    chars.take_while(|c| c.is_alphanumeric() || "_-.".contains(*c)).collect()
}
