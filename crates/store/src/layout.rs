//! Which files the store tracks, and how each turns into records and back.

use std::fmt;

use forge_base::files::Fault;
use forge_base::{json, text};
use indexmap::IndexMap;
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::document::{self, Document, LIST, ROOT, Records};
use crate::project::Project;

pub const MAX_DEPTH: usize = 64;

/// The tracked part of `.forge/`.
#[derive(Debug)]
pub struct Layout {
    pub files: &'static [JsonFile],
    pub folders: &'static [RecordFolder],
}

/// A JSON object whose top-level arrays hold records.
#[derive(Debug)]
pub struct JsonFile {
    pub name: &'static str,
    pub version_key: &'static str,
    /// The newest version that this build understands.
    pub version: u64,
}

/// A tree of text files that hold one record each.
#[derive(Debug)]
pub struct RecordFolder {
    pub name: &'static str,
    pub extension: &'static str,
    /// Names of files that hold no record.
    pub ignored: &'static [&'static str],
    /// Checks a file, given its path and text, and returns its record's id.
    pub identify: fn(&str, &str) -> Result<String, Fault>,
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json(&'static JsonFile),
    Record(&'static RecordFolder),
}

impl Layout {
    /// The format of a path relative to `.forge/`, if it is tracked.
    pub fn format_of(&'static self, path: &str) -> Option<Format> {
        if let Some(file) = self.files.iter().find(|file| file.name == path) {
            return Some(Format::Json(file));
        }
        let (top, rest) = path.split_once('/')?;
        let folder = self.folders.iter().find(|folder| folder.name == top)?;
        let mut parts = rest.rsplit('/');
        (folder.holds(parts.next()?) && parts.all(is_plain)).then_some(Format::Record(folder))
    }

    /// Each folder of records, the inherited ones too, with its path in the store.
    pub(crate) fn roots(&self, project: &Project) -> impl Iterator<Item = (&'static RecordFolder, String)> {
        self.folders.iter().flat_map(|folder| {
            let paths = [folder.name.to_owned()].into_iter().chain(project.inherited_folders(folder.name));
            paths.map(move |path| (folder, path))
        })
    }
}

impl RecordFolder {
    /// Whether a file of this name holds a record.
    pub(crate) fn holds(&self, name: &str) -> bool {
        let ending =
            name.len().checked_sub(self.extension.len() + 1).and_then(|dot| name.get(dot..)?.strip_prefix('.'));
        ending.is_some_and(|ending| ending.eq_ignore_ascii_case(self.extension))
            && is_plain(name)
            && !self.ignored.iter().any(|ignored| name.eq_ignore_ascii_case(ignored))
    }
}

/// Whether one part of a path is neither hidden nor special on any system.
pub(crate) fn is_plain(part: &str) -> bool {
    !part.is_empty() && !part.starts_with('.') && !part.bytes().any(|byte| matches!(byte, b'\\' | b':'))
}

impl Format {
    /// The records in a file's bytes, and whether its lines end in CRLF.
    pub fn decode(self, path: &str, bytes: Vec<u8>) -> Result<(Document, bool), Fault> {
        let text::Text { text, crlf } = text::decode(&bytes)?;
        Ok((self.parse(path, &text)?, crlf))
    }

    pub fn parse(self, path: &str, text: &str) -> Result<Document, Fault> {
        match self {
            Self::Json(file) => parse_json(file, text).map_err(|fault| conflict(text).unwrap_or(fault)),
            Self::Record(folder) => {
                conflict(text).map_or(Ok(()), Err)?;
                let mut document = Document::default();
                document.set(ROOT, &(folder.identify)(path, text)?, json::raw(text));
                Ok(document)
            }
        }
    }

    pub fn render(self, document: &Document, crlf: bool) -> String {
        let text = match self {
            Self::Json(_) => render_json(document),
            Self::Record(_) => document.list(ROOT).filter_map(|(_, body)| json::parse::<String>(body)).collect(),
        };
        if crlf { text.replace('\n', "\r\n") } else { text }
    }
}

fn conflict(text: &str) -> Option<Fault> {
    let start = text.lines().position(|line| line.starts_with("<<<<<<<"))?;
    text.lines().skip(start).any(|line| line.starts_with(">>>>>>>")).then_some(Fault::Conflict { line: start + 1 })
}

fn parse_json(file: &JsonFile, text: &str) -> Result<Document, Fault> {
    let mut document = Document::default();
    if matches!(text.trim(), "" | "null") {
        return Ok(document);
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let fields = parser
        .deserialize_map(TopLevel { text })
        .and_then(|fields| parser.end().map(|()| fields))
        .map_err(syntax_fault)?;
    let shallow = |value: &str| {
        if json::deeper_than(value, MAX_DEPTH) {
            let line = text::line_at(text.as_bytes(), offset_in(text, value));
            return Err(Fault::Syntax { line, reason: format!("a value is nested deeper than {MAX_DEPTH} levels") });
        }
        Ok(json::Raw::from(value))
    };
    let mut root = Records::new();
    for (key, value) in fields {
        let body = match value {
            Field::Single(value) => shallow(value.get())?,
            Field::List(items) => {
                let items: Vec<_> = items.iter().map(|item| shallow(item.get())).collect::<Result<_, _>>()?;
                document.lists.insert(key.clone(), document::keyed(items));
                LIST.into()
            }
        };
        root.insert(key, body);
    }
    if let Some(found) = root.get(file.version_key).filter(|found| &***found != "null") {
        let number = found.trim_matches('"').parse::<f64>();
        if !number.is_ok_and(|number| number <= file.version as f64) {
            return Err(Fault::Version { found: found.chars().take(20).collect(), known: file.version });
        }
    }
    document.lists.insert(ROOT.to_owned(), root);
    Ok(document)
}

fn syntax_fault(error: serde_json::Error) -> Fault {
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    Fault::Syntax { line: error.line(), reason: reason.chars().take(120).collect() }
}

fn render_json(document: &Document) -> String {
    let size: usize = document.lists.values().flat_map(Records::values).map(|body| body.len() + 8).sum();
    let mut out = String::with_capacity(size + 4096);
    out.push('{');
    for (key, body) in document.list(ROOT) {
        json::new_line(&mut out, 1);
        out.push_str(&json::raw(key));
        out.push_str(": ");
        match document.lists.get(key).filter(|items| key != ROOT && !items.is_empty()) {
            Some(items) => render_items(&mut out, items),
            None => json::write_pretty(&mut out, body, 1),
        }
        out.push(',');
    }
    if out.ends_with(',') {
        out.pop();
        out.push('\n');
    }
    out + "}\n"
}

fn render_items(out: &mut String, items: &Records) {
    out.push('[');
    for body in items.values() {
        json::new_line(out, 2);
        // Records that are laid out already are copied, which keeps a write to a large file cheap.
        if body.starts_with("{\n      \"") && body.ends_with("\n    }") {
            out.push_str(body);
        } else {
            json::write_pretty(out, body, 2);
        }
        out.push(',');
    }
    out.pop();
    out.push_str("\n  ]");
}

enum Field<'a> {
    List(Vec<&'a RawValue>),
    Single(&'a RawValue),
}

/// Splits a file into fields and items in one pass. Repeated keys are refused: a rewrite would drop all but the last.
struct TopLevel<'a> {
    text: &'a str,
}

impl<'de> Visitor<'de> for TopLevel<'de> {
    type Value = IndexMap<String, Field<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = IndexMap::new();
        while let Some(quoted) = map.next_key::<&RawValue>()?.map(RawValue::get) {
            let key =
                serde_json::from_str::<String>(quoted).map_err(|_| A::Error::custom("a key is not valid Unicode"))?;
            if fields.contains_key(&key) {
                return Err(A::Error::custom(format!("the key `{key}` appears twice")));
            }
            // serde cannot look ahead, but the key's place in the text shows what follows it.
            let rest = &self.text[offset_in(self.text, quoted) + quoted.len()..];
            let is_list = key != ROOT && rest.trim_start_matches([':', ' ', '\t', '\n']).starts_with('[');
            fields.insert(key, if is_list { Field::List(map.next_value()?) } else { Field::Single(map.next_value()?) });
        }
        Ok(fields)
    }
}

fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
