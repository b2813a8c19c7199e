//! HTML and JSX tags inside Markdown, where they come in fragments that a document parser would rearrange.

/// A `<` with no end within this many bytes is text. The limit keeps a page full of them from being quadratic.
const MAX_TAG_BYTES: usize = 8 << 10;

pub(crate) struct Tag<'a> {
    /// Empty for a JSX fragment.
    pub(crate) name: &'a str,
    pub(crate) closes: bool,
    pub(crate) is_empty: bool,
    /// Those whose value is a quoted string.
    pub(crate) attributes: Vec<Attribute<'a>>,
    pub(crate) length: usize,
}

pub(crate) struct Attribute<'a> {
    pub(crate) name: &'a str,
    pub(crate) value: &'a str,
    /// Where the value starts, from the start of the tag.
    pub(crate) start: usize,
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let text = &text[..text.floor_char_boundary(MAX_TAG_BYTES)];
        let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
        let closes = text.strip_prefix('<')?.starts_with('/');
        let start = 1 + usize::from(closes);
        let mut at = start + text[start..].find(|c| !is_name(c))?;
        let name = &text[start..at];
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic()) || text[start..].starts_with('>');
        if !starts_well || !text[at..].starts_with([' ', '\t', '\n', '/', '>']) {
            return None;
        }
        let mut attributes = Vec::new();
        loop {
            match *text.as_bytes().get(at)? {
                b'>' => {
                    return Some(Self {
                        name,
                        closes,
                        is_empty: text[..at].ends_with('/'),
                        attributes,
                        length: at + 1,
                    });
                }
                b'<' => return None,
                b'{' => at += braced(&text[at..])?,
                quote @ (b'"' | b'\'') => {
                    let value = &text[at + 1..at + 1 + text[at + 1..].find(char::from(quote))?];
                    let before = text[..at].trim_end().strip_suffix('=')?.trim_end();
                    attributes.push(Attribute {
                        name: &before[before.trim_end_matches(is_name).len()..],
                        value,
                        start: at + 1,
                    });
                    at += value.len() + 2;
                }
                _ => at += 1,
            }
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }

    fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.eq_ignore_ascii_case(self.name))
    }
}

/// The length of the `{…}` that `text` starts with.
pub(crate) fn braced(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let closing = text.bytes().take(MAX_TAG_BYTES).position(|byte| {
        depth = (depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        depth == 0
    });
    closing.map(|at| at + 1)
}

/// Adds what a reader would see of `html` to `text`, and reports each tag with its offset.
pub(crate) fn push_text(text: &mut String, html: &str, mut on_tag: impl FnMut(&Tag<'_>, usize)) {
    const INLINE: &[&str] = &["span", "a", "code", "em", "strong", "b", "i", "kbd", "sub", "sup", "wbr"];
    let mut rest = html;
    while let Some(at) = rest.find('<') {
        push_unescaped(text, &rest[..at]);
        rest = &rest[at..];
        let past = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let skipped = match Tag::parse(rest) {
            Some(tag) if !tag.closes && !tag.is_empty && tag.is_any(&["script", "style"]) => {
                past(&format!("</{}>", tag.name))
            }
            Some(tag) => {
                on_tag(&tag, html.len() - rest.len());
                if !tag.is_any(INLINE) && !text.ends_with(' ') {
                    text.push(' ');
                }
                tag.length
            }
            None if rest.starts_with("<!--") => past("-->"),
            None => {
                text.push('<');
                1
            }
        };
        rest = &rest[skipped..];
    }
    push_unescaped(text, rest);
}

pub(crate) fn unescape(html: &str) -> String {
    let mut text = String::new();
    push_unescaped(&mut text, html);
    text
}

/// Reads numeric references and the names that generators write. Any other stays as it is.
fn push_unescaped(text: &mut String, html: &str) {
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some(' '),
        _ => {
            let number = name.strip_prefix('#')?;
            let code =
                number.strip_prefix(['x', 'X']).map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(code.ok()?)
        }
    };
    let mut parts = html.split('&');
    text.extend(parts.next());
    for part in parts {
        let (first, rest) =
            part.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest))).unwrap_or(('&', part));
        text.push(first);
        text.push_str(rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_reader_sees_is_text() {
        let mut text = String::new();
        push_text(
            &mut text,
            "<td x={a > b}>re<b>try</b>&#x7B;&nbsp;1 < 2<!-- <p> --><style>p{}</style></td>R&D",
            |_, _| {},
        );
        assert_eq!(text, " retry{ 1 < 2 R&D");
    }
}
