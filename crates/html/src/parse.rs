//! Runs html5ever, and stops it at the limits that keep its time and memory linear.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::iter::successors;

use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, ParseOpts, QualName, local_name, ns};

use crate::tree::{Content, Entry, Tree};

pub(crate) const MAX_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 200;
const MAX_NODES: usize = 1_000_000;
const MAX_ATTRIBUTES: usize = 500;
const MAX_PLACEHOLDERS: usize = 100;
/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("it or its Markdown is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    Size,
    #[error("its elements nest deeper than the limit of {MAX_DEPTH}")]
    Depth,
    #[error("it has more than the limit of {MAX_NODES} elements, attributes and runs of text")]
    Nodes,
    #[error("one of its tags has more than the limit of {MAX_ATTRIBUTES} attributes")]
    Attributes,
}

pub(crate) fn parse(html: &str) -> (Tree, Option<Limit>) {
    let mut rest = &html[..html.floor_char_boundary(MAX_BYTES)];
    let mut limit = (rest.len() < html.len()).then_some(Limit::Size);
    if let Some(start) = crowded_tag(rest) {
        rest = &rest[..start];
        limit = Some(Limit::Attributes);
    }
    // Without scripts, what is in `<noscript>` is part of the page.
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser = html5ever::parse_document(Builder::new(), ParseOpts { tree_builder, ..ParseOpts::default() });
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        if let Some(reached) = parser.tokenizer.sink.sink.reached.get() {
            limit = Some(reached);
            break;
        }
    }
    let (tree, too_deep) = parser.finish();
    (tree, limit.or(too_deep))
}

/// Where the first tag with too many attributes starts. The tokenizer compares each with all before it, and reports
/// nothing until the tag ends, so it cannot be stopped from outside.
fn crowded_tag(html: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        let start = at + html[at..].find('<')?;
        let tag = &html[start + 1..];
        let opens = |name: &str| tag.get(..name.len()).is_some_and(|given| given.eq_ignore_ascii_case(name));
        at = start + 1;
        if tag.starts_with("!--") {
            at += tag.find("->")?;
        } else if tag.strip_prefix('/').unwrap_or(tag).starts_with(|c: char| c.is_ascii_alphabetic()) {
            let (length, attributes) = measure_tag(tag.as_bytes());
            if attributes > MAX_ATTRIBUTES {
                return Some(start);
            }
            at += length;
            if opens("script") || opens("style") {
                let ends = |(end, _): &(usize, &str)| html[at + end + 2..].starts_with(['s', 'S']);
                at += html[at..].match_indices("</").find(ends)?.0;
            }
        }
    }
}

/// The length of the tag that `text` starts with, and how many attributes it has at most.
fn measure_tag(text: &[u8]) -> (usize, usize) {
    let mut at = 0;
    let mut attributes = 0;
    let mut previous = b'<';
    let mut is_apart = false;
    while let Some(&byte) = text.get(at).filter(|byte| **byte != b'>') {
        at += 1;
        match byte {
            b' ' | b'\t' | b'\n' | b'\r' | 0x0c => is_apart = true,
            b'"' | b'\'' if previous == b'=' => {
                at += text[at..].iter().position(|end| *end == byte).map_or(text.len() - at, |length| length + 1);
                previous = byte;
                is_apart = true;
            }
            _ => {
                attributes += usize::from(is_apart);
                previous = byte;
                is_apart = byte == b'/';
            }
        }
    }
    (at, attributes)
}

/// A node while the parser can still move it. Index 0, the document, stands for no node.
struct Draft {
    name: QualName,
    content: Option<Content>,
    depth: usize,
    parent: usize,
    previous: usize,
    next: usize,
    first_child: usize,
    last_child: usize,
}

struct Builder {
    drafts: RefCell<Vec<Draft>>,
    size: Cell<usize>,
    reached: Cell<Option<Limit>>,
    /// React's comments that end a placeholder, and the nodes that came before them.
    boundaries: RefCell<HashSet<usize>>,
}

impl Builder {
    fn new() -> Self {
        let builder = Self {
            drafts: RefCell::default(),
            size: Cell::new(0),
            reached: Cell::new(None),
            boundaries: RefCell::default(),
        };
        builder.add(None, Some(Content::Element(local_name!("html"), Vec::new())));
        builder
    }

    fn add(&self, name: Option<QualName>, content: Option<Content>) -> usize {
        let attributes = if let Some(Content::Element(_, attributes)) = &content { attributes.len() } else { 0 };
        self.size.set(self.size.get() + 1 + attributes);
        if self.size.get() > MAX_NODES {
            self.reached.set(Some(Limit::Nodes));
        }
        let name = name.unwrap_or(QualName::new(None, ns!(), local_name!("")));
        let mut drafts = self.drafts.borrow_mut();
        drafts.push(Draft { name, content, depth: 0, parent: 0, previous: 0, next: 0, first_child: 0, last_child: 0 });
        drafts.len() - 1
    }

