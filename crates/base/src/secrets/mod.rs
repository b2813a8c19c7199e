//! Takes credentials out of text before it is stored.
//!
//! One walk over the words asks each module whether a secret starts or follows there. Nothing is compiled or built
//! first, since every hook is a new process.
//!
//! The walk takes linear time because a module looks only a fixed distance around its word. It may read further only
//! over bytes that it then hides, and the walk skips those.

mod commands;
mod frontmatter;
mod names;
mod pairs;
mod shapes;
mod speech;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod urls;
mod values;
mod vendors;

use std::ops::Range;

pub const PLACEHOLDER: &str = "[REDACTED]";

/// A replacement shortens the text, which can bring another value within reach of its name. A second pass is nearly
/// always the last.
const MAX_PASSES: usize = 16;

/// As [`redact`], for a caller that need not know whether there was a credential.
pub fn redacted(text: &str) -> String {
    redact(text).unwrap_or_else(|| text.to_owned())
}

/// Returns `text` with each credential replaced by [`PLACEHOLDER`], or `None` if it holds none.
pub fn redact(text: &str) -> Option<String> {
    std::iter::successors(pass(text), |text| pass(text)).take(MAX_PASSES).last()
}

/// As [`redact`], for the value of a field. Some secrets are told only by the name beside them.
pub fn redact_field(name: Option<&str>, value: &str) -> Option<String> {
    let beside_name = name.filter(|_| !value.contains(char::is_whitespace)).and_then(|name| {
        let start = format!("{name}: ");
        redact(&format!("{start}{value}"))?.strip_prefix(&start).map(str::to_owned)
    });
    beside_name.or_else(|| redact(value))
}

fn pass(text: &str) -> Option<String> {
    let mut scan = Scan { text, hidden: Vec::new() };
    scan.walk();
    if scan.hidden.is_empty() {
        return None;
    }
    let mut out = String::with_capacity(text.len());
    let body = frontmatter::write(&scan, &mut out);
    out += &scan.replaced(body..text.len());
    (out != text).then_some(out)
}

/// A text, and what was found in it so far.
struct Scan<'a> {
    text: &'a str,
    /// For each byte, whether it belongs to a secret. Empty until one is found.
    hidden: Vec<bool>,
}

impl Scan<'_> {
    fn walk(&mut self) {
        let text = self.text;
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = match first {
                _ if self.is_hidden(at) => first.len_utf8(),
                // In a quoted string, the letter of `\n` is no part of the next word.
                '\\' if rest.starts_with("\\n") => 2,
                _ if text::is_word_char(first) => {
                    let word = text::word(rest);
                    self.at_word(at..at + word.len());
                    word.len()
                }
                _ => {
                    self.at_sign(at, first);
                    first.len_utf8()
                }
            };
            at += length;
        }
    }

    fn at_word(&mut self, word: Range<usize>) {
        vendors::find(self, word.clone());
        commands::find(self, word.clone());
        if let Some(name) = names::at(self.text, word) {
            self.at_name(&name);
        }
    }

    fn at_sign(&mut self, at: usize, sign: char) {
        match sign {
            ':' => urls::find(self, at),
            '@' => urls::find_before_socket(self, at),
            '\n' => tables::find(self, at + 1),
            _ if sign.is_ascii() => {}
            _ => names::chinese_at(self.text, at).iter().for_each(|name| self.at_name(name)),
        }
    }

    fn at_name(&mut self, name: &names::Name) {
        pairs::find(self, name);
        speech::find(self, name);
    }

    fn hide(&mut self, secret: Range<usize>) {
        // Half of an escape would break the quoted string around it.
        let outside_escape =
            |at: usize| at - self.text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2;
        let secret = outside_escape(secret.start)..outside_escape(secret.end);
        self.hidden.resize(self.text.len(), false);
        self.hidden[secret].fill(true);
    }

    fn is_hidden(&self, at: usize) -> bool {
        self.hidden.get(at) == Some(&true)
    }

    /// A part of the text, with the placeholder for each hidden stretch.
    fn replaced(&self, part: Range<usize>) -> String {
        let mut out = String::new();
        let mut at = part.start;
        for stretch in self.hidden[part].chunk_by(bool::eq) {
            out += if stretch[0] { PLACEHOLDER } else { &self.text[at..at + stretch.len()] };
            at += stretch.len();
        }
        out
    }
}
