//! Lists, and definition lists as lists.

use super::Renderer;
use crate::markdown::{Place, Style};
use crate::tree::Node;

/// Markdown allows nine digits.
const MAX_NUMBER: u32 = 999_999_999;

impl<'a> Renderer<'a, '_> {
    pub(super) fn list(&mut self, list: Node<'a>) {
        let is_ordered = list.name() == "ol";
        // Sections and cards are often marked up as items.
        if !is_ordered && (self.survey[list].headings > 0 || self.is_wrapper(list)) {
            return self.children(list);
        }
        let given = |node: Node<'_>, key| node.attr(key).and_then(|number| number.trim().parse::<u32>().ok());
        let mut number = given(list, "start").unwrap_or(1);
        let survey = self.survey;
        let is_only_list = |item: Node<'a>| {
            !survey[item].is_empty() && survey.parts(item).all(|part| matches!(part.name(), "ul" | "ol"))
        };
        let mut children = list.children().peekable();
        while let Some(item) = children.next() {
            if item.text().is_some() || self.survey[item].is_empty() {
                self.node(item);
                continue;
            }
            number = given(item, "value").unwrap_or(number).min(MAX_NUMBER);
            let marker = if is_ordered { format!("{number}. ") } else { "- ".to_owned() };
            number += 1;
            self.item(marker, |this| {
                this.node(item);
                // A list directly inside a list belongs to the item before it.
                while let Some(rest) = children.next_if(|next| next.name() != "li" || is_only_list(*next)) {
                    this.node(rest);
                }
            });
        }
    }

    /// Whether its only item opens with a definition list or code, and so is no item of a list.
    fn is_wrapper(&self, list: Node<'a>) -> bool {
        let mut items = self.survey.parts(list);
        let opening = items.next().filter(|_| items.next().is_none()).and_then(|item| self.survey.parts(item).next());
        self.survey[list].listings > 0
            && opening.is_some_and(|it| matches!(it.name(), "dl" | "pre"))
            && !list.ancestors().any(|it| it.name() == "li" && self.survey[it].headings == 0)
    }

    fn item(&mut self, marker: String, write: impl FnOnce(&mut Self)) {
        if self.place == Place::Paragraph {
            return self.within(marker, write);
        }
        self.end_paragraph();
        if self.place == Place::Cell {
            self.inline.text(&marker, &Style::default());
            self.inline.hold_line();
        }
        write(self);
    }

    /// Each group of terms is an item, with the definitions below them.
    pub(super) fn definitions(&mut self, list: Node<'a>) {
        let survey = self.survey;
        let is_group = |node: Node<'a>| node.name() == "div" && node.child_elements().any(|it| it.name() == "dt");
        let mut parts = Vec::new();
        for child in list.children().filter(|child| survey.is_kept(*child)) {
            if is_group(child) { parts.extend(child.children()) } else { parts.push(child) }
        }
        parts.retain(|part| part.text().is_none() || survey[*part].text > 0);
        let has_definitions = parts.iter().any(|part| part.name() == "dd" && survey[*part].unlinked() > 0);
        let is_term = |node: &Node<'_>| node.name() == "dt";
        let is_index = !has_definitions || survey[list].is_mostly_links() && survey[list].prose == 0;
        for group in parts.chunk_by(|part, next| !is_term(next) || (is_term(part) && !is_index)) {
            let (terms, rest) = group.split_at(group.iter().take_while(|part| is_term(part)).count());
            let write = |this: &mut Self| {
                terms.iter().for_each(|term| this.term(*term, !is_index));
                this.end_paragraph();
                rest.iter().for_each(|part| this.node(*part));
            };
            if terms.is_empty() || terms.iter().any(|term| survey[*term].headings > 0) {
                write(self);
            } else {
                self.within("- ".to_owned(), write);
            }
        }
    }

    fn term(&mut self, term: Node<'a>, is_strong: bool) {
        let survey = self.survey;
        if !survey.is_kept(term) || self.written.contains(&term) {
            return;
        }
        self.anchors.note(survey, term);
        self.is_term = is_strong && survey[term].local == survey[term].text;
        if self.is_signature(term) {
            self.code_span(term);
        } else if is_strong && survey.kept(term).all(|part| !matches!(part.name(), "code" | "b" | "strong")) {
            self.strong(term);
        } else {
            self.children(term);
        }
        self.is_term = false;
        self.inline.line_break();
    }
}
