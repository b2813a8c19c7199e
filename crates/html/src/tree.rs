//! A parsed page. Nodes lie in document order, so a subtree is a range and walking it needs no recursion.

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

    /// This node first.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        self.span().map(move |index| self.at(index))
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
