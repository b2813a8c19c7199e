//! Escapes only what would otherwise be read as Markdown, so that `max_rate`, `*.txt` and `a[0]` stay searchable.

use std::ops::Range;

pub(super) struct Escaper<'a> {
    text: &'a str,
    place: Place,
    /// Of `*`, `_`, `~` and `$`, those that could find a partner in this text.
    pairing: Vec<u8>,
}

impl<'a> Escaper<'a> {
    pub(super) fn new(text: &'a str, place: Place, has_marks: bool, has_stars: bool, has_tildes: bool) -> Self {
        let pairs = |sign: char| {
            let Some(first) = text.find(sign) else { return false };
            let rest = text[first..].trim_start_matches(sign);
            let closes = |(at, _): (usize, &str)| {
                let is_in_word =
                    || sign == '_' && rest[at..].trim_start_matches('_').starts_with(char::is_alphanumeric);
                !rest[..at].ends_with([sign, ' ']) && !is_in_word()
            };
            (sign == '*' && has_stars)
                || (sign == '~' && has_tildes)
                || (sign == '$' && text[first + 1..].starts_with('$'))
                || (has_marks && text[first + 1..].contains(sign))
                || rest.match_indices(sign).any(closes)
        };
        Self { text, place, pairing: b"*_~$".iter().copied().filter(|sign| pairs(char::from(*sign))).collect() }
    }

    pub(super) fn write(&self, span: Range<usize>, is_label: bool, out: &mut String) {
        let run = &self.text[span.clone()];
        let mut written = 0;
        for (at, byte) in run.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_punctuation()) {
            out.push_str(&run[written..at]);
            written = at;
            let before = &run[..at];
            let after = &run[at + 1..];
            let is_special = match byte {
                b'`' => true,
                b'\\' => after.chars().next().is_none_or(|next| next.is_ascii_punctuation() || next == '\n'),
                b'*' | b'~' | b'$' => {
                    self.pairing.contains(&byte) && !(before.ends_with(' ') && after.starts_with(' '))
                }
                b'_' => self.pairing.contains(&byte) && !is_inside_word(before, after),
                b'[' => is_label || after.starts_with(['[', '^']),
                b']' => is_label,
                b'(' => out.ends_with(']') && !is_label,
                b'<' => !after.starts_with([' ', '<', '>']) && !after.starts_with("= "),
                b'&' => after.starts_with('#') || is_entity_name(&self.text[span.start + at + 1..]),
                b'#' => {
                    self.place == Place::Heading
                        && span.end == self.text.len()
                        && after.is_empty()
                        && !before.ends_with(char::is_alphanumeric)
                }
                _ => false,
            };
            if is_special || (self.place == Place::Paragraph && self.starts_block(span.start + at)) {
                out.push('\\');
            }
        }
        out.push_str(&run[written..]);
    }

    /// Whether the sign at `at` would make its line a heading, a quote, a list item, a rule or a definition.
    fn starts_block(&self, at: usize) -> bool {
        let before = &self.text[..at];
        let sign = self.text.as_bytes()[at];
        let after = &self.text[at + 1..];
        let is_line_start = |before: &str| before.is_empty() || before.ends_with('\n');
        let is_apart = |after: &str| after.is_empty() || after.starts_with([' ', '\n']);
        if matches!(sign, b'.' | b')') {
            let number = before.trim_end_matches(|c: char| c.is_ascii_digit());
            return number.len() < before.len() && is_line_start(number) && is_apart(after);
        }
        if !is_line_start(before) {
            return false;
        }
        let line = after.split('\n').next().unwrap_or_default();
        let is_rule = || line.chars().all(|c| "-=*_|: ".contains(c));
        match sign {
            b'>' => true,
            b'#' => is_apart(after.trim_start_matches('#')),
            b'+' => is_apart(after),
            b'-' | b'*' => is_apart(after) || is_rule(),
            b'=' | b'_' | b'|' | b':' => is_rule(),
            b'~' => after.starts_with("~~"),
            b'[' => (at == 0 && after.contains("]:")) || matches!(line.get(..2), Some(" ]" | "x]" | "X]")),
            _ => false,
        }
    }
}

/// Whether an underscore, or a few, stand between two letters.
fn is_inside_word(before: &str, after: &str) -> bool {
    let is_letter = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    is_letter(before.chars().rev().take(4).find(|c| *c != '_')) && is_letter(after.chars().take(4).find(|c| *c != '_'))
}

fn is_entity_name(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    rest.len() < text.len() && rest.starts_with(';')
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Paragraph,
    Heading,
    Cell,
}
