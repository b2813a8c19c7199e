//! One pass over a Markdown body for its headings, links and plain text, each with its place in the source.

pub(crate) mod obsidian;
pub(crate) mod tags;

use std::collections::HashMap;
use std::ops::Range;

use forge_base::budget;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use unicode_normalization::char::is_combining_mark;

use crate::okf::paths;

pub(crate) use forge_html::fenced;

const MAX_HEADING_BYTES: usize = 300;
pub(crate) const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);

pub(crate) struct Heading {
    pub(crate) level: usize,
    pub(crate) text: String,
    /// Unique in the page: GitHub's slug, or the id that the author gave.
    pub(crate) anchor: String,
    pub(crate) start: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Heading,
    Prose,
    Code,
}

pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    /// Where it starts in the source.
    pub(crate) start: usize,
    pub(crate) text: String,
}

/// An address as it is written in a link, a link definition or an `href`.
pub(crate) struct Destination {
    pub(crate) target: String,
    pub(crate) span: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) headings: Vec<Heading>,
    /// One of kind `Heading` for each of `headings`, in the same order.
    pub(crate) blocks: Vec<Block>,
    /// The targets of inline and reference links.
    pub(crate) links: Vec<String>,
    pub(crate) destinations: Vec<Destination>,
    /// The ids of HTML elements, and where they are.
    pub(crate) ids: Vec<(String, usize)>,
    /// Code, HTML, maths and links, in order: text there is never Obsidian syntax.
    literals: Vec<Range<usize>>,
}

impl Scan {
    pub(crate) fn of(source: &str) -> Self {
        let mut events = Parser::new_ext(source, EXTENSIONS).into_offset_iter();
        let mut scanner = Scanner { source, ..Scanner::default() };
        for (event, span) in events.by_ref() {
            scanner.take(event, span);
        }
        scanner.end_block(BlockKind::Prose);
        for (_, definition) in events.reference_definitions().iter() {
            scanner.add_destination(&definition.dest, definition.span.clone(), "]:");
            scanner.scan.literals.push(definition.span.clone());
        }
        let mut scan = scanner.scan;
        scan.destinations.sort_by_key(|destination| destination.span.start);
        scan.literals.sort_by_key(|span| span.start);
        scan.literals.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        scan
    }

    fn is_literal(&self, at: usize) -> bool {
        self.literals.get(self.literals.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
    }

    /// The heading that `name` means: by its anchor, its text or the slug of its text.
    pub(crate) fn heading(&self, name: &str) -> Option<usize> {
        let headings = || self.headings.iter();
        let slug = slug(name);
        (headings().position(|heading| heading.anchor == name))
            .or_else(|| headings().position(|heading| heading.text == name))
            .or_else(|| headings().position(|heading| heading.anchor == slug))
    }
}

#[derive(Default)]
struct Scanner<'a> {
    source: &'a str,
    scan: Scan,
    text: String,
    block_start: usize,
    /// Where the last event ended, which for a link that closes is the end of its label.
    position: usize,
    /// For each open link, its target if that is written in place.
    open_links: Vec<Option<String>>,
    anchors: HashMap<String, usize>,
}

