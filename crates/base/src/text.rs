//! Turns a file's bytes into text with LF line endings. They are UTF-8, unless a byte-order mark says UTF-16.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::files::Fault;

pub struct Text<'a> {
    pub text: Cow<'a, str>,
    /// The file's lines ended in CRLF, which a write keeps.
    pub crlf: bool,
}

pub fn decode(bytes: &[u8]) -> Result<Text<'_>, Fault> {
    decode_as(bytes, UTF_8)
}

/// For a web page, which can declare another encoding. A byte-order mark still comes first.
pub fn decode_as<'a>(bytes: &'a [u8], declared: &'static Encoding) -> Result<Text<'a>, Fault> {
    let (text, used, is_malformed) = declared.decode(bytes);
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(Fault::Encoding { line: line_at(text.as_bytes(), offset), encoding: used.name() });
    }
    let crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    Ok(Text { text: with_line_feeds(text), crlf })
}

/// For text that is only searched or compared, and never written back. What does not decode becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> String {
    with_line_feeds(UTF_8.decode(bytes).0).into_owned()
}

fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.starts_with('\u{feff}') && memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text;
    }
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into()
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}

/// `1 record`, `2 records`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike() {
        let clean = "{\n\"é\": 1}\n";
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &little, &big] {
            let decoded = decode(bytes).unwrap();
            assert_eq!((&*decoded.text, decoded.crlf), (clean, true));
        }
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert_eq!(decode(b"a\ncaf\xe9").err(), Some(Fault::Encoding { line: 2, encoding: "UTF-8" }));
    }
}
