//! Walks the content once, and writes each element in its Markdown form.

mod anchors;
mod grids;
mod lists;
mod notes;
mod phrases;
mod tables;

use std::mem;

use anchors::Anchors;

use crate::code;
use crate::content::Content;
use crate::links::Resolver;
use crate::markdown::{self, Document, Inline, Place, Style};
use crate::maths::{self, Formula};
use crate::names::Kinds;
use crate::parse::MAX_BYTES;
use crate::survey::Survey;
use crate::tabs::Labels;
use crate::tree::Node;

/// The Markdown, and whether all of it fitted the limit.
pub(crate) fn markdown<'a>(
    survey: &Survey<'a>,
    content: &Content<'a>,
    tabs: &Labels,
    resolver: &Resolver<'_>,
) -> (String, bool) {
    let other_top_headings = survey[content.top].top_headings - content.heading.map_or(0, |it| survey[it].top_headings);
    let mut renderer = Renderer {
        survey,
        tabs,
        resolver,
        document: Document::default(),
        inline: Inline::default(),
        place: Place::Paragraph,
        style: Style::default(),
        anchors: Anchors::new(survey),
        demotion: usize::from(other_top_headings > 0 && content.title.is_some()),
        has_formulas_in_text: maths::is_typeset_by_script(survey.root),
        is_rule_due: false,
        is_at_start: true,
        is_term: false,
        written: Vec::new(),
        spent: 0,
    };
    if let Some(heading) = content.heading {
        renderer.anchors.note_title(survey, heading, content.top);
        renderer.heading(heading, 1);
        renderer.written.push(heading);
    }
    renderer.node(content.top);
    renderer.end_paragraph();
    if renderer.document.len() > 0 {
        renderer.place_anchors();
    }
    let is_whole = !renderer.is_full();
    (renderer.document.finish(), is_whole)
}

struct Renderer<'a, 'r> {
    survey: &'r Survey<'a>,
    tabs: &'r Labels,
    resolver: &'r Resolver<'r>,
    document: Document,
    inline: Inline,
    /// Outside a paragraph there is no room for blocks, and they are run together.
    place: Place,
    style: Style,
    anchors: Anchors<'a>,
    /// How many levels the headings move down, so that only the title has the first.
    demotion: usize,
    has_formulas_in_text: bool,
    /// A rule is written only once something follows it.
    is_rule_due: bool,
    /// Nothing has been written yet in this section, quote or item.
    is_at_start: bool,
    /// In a heading or a term, a link to this page is a link to itself.
    is_term: bool,
    /// The titles that have been written ahead of their place.
    written: Vec<Node<'a>>,
    /// The bytes of addresses and cells that are on their way into the document.
    spent: usize,
}

