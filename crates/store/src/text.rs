//! Turns a file's bytes into text with LF line endings, however an editor saved it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::layout::Fault;

pub struct Text {
    pub text: String,
    /// The file's lines ended in CRLF, which a write keeps.
    pub crlf: bool,
    /// Set when the bytes were not valid Unicode and `text` is a guess: fit to show, never to write back.
    pub guessed: Option<Fault>,
}

pub fn decode(bytes: Vec<u8>) -> Text {
    let encoding = match (Encoding::for_bom(&bytes), bytes.as_slice()) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=127, 0, ..]) => UTF_16LE,
        (None, [0, 1..=127, ..]) => UTF_16BE,
        _ => UTF_8,
    };
    let (mut text, bad_line) = if encoding == UTF_8 { from_utf8(bytes) } else { from_utf16(encoding, &bytes) };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());

    let crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Text { text, crlf, guessed: bad_line.map(|line| Fault::Encoding { line }) }
}

fn from_utf8(bytes: Vec<u8>) -> (String, Option<usize>) {
    let error = match String::from_utf8(bytes) {
        Ok(text) => return (text, None),
        Err(error) => error,
    };
    let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
    let mut text = String::new();
    for chunk in error.as_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    (text, Some(line))
}

fn from_utf16(encoding: &'static Encoding, bytes: &[u8]) -> (String, Option<usize>) {
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    let line = damaged.then(|| line_at(text.as_bytes(), text.find('\u{fffd}').unwrap_or(0)));
    (text.into_owned(), line)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike() {
        let clean = "{\n\"é\": 1}\n";
        let windows = clean.replace('\n', "\r\n");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{windows}");
        for bytes in [marked.clone().into_bytes(), little(&marked), big(&marked), little(&windows), big(&windows)] {
            let decoded = decode(bytes);
            assert_eq!((decoded.text.as_str(), decoded.crlf, decoded.guessed), (clean, true, None));
        }
    }

    #[test]
    fn other_encodings_are_a_marked_guess() {
        let decoded = decode(b"a\ncaf\xe9".to_vec());
        assert_eq!((decoded.text.as_str(), decoded.guessed), ("a\ncafé", Some(Fault::Encoding { line: 2 })));
    }
}