    /// React's server sends late content in a hidden element `S:1`, which a script puts in the place of the template
    /// `P:1`, or of `B:1` and the placeholder after it.
    fn place_streamed(&self) {
        let id = |draft: &Draft| match &draft.content {
            Some(Content::Element(_, attributes)) => {
                let id = attributes.iter().find(|attribute| attribute.name.local == local_name!("id"))?;
                id.value.contains(':').then(|| id.value.to_string())
            }
            _ => None,
        };
        let named: BTreeMap<String, usize> =
            self.drafts.borrow().iter().enumerate().filter_map(|(at, draft)| Some((id(draft)?, at))).collect();
        for (id, &template) in
            named.iter().filter(|(_, at)| self.drafts.borrow()[**at].name.local == local_name!("template"))
        {
            let Some((prefix, number)) = id.rsplit_once("B:").or(id.rsplit_once("P:")) else { continue };
            let Some(&streamed) = named.get(&format!("{prefix}S:{number}")) else { continue };
            let up = |at: &usize| Some(self.drafts.borrow()[*at].parent).filter(|parent| *parent != 0);
            let next = |at: &usize| Some(self.drafts.borrow()[*at].next).filter(|next| *next != 0);
            if successors(Some(template), up).take(MAX_DEPTH).any(|above| above == streamed) {
                continue;
            }
            let following: Vec<usize> = successors(Some(template), next).take(MAX_PLACEHOLDERS).collect();
            let end = following.iter().position(|at| self.boundaries.borrow().contains(at));
            let placeholder = &following[1..=end.filter(|_| id.contains("B:")).unwrap_or(0)];
            placeholder.iter().for_each(|node| self.remove_from_parent(node));
            let first_child = || Some(self.drafts.borrow()[streamed].first_child).filter(|child| *child != 0);
            while let Some(child) = up(&template).and_then(|_| first_child()) {
                self.append_before_sibling(&template, NodeOrText::AppendNode(child));
            }
        }
    }

    /// Puts `child` into `parent`, before `next` or else last.
    fn insert(&self, parent: usize, next: usize, child: NodeOrText<usize>) {
        let previous = |drafts: &[Draft]| if next == 0 { drafts[parent].last_child } else { drafts[next].previous };
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => {
                let mut drafts = self.drafts.borrow_mut();
                let previous = previous(&drafts);
                if let Some(Content::Text(before)) = &mut drafts[previous].content {
                    return before.push_tendril(&text);
                }
                drop(drafts);
                self.add(None, Some(Content::Text(text)))
            }
        };
        if self.drafts.borrow()[child].content.is_none() {
            if self.boundaries.borrow().contains(&child) {
                self.boundaries.borrow_mut().insert(previous(&self.drafts.borrow()));
            }
            return;
        }
        self.remove_from_parent(&child);
        let mut drafts = self.drafts.borrow_mut();
        let previous = previous(&drafts);
        let depth = drafts[parent].depth + 1;
        *(if previous == 0 { &mut drafts[parent].first_child } else { &mut drafts[previous].next }) = child;
        *(if next == 0 { &mut drafts[parent].last_child } else { &mut drafts[next].previous }) = child;
        let draft = &mut drafts[child];
        draft.parent = parent;
        draft.previous = previous;
        draft.next = next;
        draft.depth = depth;
        if depth > MAX_DEPTH {
            self.reached.set(Some(Limit::Depth));
        }
    }
}

/// Copies a subtree in document order, and says whether a part was too deep for that.
fn flatten(drafts: &mut [Draft], draft: usize, parent: usize, depth: usize, entries: &mut Vec<Entry>) -> bool {
    let Some(content) = drafts[draft].content.take().filter(|_| depth <= MAX_DEPTH) else { return true };
    let index = entries.len();
    let mut child = drafts[draft].first_child;
    let mut too_deep = false;
    entries.push(Entry { content, parent, end: 0 });
    while child != 0 {
        too_deep |= flatten(drafts, child, index, depth + 1, entries);
        child = drafts[child].next;
    }
    entries[index].end = entries.len();
    too_deep
}

impl TreeSink for Builder {
    type Handle = usize;
    type Output = (Tree, Option<Limit>);
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self::Output {
        self.place_streamed();
        let mut drafts = self.drafts.into_inner();
        let mut entries = Vec::with_capacity(drafts.len());
        let too_deep = flatten(&mut drafts, 0, 0, 0, &mut entries);
        (Tree(entries), too_deep.then_some(Limit::Depth))
    }

    fn get_document(&self) -> usize {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.drafts.borrow(), |drafts| &drafts[*target].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        let content = Content::Element(name.local.clone(), attributes);
        self.add(Some(name), Some(content))
    }

    fn create_comment(&self, text: StrTendril) -> usize {
        let comment = self.add(None, None);
        self.boundaries.borrow_mut().extend((&*text == "/$").then_some(comment));
        comment
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> usize {
        self.add(None, None)
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        self.insert(*parent, 0, child);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        let parent = self.drafts.borrow()[*sibling].parent;
        if parent != 0 {
            self.insert(parent, *sibling, child);
        }
    }

    fn append_based_on_parent_node(&self, element: &usize, previous: &usize, child: NodeOrText<usize>) {
        let has_parent = self.drafts.borrow()[*element].parent != 0;
        if has_parent { self.append_before_sibling(element, child) } else { self.append(previous, child) }
    }

    fn remove_from_parent(&self, target: &usize) {
        let mut drafts = self.drafts.borrow_mut();
        let draft = &mut drafts[*target];
        let parent = draft.parent;
        let previous = draft.previous;
        let next = draft.next;
        draft.parent = 0;
        draft.previous = 0;
        draft.next = 0;
        if previous != 0 || drafts[parent].first_child == *target {
            *(if previous == 0 { &mut drafts[parent].first_child } else { &mut drafts[previous].next }) = next;
            *(if next == 0 { &mut drafts[parent].last_child } else { &mut drafts[next].previous }) = previous;
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let first_child = || Some(self.drafts.borrow()[*node].first_child).filter(|child| *child != 0);
        while let Some(child) = first_child() {
            self.insert(*new_parent, 0, NodeOrText::AppendNode(child));
        }
    }

    fn get_template_contents(&self, target: &usize) -> usize {
        *target
    }

    fn same_node(&self, one: &usize, other: &usize) -> bool {
        one == other
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn add_attrs_if_missing(&self, _: &usize, _: Vec<Attribute>) {}
}