impl<'a> Renderer<'a, '_> {
    fn is_full(&self) -> bool {
        self.document.len().max(self.spent) + self.inline.len() > MAX_BYTES
    }

    fn children(&mut self, parent: Node<'a>) {
        parent.children().for_each(|child| self.node(child));
    }

    fn node(&mut self, node: Node<'a>) {
        if self.is_full() {
            return;
        }
        if !self.survey.is_kept(node) {
            return self.anchors.note_dropped(self.survey, node);
        }
        if let Some(text) = node.text() {
            return self.text(text);
        }
        if self.written.contains(&node) {
            return;
        }
        let is_block = node.is_block() || self.survey.is_listing(node);
        if is_block {
            self.end_paragraph();
        }
        self.anchors.note(self.survey, node);
        if let Some(label) = self.tabs.get(&node.index) {
            self.label(label);
        }
        if let Some(formula) = Formula::of(self.survey, node) {
            self.formula(&formula);
        } else if is_block {
            self.block(node);
        } else {
            self.phrase(node);
        }
        if is_block {
            self.end_paragraph();
        }
    }

    fn block(&mut self, node: Node<'a>) {
        let survey = self.survey;
        let holds = self.survey[node];
        let has_room = self.place == Place::Paragraph;
        match node.name() {
            _ if survey.is_listing(node) => self.listing(node),
            _ if has_room && let Some(level) = node.heading_level() => {
                self.heading(node, (level + self.demotion).min(6))
            }
            _ if self.is_signature(node) => self.code_span(node),
            _ if has_room && notes::is_admonition(survey, node) => self.admonition(node),
            "summary" | "caption" | "legend" if holds.headings == 0 => self.strong(node),
            "p" | "div" if survey.is(node, Kinds::TITLE) && holds.blocks == 1 && holds.text < 200 => self.strong(node),
            _ => self.structure(node),
        }
    }

    fn structure(&mut self, node: Node<'a>) {
        let has_room = self.place == Place::Paragraph;
        match node.name() {
            "ul" | "ol" | "menu" | "dir" => self.list(node),
            "dl" if has_room => self.definitions(node),
            "table" if has_room => self.table(node),
            "div" if has_room && let Some(rows) = grids::rows(self.survey, node) => self.grid(&rows, true),
            // Around code alone, a quote only indents.
            "blockquote" if self.survey.parts(node).all(|part| self.survey.is_listing(part)) => self.children(node),
            "section" | "div" if has_room && let Some(heading) = self.heading_after_badge(node) => {
                self.node(heading);
                node.children().filter(|child| *child != heading).for_each(|child| self.node(child));
            }
            "blockquote" if has_room => self.within("> ".to_owned(), |this| this.children(node)),
            "hr" => self.is_rule_due = has_room && !self.is_at_start,
            _ => self.children(node),
        }
    }

    /// A version that floats beside a signature comes first in the HTML, where it would end the section above.
    fn heading_after_badge(&self, node: Node<'a>) -> Option<Node<'a>> {
        let mut parts = self.survey.parts(node);
        let badge = parts.next()?;
        let heading = parts.next()?;
        (badge.name() == "span" && heading.heading_level().is_some() && parts.next().is_none()).then_some(heading)
    }

    fn is_signature(&self, node: Node<'a>) -> bool {
        let holds = self.survey[node];
        self.survey.is(node, Kinds::SIGNATURE)
            && holds.prose < 1000
            && holds.listings + holds.headings <= u32::from(node.heading_level().is_some())
    }

    fn heading(&mut self, node: Node<'a>, level: usize) {
        let style = mem::take(&mut self.style);
        // The heading of a card is the label of the link around it.
        self.style.link.clone_from(&style.link);
        self.place = Place::Heading;
        self.is_term = true;
        if self.is_signature(node) {
            self.code_span(node)
        } else {
            self.children(node)
        }
        self.place = Place::Paragraph;
        self.is_term = false;
        self.style = style;
        if !self.inline.is_empty() {
            let anchors = self.anchors.take_for_heading(self.inline.plain());
            let text = format!("{} {}{anchors}", "#".repeat(level), self.inline.take(Place::Heading));
            self.is_rule_due = false;
            self.is_at_start = true;
            self.document.block(&text, MAX_BYTES);
        }
    }

    fn listing(&mut self, node: Node<'a>) {
        self.anchors.note_code(self.survey, node);
        for listing in code::listings(self.survey, node).iter().filter(|listing| !listing.code.is_empty()) {
            if self.place == Place::Paragraph {
                self.add_block(&markdown::fenced(&listing.language, &listing.code));
            } else {
                self.inline.code(&listing.code, &self.style);
            }
        }
    }

    fn formula(&mut self, formula: &Formula) {
        if formula.is_display {
            self.end_paragraph();
        }
        self.inline.raw(&formula.markdown(), &self.style);
        if formula.is_display {
            self.end_paragraph();
        }
    }

    /// A line in bold that names what follows.
    fn label(&mut self, text: &str) {
        self.end_paragraph();
        self.inline.text(text, &Style { is_strong: true, ..Style::default() });
        self.end_paragraph();
    }

    /// Writes inside a quote or a list item.
    fn within(&mut self, marker: String, write: impl FnOnce(&mut Self)) {
        self.end_paragraph();
        self.is_rule_due = false;
        self.is_at_start = true;
        self.document.open(marker);
        write(self);
        self.end_paragraph();
        self.is_rule_due = false;
        self.document.close();
    }

    fn end_paragraph(&mut self) {
        match self.place {
            Place::Heading => self.inline.space(),
            Place::Cell => _ = self.inline.line_break(),
            Place::Paragraph if self.inline.is_empty() => {}
            Place::Paragraph => {
                self.place_rule();
                self.document.paragraph(&(self.inline.take(Place::Paragraph) + &self.anchors.take()));
            }
        }
    }

    fn add_block(&mut self, text: &str) {
        self.place_rule();
        self.place_anchors();
        self.document.block(text, MAX_BYTES);
    }

    fn place_rule(&mut self) {
        self.is_at_start = false;
        if mem::take(&mut self.is_rule_due) {
            self.document.block("***", MAX_BYTES);
        }
    }

    /// Gives the waiting anchors a line of their own.
    fn place_anchors(&mut self) {
        let anchors = self.anchors.take();
        if !anchors.is_empty() {
            self.document.paragraph(&anchors);
        }
    }
}
