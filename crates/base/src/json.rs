//! JSON handled as text, so that what Forge does not understand is written back exactly: large numbers, unknown
//! keys, half a surrogate pair. Every function expects valid JSON.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// The text of one JSON value.
pub type Raw = Arc<str>;

pub fn raw(value: &(impl Serialize + ?Sized)) -> Raw {
    serde_json::to_string(value).expect("keys are strings").into()
}

pub fn parse<T: DeserializeOwned>(raw: &str) -> Option<T> {
    serde_json::from_str(raw).or_else(|_| serde_json::from_str(&repair_surrogates(raw))).ok()
}

/// Replaces each escaped half of a surrogate pair with U+FFFD. JavaScript writes them when it cuts an emoji.
pub fn repair_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = Cow::Borrowed(text);
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 10,
            (Some(0xD800..=0xDFFF), _) => repaired.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    repaired
}

/// Strings, scalars and punctuation, without the white space between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes.first()? {
            b'"' => string_length(bytes),
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            _ => bytes.iter().position(|byte| b",]} \t\r\n".contains(byte)).unwrap_or(bytes.len()),
        };
        let (token, tail) = rest.split_at(length);
        rest = tail;
        Some(token)
    })
}

fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found + 1;
        if bytes[at - 1] == b'"' {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

fn unquote(token: &str) -> Option<Cow<'_, str>> {
    let inner = token.strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') { parse(token).map(Cow::Owned) } else { Some(Cow::Borrowed(inner)) }
}

pub fn minify(raw: &str) -> String {
    tokens(raw).collect()
}

/// Whether two values are equal, whatever their spacing, escapes and key order.
pub fn same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b || tokens(a).eq(tokens(b)) || parse::<Value>(a).is_some_and(|a| Some(a) == parse(b))
}

pub fn same_if_any(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| same(a, b))
}

/// Whether the lists and objects in a text, which need not be valid, hold more than about `limit` items in all.
pub fn has_more_items_than(text: &str, limit: usize) -> bool {
    text.len() > limit && tokens(text).filter(|token| matches!(*token, "," | "[" | "{")).nth(limit).is_some()
}

pub fn deeper_than(raw: &str, limit: usize) -> bool {
    // Counting brackets is much faster than following them, and settles nearly every record.
    if memchr::memchr2_iter(b'{', b'[', raw.as_bytes()).nth(limit).is_none() {
        return false;
    }
    let mut depth = 0;
    tokens(raw).any(|token| {
        match token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            _ => {}
        }
        depth > limit
    })
}

/// Appends a value as `JSON.stringify(_, null, 2)` lays it out, `depth` levels in.
pub fn write_pretty(out: &mut String, raw: &str, mut depth: usize) {
    let mut tokens = tokens(raw).peekable();
    while let Some(token) = tokens.next() {
        if let "}" | "]" = token {
            depth -= 1;
            new_line(out, depth);
        }
        out.push_str(token);
        match token {
            "{" | "[" => match tokens.next_if(|next| matches!(*next, "}" | "]")) {
                Some(close) => out.push_str(close),
                None => {
                    depth += 1;
                    new_line(out, depth);
                }
            },
            "," => new_line(out, depth),
            ":" => out.push(' '),
            _ => {}
        }
    }
}

pub fn new_line(out: &mut String, depth: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", depth));
}

/// A change to a text; `None` leaves it as it is.
/// It gets the name of the field that holds the string, if one does.
pub type Rewrite<'a> = &'a dyn Fn(Option<&str>, &str) -> Option<String>;

/// Passes every string value, but no key, through `rewrite`. Returns `None` if nothing changed.
pub fn rewrite_strings(raw: &str, rewrite: Rewrite<'_>) -> Option<Raw> {
    let mut before = ["", ""];
    let mut out = String::with_capacity(raw.len());
    let mut changed = false;
    let mut tokens = tokens(raw).peekable();
    while let Some(token) = tokens.next() {
        let value = if tokens.peek() == Some(&":") { None } else { unquote(token) };
        let name = (before[1] == ":").then(|| before[0].trim_matches('"'));
        before = [before[1], token];
        match value.and_then(|value| rewrite(name, &value)) {
            Some(new) => {
                out.push_str(&self::raw(&new));
                changed = true;
            }
            None => out.push_str(token),
        }
    }
    changed.then(|| out.into())
}

