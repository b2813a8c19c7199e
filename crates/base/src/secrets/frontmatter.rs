//! Keeps a record's YAML valid. The placeholder's brackets are syntax there, so a plain scalar may need quotes.

use super::Scan;
use super::text::{is_word_char, offset, run};
use crate::frontmatter;

/// Writes the frontmatter without its secrets, if the text has one, and returns where the rest starts.
pub(super) fn write(scan: &Scan<'_>, out: &mut String) -> usize {
    let text = scan.text;
    let Ok(Some((yaml, _))) = frontmatter::split(text.trim_start_matches('\u{feff}')) else { return 0 };
    let mut copied = 0;
    // Only scalars change, so a match that ran over a key, a quote or a comma leaves those as they are.
    let mut put = |scalar: &str, style: Style| {
        let start = offset(text, scalar);
        let end = offset(text, scalar) + scalar.len();
        if !scan.hidden[start..end].contains(&true) {
            return;
        }
        let new = scan.replaced(start..end);
        *out += &text[copied..start];
        match style == Style::InBrackets || style == Style::Plain && new.starts_with('[') {
            true => *out += &format!("\"{}\"", new.replace('\\', "\\\\").replace('"', "\\\"")),
            false => *out += &new,
        }
        copied = end;
    };
    // The indent of the key whose value goes on in deeper lines.
    let mut open = None;
    for line in yaml.lines() {
        let indent = run(line, |c| c == ' ').len();
        if line.trim().is_empty() || open.is_some_and(|open| indent > open) {
            put(line.trim(), Style::Verbatim);
            continue;
        }
        let item = line.trim().strip_prefix("- ").unwrap_or(line.trim()).trim_start();
        let key = run(item, is_word_char);
        let is_key = !key.is_empty() && !scan.is_hidden(offset(text, key));
        let value =
            item[key.len()..].strip_prefix(':').filter(|rest| is_key && (rest.is_empty() || rest.starts_with(' ')));
        let column = if value.is_some() { offset(line, item) } else { indent };
        let value = value.unwrap_or(item).trim_start();
        open = (!value.is_empty() && !value.starts_with('#')).then_some(column);
        scalars(value, &mut put);
    }
    let end = offset(text, yaml) + yaml.len();
    *out += &text[copied..end];
    end
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    InBrackets,
    /// Within quotes, a comment or a block, where brackets are text.
    Verbatim,
}

/// Each scalar and comment in the value of one line.
fn scalars<'a>(mut rest: &'a str, put: &mut impl FnMut(&'a str, Style)) {
    let in_brackets = rest.starts_with(['[', '{']);
    let is_syntax = |c: char| in_brackets && "[]{},".contains(c);
    loop {
        rest = rest.trim_start_matches(|c| c == ' ' || is_syntax(c) || in_brackets && c == ':');
        let length = match rest.chars().next() {
            None => return,
            Some('#') => return put(&rest[1..], Style::Verbatim),
            Some(quote @ ('"' | '\'')) => {
                let mut escaped = false;
                let inner = rest[1..].find(|c| {
                    let closes = c == quote && !escaped;
                    escaped = c == '\\' && quote == '"' && !escaped;
                    closes
                });
                put(&rest[1..inner.map_or(rest.len(), |inner| inner + 1)], Style::Verbatim);
                inner.map_or(rest.len(), |inner| inner + 2)
            }
            Some(_) => {
                let ends = |(at, c): &(usize, char)| {
                    is_syntax(*c) || rest[*at..].starts_with(" #") || in_brackets && rest[*at..].starts_with(": ")
                };
                let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
                put(rest[..end].trim_end(), if in_brackets { Style::InBrackets } else { Style::Plain });
                end
            }
        };
        rest = &rest[length..];
    }
}
