//! A transcript's lines in bounded memory, however long they are.
//!
//! A pasted image makes a prompt's line many megabytes long, so a long line is not dropped: its long strings are cut
//! as it is read, and what remains is still JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;

const MAX_STRING_BYTES: usize = 256 << 10;
/// A line that is longer even with its strings cut ends here, and so does not parse.
const MAX_LINE_BYTES: usize = 4 << 20;
const MAX_WINDOW_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Lines {
    input: Box<dyn BufRead>,
    line: Vec<u8>,
}

impl Lines {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let input: Box<dyn BufRead> = if path.extension().is_some_and(|ending| ending == "zst") {
            let decoder =
                StreamingDecoder::new_with_max_window_size(file, MAX_WINDOW_BYTES).map_err(io::Error::other)?;
            Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder))
        } else {
            Box::new(file)
        };
        Ok(Self { input, line: Vec::new() })
    }

    pub(crate) fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        let read = self.input.by_ref().take(MAX_STRING_BYTES as u64).read_until(b'\n', &mut self.line)?;
        if read == MAX_STRING_BYTES && !self.line.ends_with(b"\n") {
            self.line = self.rest_of_long_line()?;
        }
        Ok((read > 0).then_some(&self.line))
    }

    fn rest_of_long_line(&mut self) -> io::Result<Vec<u8>> {
        let mut shortened = Shortened::default();
        shortened.push(&self.line);
        loop {
            let chunk = self.input.fill_buf()?;
            let end = memchr::memchr(b'\n', chunk);
            shortened.push(&chunk[..end.unwrap_or(chunk.len())]);
            let used = end.map_or(chunk.len(), |end| end + 1);
            self.input.consume(used);
            if end.is_some() || used == 0 {
                return Ok(shortened.json);
            }
        }
    }
}

/// JSON text with its strings cut to [`MAX_STRING_BYTES`].
#[derive(Default)]
struct Shortened {
    json: Vec<u8>,
    /// Where in `json` the open string's content starts.
    string: Option<usize>,
    after_backslash: bool,
}

impl Shortened {
    fn push(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.json.len() < MAX_LINE_BYTES {
            let special = if self.after_backslash { Some(0) } else { memchr::memchr2(b'"', b'\\', bytes) };
            let Some(at) = special else { return self.keep(bytes) };
            self.keep(&bytes[..at]);
            if bytes[at] == b'"' && !self.after_backslash {
                self.open_or_close_string();
            } else {
                self.keep(&bytes[at..=at]);
                self.after_backslash = !self.after_backslash;
            }
            bytes = &bytes[at + 1..];
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = self.string.map_or(bytes.len(), |start| start + MAX_STRING_BYTES - self.json.len());
        self.json.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn open_or_close_string(&mut self) {
        if self.string.is_some_and(|start| self.json.len() - start == MAX_STRING_BYTES) {
            self.drop_last_escape();
        }
        self.json.push(b'"');
        self.string = self.string.is_none().then_some(self.json.len());
    }

    /// The cut may have split an escape, of which `\uXXXX` is the longest.
    fn drop_last_escape(&mut self) {
        let near_end = self.json.len() - r"\uXXXX".len();
        if let Some(at) = memchr::memrchr(b'\\', &self.json[near_end..]) {
            self.json.truncate(near_end + at);
            while self.json.pop_if(|byte| *byte == b'\\').is_some() {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_string_cut_anywhere_in_an_escape_still_parses() {
        for escape in [r"\\", r#"\""#, r"\u00e9", r#"\\\""#] {
            for short_by in 0..8 {
                let long = "x".repeat(MAX_STRING_BYTES - short_by) + &escape.repeat(20);
                let mut shortened = Shortened::default();
                format!(r#"{{"long":"{long}","after":"a\"b"}}"#)
                    .as_bytes()
                    .chunks(1001)
                    .for_each(|it| shortened.push(it));
                let value: Value = serde_json::from_slice(&shortened.json).unwrap();
                assert_eq!(value["after"], "a\"b");
                assert!(shortened.json.len() < MAX_STRING_BYTES + 30);
            }
        }
    }
}
