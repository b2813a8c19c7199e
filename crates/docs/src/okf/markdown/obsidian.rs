//! Obsidian's additions to Markdown: wikilinks, embeds, tags and block ids.

use std::ops::Range;

use super::{Scan, tags};
use crate::okf::paths;

const MAX_WIKILINK_BYTES: usize = 1000;
const ATTACHMENTS: &str = "aac avi avif base bmp canvas flac gif ico jpeg jpg m4a mkv mov mp3 mp4 oga ogg ogv pdf png \
    svg tif tiff wav webm webp";

pub(crate) struct Wikilink {
    /// With the `!` of an embed.
    pub(crate) span: Range<usize>,
    /// The note and its fragment, as typed.
    pub(crate) target: String,
    label: Option<String>,
}

impl Wikilink {
    /// The wikilink whose `[[` is at `start`.
    fn parse(source: &str, start: usize) -> Option<Self> {
        let rest = &source[start + 2..source.floor_char_boundary(start + MAX_WIKILINK_BYTES)];
        let inner = &rest[..rest.find("]]")?];
        let (target, label) = match inner.split_once('|') {
            // Inside a table, the pipe is escaped.
            Some((target, label)) => (target.trim_end_matches('\\').trim(), label.trim()),
            None => (inner.trim(), ""),
        };
        if target.is_empty() || inner.contains('\n') || inner.contains("[[") || target.contains(['[', ']']) {
            return None;
        }
        let span = start - usize::from(source[..start].ends_with('!'))..start + inner.len() + 4;
        Some(Self { span, target: target.to_owned(), label: (!label.is_empty()).then(|| label.to_owned()) })
    }

    pub(crate) fn label(&self) -> &str {
        let (note, fragment) = split_target(&self.target);
        let name = || note.rsplit(['/', '\\']).next().unwrap_or(note);
        self.label.as_deref().or(fragment.map(|fragment| fragment.trim_start_matches('^'))).unwrap_or_else(name)
    }
}

/// The note, which is empty for this one, and the heading or `^block`.
pub(crate) fn split_target(target: &str) -> (&str, Option<&str>) {
    match target.split_once('#') {
        Some((note, fragment)) => (note.trim(), Some(fragment.trim()).filter(|fragment| !fragment.is_empty())),
        None => (target, None),
    }
}

pub(crate) fn is_attachment(target: &str) -> bool {
    let extension = paths::extension(split_target(target).0);
    ATTACHMENTS.split(' ').any(|known| known == extension)
}

#[derive(Default)]
pub(crate) struct Syntax {
    pub(crate) wikilinks: Vec<Wikilink>,
    pub(crate) tags: Vec<String>,
    /// Each `^id` that ends a line, with its caret.
    pub(crate) block_ids: Vec<Range<usize>>,
}

impl Syntax {
    /// With `is_mdx`, braces hold code.
    pub(crate) fn of(source: &str, scan: &Scan, is_mdx: bool) -> Self {
        let mut syntax = Self::default();
        let mut resume = 0;
        for (at, byte) in source.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'[' | b'#' | b'^' | b'{')) {
            let before = source[..at].chars().next_back();
            let rest = &source[at + 1..];
            if at < resume || before == Some('\\') || scan.is_literal(at) {
                continue;
            }
            let follows_gap = before.is_none_or(char::is_whitespace);
            match byte {
                b'{' if is_mdx => {
                    resume = at + tags::braced(&source[at..]).unwrap_or_else(|| rest.find('\n').unwrap_or(rest.len()))
                }
                // In `{#setup}`, a heading names its anchor.
                b'{' if names_anchor(rest) => resume = at + rest.find('}').unwrap_or_default(),
                b'[' if rest.starts_with('[') => {
                    if let Some(link) = Wikilink::parse(source, at) {
                        resume = link.span.end;
                        syntax.wikilinks.push(link);
                    }
                }
                b'#' if follows_gap || before.is_some_and(|c| "(>.,;:!?[{\"'".contains(c)) => {
                    let tag = &rest[..rest.find(|c| !is_tag_character(c)).unwrap_or(rest.len())];
                    if !tag.chars().all(char::is_numeric) {
                        syntax.tags.push(tag.to_owned());
                    }
                }
                b'^' if follows_gap => {
                    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
                    if after.len() < rest.len()
                        && after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n')
                    {
                        syntax.block_ids.push(at..source.len() - after.len());
                    }
                }
                _ => {}
            }
        }
        syntax
    }

    /// The block ids without their carets.
    pub(crate) fn block_names(&self, source: &str) -> Vec<String> {
        self.block_ids.iter().map(|span| source[span.start + 1..span.end].to_owned()).collect()
    }
}

fn names_anchor(after_brace: &str) -> bool {
    let id = after_brace.trim_start_matches([':', ' ']).strip_prefix('#');
    id.is_some_and(|id| id.trim_start_matches(is_tag_character).trim_start_matches(' ').starts_with('}'))
}

fn is_tag_character(c: char) -> bool {
    let is_symbol = matches!(c, '\u{200d}' | '\u{2190}'..='\u{2bff}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}');
    c.is_alphanumeric()
        || matches!(c, '_' | '/' | '-')
        || is_symbol
        || unicode_normalization::char::is_combining_mark(c)
}

/// Plain text with each wikilink replaced by its label, and without a block id at its end.
pub(crate) fn as_text(text: &str) -> String {
    let syntax = Syntax::of(text, &Scan::default(), false);
    let mut plain = String::new();
    let mut position = 0;
    for link in &syntax.wikilinks {
        let is_media = is_attachment(&link.target);
        plain.extend([&text[position..link.span.start], if is_media { "" } else { link.label() }]);
        position = link.span.end;
    }
    let end = syntax.block_ids.last().filter(|id| id.end == text.len()).map_or(text.len(), |id| id.start);
    plain + &text[position..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str, is_mdx: bool) -> String {
        let syntax = Syntax::of(source, &Scan::of(source), is_mdx);
        let links = syntax.wikilinks.iter().map(|link| format!("{}={}", link.target, link.label()));
        let ids = syntax.block_ids.iter().map(|id| source[id.clone()].to_owned());
        links.chain(syntax.tags.iter().map(|tag| format!("#{tag}"))).chain(ids).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn syntax_is_found_in_prose_only() {
        for (source, expected) in [
            ("[[a/B]] ![[C#D]] [[E#^f]] [[G \\| h ]] [[#I]]", "a/B=B C#D=D E#^f=f G=h #I=I"),
            ("#a/b (#日本) C# #12 #1a x#y [#no](u) ^id-1", "#a/b #日本 #1a ^id-1"),
            ("`[[a]]` \\[[b]] $[[1]]$ [[1]](u) [[]] [[a\nb]] <i title=' #c'> 2 ^3 x", ""),
            ("## Setup {#setup}", ""),
        ] {
            assert_eq!(found(source, false), expected);
        }
        assert_eq!(found("{grid[[0]]} [[a]]", true), "a=a");
    }
}
