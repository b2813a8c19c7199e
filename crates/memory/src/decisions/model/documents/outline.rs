//! Markdown as a flat list of blocks of plain text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Heading(usize),
    Paragraph,
    /// With its depth, from 1.
    Item(usize),
    /// Its cells are joined by `: `.
    Row,
    Code,
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) role: Role,
    pub(super) line: usize,
    /// With its line breaks, and code in backticks. What is struck out is gone.
    pub(super) text: String,
    /// Each link's target, with its place in `text`.
    pub(super) links: Vec<(usize, String)>,
}

impl Block {
    pub(super) fn level(&self) -> Option<usize> {
        if let Role::Heading(level) = self.role { Some(level) } else { None }
    }
}

/// Leaves out the block that `forge setup` wrote. `first_line` is the number of the text's first line in its file.
pub(super) fn read(markdown: &str, first_line: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut line, mut counted) = (first_line, 0);
    let (mut depth, mut hidden, mut is_forges) = (0, 0, false);
    for (event, range) in
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        if let Event::Html(html) | Event::InlineHtml(html) = &event {
            is_forges = html.contains("forge:begin") || is_forges && !html.contains("forge:end");
        }
        let role = match &event {
            _ if is_forges => continue,
            Event::Start(Tag::Heading { level, .. }) => Some(Role::Heading(*level as usize)),
            Event::Start(Tag::Paragraph) if blocks.last().is_none_or(|last| !last.text.is_empty()) => {
                Some(Role::Paragraph)
            }
            Event::Start(Tag::Item) => Some(Role::Item(depth)),
            Event::Start(Tag::TableHead | Tag::TableRow) => Some(Role::Row),
            Event::Start(Tag::CodeBlock(_)) => Some(Role::Code),
            _ => None,
        };
        if let Some(role) = role {
            line += markdown[counted..range.start.max(counted)].matches('\n').count();
            counted = range.start.max(counted);
            blocks.push(Block { role, line, text: String::new(), links: Vec::new() });
        }
        match (event, blocks.last_mut()) {
            (Event::Start(Tag::List(_)), _) => depth += 1,
            (Event::End(TagEnd::List(_)), _) => depth = depth.saturating_sub(1),
            (Event::Start(Tag::Strikethrough | Tag::Image { .. }), _) => hidden += 1,
            (Event::End(TagEnd::Strikethrough | TagEnd::Image), _) => hidden -= 1,
            (_, None) => {}
            _ if hidden > 0 => {}
            (Event::Text(text), Some(block)) => block.text += &text,
            (Event::Code(code), Some(block)) => block.text += &format!("`{code}`"),
            (Event::SoftBreak | Event::HardBreak, Some(block)) => block.text.push('\n'),
            (Event::InlineHtml(html), Some(block)) if html.starts_with("<br") => block.text.push('\n'),
            (Event::Start(Tag::TableCell), Some(block)) if !block.text.is_empty() => block.text += ": ",
            (Event::Start(Tag::Link { dest_url, .. }), Some(block)) => {
                block.links.push((block.text.len(), dest_url.into_string()))
            }
            _ => {}
        }
    }
    // A site generator's tags are no text.
    blocks.retain(|block| !block.text.trim().is_empty() && !block.text.trim_start().starts_with("<%"));
    blocks
}

/// The blocks under the heading at `at`, up to the next one of its level.
pub(super) fn section(blocks: &[Block], at: usize) -> &[Block] {
    let rest = &blocks[at + 1..];
    &rest[..rest.iter().take_while(|block| block.level().is_none() || block.level() > blocks[at].level()).count()]
}