impl Scanner<'_> {
    fn take(&mut self, event: Event<'_>, span: Range<usize>) {
        let opens = matches!(event, Event::Start(_));
        match event {
            Event::Text(text) => self.text.push_str(&text),
            Event::Code(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                self.text.push_str(&text);
                self.scan.literals.push(span.clone());
            }
            Event::InlineHtml(_) => self.add_html(span.clone()),
            Event::Start(Tag::HtmlBlock) => {
                self.start_block(span.start);
                self.add_html(span.clone());
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => self.text.push(' '),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                self.open_links.push((link_type == LinkType::Inline).then(|| dest_url.to_string()));
                if link_type != LinkType::Email {
                    self.scan.links.push(dest_url.into_string());
                }
                self.scan.literals.push(span.clone());
            }
            Event::End(TagEnd::Link) => {
                if let Some(target) = self.open_links.pop().flatten() {
                    self.add_destination(&target, self.position.clamp(span.start, span.end)..span.end, "](");
                }
            }
            Event::Start(Tag::Image { .. }) => self.scan.literals.push(span.clone()),
            Event::Start(Tag::CodeBlock(_)) => {
                self.start_block(span.start);
                self.scan.literals.push(span.clone());
            }
            Event::Start(Tag::Heading { .. } | Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow) => {
                self.start_block(span.start);
            }
            Event::End(TagEnd::CodeBlock) => self.end_block(BlockKind::Code),
            Event::End(TagEnd::Heading(level)) => self.end_heading(level as usize),
            _ => {}
        }
        self.position = if opens { span.start } else { span.end };
    }

    fn start_block(&mut self, start: usize) {
        self.end_block(BlockKind::Prose);
        self.block_start = start;
    }

    fn end_block(&mut self, kind: BlockKind) {
        let text = std::mem::take(&mut self.text);
        if kind == BlockKind::Heading || !text.trim().is_empty() {
            self.scan.blocks.push(Block { kind, start: self.block_start, text });
        }
    }

    fn end_heading(&mut self, level: usize) {
        let written = obsidian::as_text(self.text.trim());
        let (text, id) = split_heading_id(&written);
        let text = budget::line(text, MAX_HEADING_BYTES);
        let base = id.map_or_else(|| slug(&text), str::to_owned);
        let mut anchor = base.clone();
        while self.anchors.contains_key(&anchor) {
            let repeats = self.anchors.entry(base.clone()).or_default();
            *repeats += 1;
            anchor = format!("{base}-{repeats}");
        }
        self.anchors.insert(anchor.clone(), 0);
        self.scan.headings.push(Heading { level, text, anchor, start: self.block_start });
        self.end_block(BlockKind::Heading);
    }

    fn add_html(&mut self, span: Range<usize>) {
        let html = &self.source[span.clone()];
        tags::push_text(&mut self.text, html, |tag, at| {
            for attribute in &tag.attributes {
                let start = span.start + at + attribute.start;
                match attribute.name {
                    "href" => self.scan.destinations.push(Destination {
                        target: tags::unescape(attribute.value),
                        span: start..start + attribute.value.len(),
                    }),
                    "id" | "name" if attribute.name == "id" || tag.name == "a" => {
                        self.scan.ids.push((tags::unescape(attribute.value), start))
                    }
                    _ => {}
                }
            }
        });
        self.scan.literals.push(span);
    }

    /// Records the address that follows `opening` within `span`.
    fn add_destination(&mut self, target: &str, span: Range<usize>, opening: &str) {
        let Some((_, rest)) = self.source[span.clone()].split_once(opening) else { return };
        let rest = rest.trim_start();
        let length = match rest.strip_prefix('<') {
            Some(inner) => inner.find('>').map_or(rest.len(), |end| end + 2),
            None => rest.find([' ', '\t', '\n']).unwrap_or(rest.len().saturating_sub(usize::from(opening == "]("))),
        };
        let start = span.end - rest.len();
        self.scan.destinations.push(Destination { target: target.to_owned(), span: start..start + length });
    }
}

/// The text and the anchor of `Set up {#setup}`, which MkDocs also writes `{ #setup }` and `{: #setup }`.
pub(crate) fn split_heading_id(heading: &str) -> (&str, Option<&str>) {
    let parts = heading.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    match parts.and_then(|(text, id)| Some((text, id.trim_start_matches([':', ' ']).strip_prefix('#')?.trim()))) {
        Some((text, id)) if !id.contains(' ') => (text.trim_end(), Some(id)),
        _ => (heading, None),
    }
}

/// The anchor that GitHub gives a heading.
pub(crate) fn slug(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_') || is_combining_mark(*c);
    paths::composed(heading.trim()).to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

/// Text for a generated heading or label, with nothing in it read as Markdown.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_punctuation() && c != '-' {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_follow_github_and_explicit_ids() {
        let scan =
            Scan::of("# A `b_c` (d)\n## Tiles\n## Tiles\n## Tiles-1\nSet up {#own}\n---\n## GET /u/{id}\n## 安装");
        let anchors: Vec<&str> = scan.headings.iter().map(|heading| heading.anchor.as_str()).collect();
        assert_eq!(anchors, ["a-b_c-d", "tiles", "tiles-1", "tiles-1-1", "own", "get-uid", "安装"]);
    }

    #[test]
    fn destinations_are_found_where_they_are_written() {
        let source =
            "[![i](i.png)](a(1).md) [`](`](<b c.md> \"t\") [r] `[x](no)` [](e)\n\n<td><a href='d.md'>\n\n[r]: r.md 't'";
        let written: Vec<&str> = Scan::of(source).destinations.into_iter().map(|found| &source[found.span]).collect();
        assert_eq!(written, ["a(1).md", "<b c.md>", "e", "d.md", "r.md"]);
    }
}
