//! What is known of each node: what its names say, what it holds, and whether it is left out.

use std::collections::{HashMap, HashSet};
use std::ops::Index;

use crate::names::Kinds;
use crate::tree::Node;

/// Less text than this, in bytes, is a label or two.
pub(crate) const FEW_WORDS: u32 = 60;
/// More text than this is not a banner, a footer or what stands above a title.
pub(crate) const FEW_SENTENCES: u32 = 400;

/// Totals of a node and all below it that is kept. Text is counted in bytes, without white space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holds {
    pub(crate) text: u32,
    /// The text in links.
    pub(crate) linked: u32,
    /// The text in links to this page.
    pub(crate) local: u32,
    /// The text in paragraphs, definitions and code, outside links.
    pub(crate) prose: u32,
    pub(crate) blocks: u32,
    pub(crate) headings: u32,
    pub(crate) top_headings: u32,
    pub(crate) listings: u32,
    /// Blocks of code with several lines.
    pub(crate) long_listings: u32,
    pub(crate) tables: u32,
    pub(crate) images: u32,
    pub(crate) landmarks: u32,
}

impl Holds {
    pub(crate) fn unlinked(self) -> u32 {
        self.text - self.linked
    }

    pub(crate) fn is_mostly_links(self) -> bool {
        self.linked > self.unlinked()
    }

    pub(crate) fn is_empty(self) -> bool {
        self.text + self.images == 0
    }

    fn add(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
        self.local += other.local;
        self.prose += other.prose;
        self.blocks += other.blocks;
        self.headings += other.headings;
        self.top_headings += other.top_headings;
        self.listings += other.listings;
        self.long_listings += other.long_listings;
        self.tables += other.tables;
        self.images += other.images;
        self.landmarks += other.landmarks;
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    kinds: Kinds,
    /// What the node itself adds to the totals.
    own: Holds,
    is_link: bool,
    is_local_link: bool,
    is_prose: bool,
    is_dropped: bool,
}

pub(crate) struct Survey<'a> {
    pub(crate) root: Node<'a>,
    facts: Vec<Facts>,
    totals: Vec<Holds>,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(root: Node<'a>) -> Self {
        let ids: HashSet<&str> = root.descendants().flat_map(Node::ids).collect();
        let mut known = HashMap::new();
        let mut facts = Vec::with_capacity(root.span().len());
        for node in root.descendants() {
            let mut fact = Facts::default();
            if let Some(text) = node.text() {
                let spaces = text.bytes().filter(u8::is_ascii_whitespace).count() + 2 * text.matches('\u{a0}').count();
                fact.own.text = u32::try_from(text.len() - spaces).unwrap_or_default();
            } else {
                let class = node.attr("class").map(|class| *known.entry(class).or_insert_with(|| Kinds::of(class)));
                fact = Facts::of_element(node, class.unwrap_or_default(), &ids);
            }
            facts.push(fact);
        }
        let mut survey = Self { root, facts, totals: Vec::new() };
        survey.recount();
        survey
    }

    /// Counts a node as a block of code from the next [`Self::recount`] on.
    pub(crate) fn mark_listing(&mut self, node: Node<'_>, is_long: bool) {
        let own = &mut self.facts[node.index].own;
        own.listings = 1;
        own.long_listings = is_long.into();
        own.blocks = 1;
    }

    /// Brings the totals up to date with what has been dropped.
    pub(crate) fn recount(&mut self) {
        self.totals.clear();
        self.totals.extend(self.facts.iter().map(|fact| fact.own));
        for node in self.root.descendants().rev() {
            let fact = &self.facts[node.index];
            let total = &mut self.totals[node.index];
            if fact.is_dropped {
                *total = Holds::default();
                continue;
            }
            if fact.is_link {
                total.linked = total.text;
                total.prose = 0;
                total.local = if fact.is_local_link { total.text } else { 0 };
            } else if fact.is_prose || fact.own.listings > 0 {
                total.prose = total.unlinked();
            }
            let total = *total;
            if let Some(parent) = node.parent() {
                self.totals[parent.index].add(total);
            }
        }
    }

    pub(crate) fn is(&self, node: Node<'_>, kinds: Kinds) -> bool {
        self.facts[node.index].kinds.intersects(kinds)
    }

    pub(crate) fn is_listing(&self, node: Node<'_>) -> bool {
        self.facts[node.index].own.listings > 0
    }

    pub(crate) fn is_separator(&self, node: Node<'_>) -> bool {
        self.is(node, Kinds::SEPARATOR) && node.span().len() == 1
    }

    pub(crate) fn is_landmark(&self, node: Node<'_>) -> bool {
        self.facts[node.index].own.landmarks > 0
    }

    pub(crate) fn is_local_link(&self, node: Node<'_>) -> bool {
        self.facts[node.index].is_local_link
    }

    pub(crate) fn is_kept(&self, node: Node<'_>) -> bool {
        !self.facts[node.index].is_dropped
    }

    /// Leaves these nodes out, with all below them.
    pub(crate) fn drop_all(&mut self, nodes: Vec<Node<'_>>) {
        for node in &nodes {
            self.facts[node.index].is_dropped = true;
        }
        if !nodes.is_empty() {
            self.recount();
        }
    }

