//! A parsed page. Nodes lie in document order, so a subtree is a range and walking it needs no recursion.

use std::iter::{from_fn, successors};
use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName};

pub(crate) enum Content {
    Element(LocalName, Vec<Attribute>),
    Text(StrTendril),
}

pub(crate) struct Entry {
    pub(crate) content: Content,
    pub(crate) parent: usize,
    /// One past the last descendant.
    pub(crate) end: usize,
}

/// The first entry is the document.
pub(crate) struct Tree(pub(crate) Vec<Entry>);

impl Tree {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    tree: &'a Tree,
    pub(crate) index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.0[self.index]
    }

    pub(crate) fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// The indexes of this node and all below it.
    pub(crate) fn span(self) -> Range<usize> {
        self.index..self.entry().end
    }

    /// Empty for text.
    pub(crate) fn name(self) -> &'a str {
        match &self.entry().content {
            Content::Element(name, _) => name,
            Content::Text(_) => "",
        }
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        match &self.entry().content {
            Content::Text(text) => Some(text),
            Content::Element(..) => None,
        }
    }

    pub(crate) fn attrs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let attributes = match &self.entry().content {
            Content::Element(_, attributes) => &attributes[..],
            Content::Text(_) => &[],
        };
        attributes.iter().map(|attribute| (&*attribute.name.local, &*attribute.value))
    }

    pub(crate) fn attr(self, name: &str) -> Option<&'a str> {
        self.attrs().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub(crate) fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attr("class").unwrap_or_default().split_ascii_whitespace()
    }

    pub(crate) fn role(self) -> &'a str {
        self.attr("role").unwrap_or_default()
    }

    /// What a link's fragment can call it.
    pub(crate) fn ids(self) -> impl Iterator<Item = &'a str> {
        self.attr("id").into_iter().chain((self.name() == "a").then(|| self.attr("name")).flatten())
    }

    /// Whether its inline style gives `property` a value that starts with `value`.
    pub(crate) fn has_style(self, property: &str, value: &str) -> bool {
        let rules = self.attr("style").into_iter().flat_map(|style| style.split(';'));
        let mut rules = rules.filter_map(|rule| rule.split_once(':'));
        rules.any(|(key, given)| key.trim().eq_ignore_ascii_case(property) && given.trim().starts_with(value))
    }

    pub(crate) fn heading_level(self) -> Option<usize> {
        match self.name().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    #[rustfmt::skip]
    pub(crate) fn is_block(self) -> bool {
        matches!(
            self.name(),
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dir"
                | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3"
                | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "legend" | "li" | "listing" | "main" | "menu"
                | "nav" | "ol" | "p" | "pre" | "section" | "summary" | "table" | "tbody" | "td" | "tfoot" | "th"
                | "thead" | "tr" | "ul" | "xmp"
        )
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.span().contains(&other.index)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent))
    }

    /// The nearest first.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    pub(crate) fn next_sibling(self) -> Option<Self> {
        let next = self.entry().end;
        (next < self.parent()?.entry().end).then(|| self.at(next))
    }

    pub(crate) fn later_siblings(self) -> impl Iterator<Item = Self> {
        successors(self.next_sibling(), |node| node.next_sibling())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        successors((self.span().len() > 1).then(|| self.at(self.index + 1)), |node| node.next_sibling())
    }

    pub(crate) fn child_elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.text().is_none())
    }

    /// This node first.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        self.span().map(move |index| self.at(index))
    }

    /// As `descendants`, but without the nodes that `enters` refuses, and all below those.
    pub(crate) fn walk(self, enters: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut rest = self.span();
        from_fn(move || {
            loop {
                let node = self.at(rest.next()?);
                if enters(node) {
                    return Some(node);
                }
                rest.start = node.entry().end;
            }
        })
    }

    pub(crate) fn find(self, is_wanted: impl Fn(Self) -> bool) -> Option<Self> {
        self.descendants().find(|node| is_wanted(*node))
    }

    /// All its text, on one line.
    pub(crate) fn line(self) -> String {
        one_line(&self.descendants().filter_map(Self::text).collect::<String>())
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
