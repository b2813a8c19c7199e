//! A TOML file as a list of settings, each read by itself, so that a broken line costs no other.

use forge_base::files::Fault;
use forge_base::text;
use toml_edit::{DocumentMut, Item, Value};

/// The most lines that one value may span in a file that does not parse.
const VALUE_LINES: usize = 200;
/// Trying each span takes quadratic time, and a hook has none to spare.
const SALVAGED_BYTES: usize = 16 << 10;

pub struct Setting {
    /// With its table, as in `guard.mode`.
    pub key: String,
    /// `None` if its line does not parse.
    pub value: Option<Value>,
}

pub struct Settings {
    /// In the file's order. A file with a fault may give a key twice.
    pub all: Vec<Setting>,
    pub fault: Option<Fault>,
}

impl Settings {
    /// Fails if nothing can be told of what the file sets.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Fault> {
        // One bad byte, as in a comment, must not cost the settings.
        let (text, undecoded) = (text::decode_lossy(&bytes), text::decode(&bytes).err());
        match parse(&text) {
            Ok(document) => Ok(Self { all: flatten(&document, ""), fault: undecoded }),
            Err(fault) if text.len() > SALVAGED_BYTES || text.contains('\0') => Err(fault),
            Err(fault) => Ok(Self { all: line_by_line(&text), fault: Some(fault) }),
        }
    }
}

pub(super) fn parse(text: &str) -> Result<DocumentMut, Fault> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        Fault::Syntax { line, reason: error.message().replace('\n', "; ") }
    })
}

fn flatten(document: &DocumentMut, prefix: &str) -> Vec<Setting> {
    let setting = |key, item: &Item| Setting { key, value: item.clone().into_value().ok() };
    let of_item = |(name, item): (&str, &Item)| match item.as_table_like() {
        Some(table) => table.iter().map(|(key, item)| setting(format!("{prefix}{name}.{key}"), item)).collect(),
        None => vec![setting(format!("{prefix}{name}"), item)],
    };
    document.iter().flat_map(of_item).collect()
}

fn line_by_line(text: &str) -> Vec<Setting> {
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).collect();
    let (mut all, mut prefix, mut rest) = (Vec::new(), String::new(), &lines[..]);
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
            None => all.push(Setting { key: if is_header { key } else { format!("{prefix}{key}") }, value: None }),
        }
        rest = &rest[parsed.map_or(1, |(end, _)| end)..];
    }
    all
}

fn leading_key(line: &str) -> String {
    let chars = line.trim_start_matches(['[', ' ']).chars().filter(|c| !"\"'".contains(*c));
    chars.take_while(|c| c.is_alphanumeric() || "_-.".contains(*c)).collect()
}