/// What names an item of a list: a string's own text, or an object's `id`.
pub fn identity(raw: &str) -> Option<Cow<'_, str>> {
    let mut tokens = tokens(raw);
    let first = tokens.next()?;
    if first != "{" {
        return unquote(first);
    }
    let mut depth = 1;
    while let Some(token) = tokens.next() {
        match token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            "\"id\"" if depth == 1 && tokens.next() == Some(":") => return unquote(tokens.next()?),
            _ => {}
        }
    }
    None
}

pub fn items(raw: &str) -> Option<Vec<Raw>> {
    let items: Vec<&RawValue> = serde_json::from_str(raw).ok()?;
    Some(items.into_iter().map(|item| item.get().into()).collect())
}

pub fn array<'a>(items: impl IntoIterator<Item = &'a Raw>) -> Raw {
    format!("[{}]", items.into_iter().map(|item| &**item).collect::<Vec<_>>().join(",")).into()
}

/// An object whose values stay text until someone asks for them.
#[derive(Clone, Debug, Default)]
pub struct Object(pub IndexMap<String, Raw>);

impl Object {
    pub fn parse(raw: &str) -> Option<Self> {
        let fields: IndexMap<String, &RawValue> = serde_json::from_str(raw).ok()?;
        Some(Self(fields.into_iter().map(|(key, value)| (key, value.get().into())).collect()))
    }

    pub fn raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| &**value)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        parse(self.raw(key)?)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Sets a key. A new one goes before the first of `later_keys` that is present, or else last.
    pub fn set<'a>(&mut self, key: &str, value: Raw, later_keys: impl IntoIterator<Item = &'a str>) {
        let index = (self.0.get_index_of(key))
            .or_else(|| later_keys.into_iter().find_map(|later| self.0.get_index_of(later)))
            .unwrap_or(self.0.len());
        self.0.shift_insert(index, key.to_owned(), value);
    }

    pub fn remove(&mut self, key: &str) -> Option<Raw> {
        self.0.shift_remove(key)
    }

    pub fn to_raw(&self) -> Raw {
        let fields: Vec<String> = self.0.iter().map(|(key, value)| format!("{}:{value}", raw(key))).collect();
        format!("{{{}}}", fields.join(",")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pretty_text_matches_serde() {
        let raw = r#"{"a":[1,{"b":"x\"],"},[]],"c":{ },"d":null}"#;
        let mut out = String::new();
        write_pretty(&mut out, raw, 0);
        assert_eq!(out, serde_json::to_string_pretty(&parse::<Value>(raw)).unwrap());
    }

    #[test]
    fn only_lone_surrogates_are_repaired() {
        assert_eq!(
            parse::<String>(r#""\ud83c\udf0a \\ud83d \ud83d é \udf0a""#).unwrap(),
            "🌊 \\ud83d \u{fffd} é \u{fffd}"
        );
    }

    #[test]
    fn identity_is_the_outermost_id() {
        assert_eq!(identity(r#"{"key":"id","steps":[{"id":"inner"}],"id":"outer"}"#).as_deref(), Some("outer"));
        assert_eq!(identity(r#"{"id":7}"#), None);
        assert_eq!(identity(r#""caf\u00e9""#).as_deref(), Some("café"));
    }

    #[test]
    fn rewriting_spares_keys_and_numbers() {
        let rewritten = rewrite_strings(r#"{"a": "a", "n": 1.10}"#, &|_, text| Some(text.to_uppercase()));
        assert_eq!(rewritten.as_deref(), Some(r#"{"a":"A","n":1.10}"#));
    }
}