    /// Leaves out the outermost nodes below `top` that `is_unwanted` picks.
    pub(crate) fn drop_where(&mut self, top: Node<'a>, is_unwanted: impl Fn(&Self, Node<'a>) -> bool) {
        self.drop_all(self.outermost(top, is_unwanted));
    }

    /// The outermost elements below `top` that `is_unwanted` picks.
    pub(crate) fn outermost(&self, top: Node<'a>, is_unwanted: impl Fn(&Self, Node<'a>) -> bool) -> Vec<Node<'a>> {
        let mut unwanted = Vec::new();
        let mut end = 0;
        for node in self.kept(top).skip(1) {
            if node.index >= end && node.text().is_none() && is_unwanted(self, node) {
                end = node.span().end;
                unwanted.push(node);
            }
        }
        unwanted
    }

    /// `top` and what is kept below it, in document order.
    pub(crate) fn kept(&self, top: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        top.walk(|node| self.is_kept(node))
    }

    /// The children that show something.
    pub(crate) fn parts(&self, parent: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        parent.children().filter(|child| !self[*child].is_empty())
    }

    pub(crate) fn first_text(&self, top: Node<'a>) -> Option<Node<'a>> {
        top.walk(|node| self[node].text > 0).find(|node| node.text().is_some())
    }

    /// The text that is kept, on one line.
    pub(crate) fn line(&self, top: Node<'a>) -> String {
        let mut text = String::new();
        self.push_text(top, &mut text);
        crate::tree::one_line(&text.replace(crate::markdown::is_invisible, ""))
    }

    fn push_text(&self, node: Node<'a>, text: &mut String) {
        let gap = (node.is_block() || node.name() == "br" || self.is_separator(node)).then_some(' ');
        text.extend(gap);
        text.extend(node.text());
        node.children().filter(|child| self.is_kept(*child)).for_each(|child| self.push_text(child, text));
        text.extend(gap);
    }
}

impl Index<Node<'_>> for Survey<'_> {
    type Output = Holds;

    fn index(&self, node: Node<'_>) -> &Holds {
        &self.totals[node.index]
    }
}

impl Facts {
    fn of_element(node: Node<'_>, mut kinds: Kinds, ids: &HashSet<&str>) -> Self {
        let name = node.name();
        if name == "span" && !kinds.is_empty() && is_named_after_token(node) {
            kinds = Kinds::empty();
        }
        if let Some(id) = node.attr("id").filter(|_| matches!(name, "div" | "ul" | "table" | "td" | "header" | "aside"))
        {
            let of_id = Kinds::of_layout(id);
            if !of_id.is_empty() && !is_named_after_heading(node, id) && !is_named_after_symbol(node, id) {
                kinds |= of_id;
            }
        }
        if let Some(id) = node.attr("id").filter(|id| name == "section" && id.ends_with("contents")) {
            kinds |= Kinds::of(id) & Kinds::CONTENTS_LIST;
        }
        if name.contains('-') {
            kinds |= Kinds::of(name);
        }
        let target = (name == "a").then(|| node.attr("href")).flatten();
        let is_here = |(page, fragment): (&str, &str)| page.is_empty() || ids.contains(fragment);
        let is_maths = name == "script" && node.attr("type").is_some_and(|kind| kind.starts_with("math/tex"));
        Self {
            kinds,
            own: Holds {
                blocks: node.is_block().into(),
                headings: node.heading_level().is_some().into(),
                top_headings: (name == "h1").into(),
                tables: (name == "table").into(),
                images: (name == "img").into(),
                landmarks: (name == "main" || node.role() == "main").into(),
                ..Holds::default()
            },
            is_link: target.is_some(),
            is_local_link: target.and_then(|target| target.split_once('#')).is_some_and(is_here),
            is_prose: matches!(name, "p" | "dd" | "blockquote"),
            is_dropped: is_never_text(name) && !is_maths,
        }
    }
}

/// Whether the element is a section of the text, such as one about "Search" or "Navigation".
fn is_named_after_heading(node: Node<'_>, id: &str) -> bool {
    let letters = |text: &str| text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
    let heading = node.descendants().take(12).find(|node| node.heading_level().is_some());
    node.classes().any(|class| class.contains("sect") || class == "chapter")
        || heading.is_some_and(|heading| {
            !letters(id).contains("contents") && letters(&heading.line()).starts_with(&letters(id))
        })
}

/// Whether the element documents something of that name, such as `Jar.cookies` or `method-i-search`.
fn is_named_after_symbol(node: Node<'_>, id: &str) -> bool {
    let opening = || node.descendants().take(12).filter_map(Node::text).map(str::trim).find(|text| !text.is_empty());
    id.contains(['.', '(']) || opening().is_some_and(|symbol| id.split('-').any(|part| part == symbol))
}

/// Some highlighters put each identifier into its own class.
fn is_named_after_token(span: Node<'_>) -> bool {
    let token = span.children().next().and_then(Node::text);
    token.is_some_and(|token| span.classes().any(|class| class.strip_suffix(token).is_some_and(|it| it.ends_with('_'))))
}

#[rustfmt::skip]
fn is_never_text(name: &str) -> bool {
    matches!(
        name,
        "head" | "title" | "script" | "style" | "template" | "svg" | "canvas" | "iframe" | "noframes" | "noembed"
            | "audio" | "video" | "select" | "datalist" | "textarea" | "dialog" | "map" | "rp"
    )
}
