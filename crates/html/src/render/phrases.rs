//! What stands inside a line: text, emphasis, code, links and images.

use std::mem;

use super::Renderer;
use crate::markdown::{Inline, Place, Style};
use crate::maths::Formula;
use crate::names::Kinds;
use crate::tree::Node;

impl<'a> Renderer<'a, '_> {
    pub(super) fn text(&mut self, mut text: &str) {
        while let Some((before, formula, after)) = self.has_formulas_in_text.then(|| Formula::split(text)).flatten() {
            self.inline.text(before, &self.style);
            self.formula(&formula);
            text = after;
        }
        self.inline.text(text, &self.style);
    }

    pub(super) fn phrase(&mut self, node: Node<'a>) {
        let holds = self.survey[node];
        match node.name() {
            "br" => self.line_break(),
            "img" => self.image(node),
            "a" => self.link(node),
            "code" | "kbd" | "samp" | "tt" if holds.blocks == 0 => self.code_span(node),
            "span" if node.attr("class") == Some("code") && holds.blocks == 0 => self.code_span(node),
            "b" | "strong" => self.strong(node),
            "i" if self.inline.is_empty()
                && is_in_item(node)
                && let Some(is_checked) = drawn_checkbox(node) =>
            {
                self.checkbox(is_checked);
            }
            "i" | "em" | "var" | "dfn" | "cite" => {
                self.styled(node, Style { is_emphasised: true, ..self.style.clone() })
            }
            "s" | "del" | "strike" => self.styled(node, Style { is_struck: true, ..self.style.clone() }),
            "q" => self.enclosed(node, "“", "”"),
            "rt" => self.enclosed(node, "(", ")"),
            "sup" | "sub" if holds.linked == 0 && holds.text > 0 => self.index(node),
            "input" if node.attr("type") == Some("checkbox") && self.inline.is_empty() && is_in_item(node) => {
                self.checkbox(node.attr("checked").is_some());
            }
            "span" if self.survey.is_separator(node) => self.inline.space(),
            // The label of a tab that stands just before its panel.
            "label" if node.attr("for").is_some() => self.label(&self.survey.line(node)),
            // A line that only a style sheet makes one.
            "span" if self.survey.is(node, Kinds::LINE) => {
                self.children(node);
                self.inline.line_break();
            }
            _ => self.children(node),
        }
    }

    fn checkbox(&mut self, is_checked: bool) {
        self.inline.raw(if is_checked { "[x]" } else { "[ ]" }, &Style::default());
        self.inline.space();
    }

    fn line_break(&mut self) {
        if self.inline.line_break() {
            self.end_paragraph();
        }
    }

    pub(super) fn strong(&mut self, node: Node<'a>) {
        self.styled(node, Style { is_strong: self.place != Place::Heading, ..self.style.clone() });
    }

    fn styled(&mut self, node: Node<'a>, style: Style) {
        let outer = mem::replace(&mut self.style, style);
        self.children(node);
        self.style = outer;
    }

    fn enclosed(&mut self, node: Node<'a>, opening: &str, closing: &str) {
        self.inline.text(opening, &self.style);
        self.children(node);
        self.inline.text(closing, &self.style);
    }

    /// A raised or lowered text, marked so that 2 to the 31st does not become 231.
    fn index(&mut self, node: Node<'a>) {
        let text = self.survey.line(node);
        let sign = if node.name() == "sup" { "^" } else { "_" };
        let is_linked = self.style.link.is_some() && self.inline.plain().ends_with(|c: char| !c.is_alphanumeric());
        if is_linked
            || self.inline.is_empty()
            || matches!(text.as_str(), "st" | "nd" | "rd" | "th")
            || !text.starts_with(|c: char| c.is_alphanumeric() || "-−+".contains(c))
        {
            self.children(node);
        } else if text.chars().skip(1).all(char::is_alphanumeric) {
            self.enclosed(node, sign, "");
        } else {
            self.enclosed(node, &format!("{sign}("), ")");
        }
    }

    fn link(&mut self, node: Node<'a>) {
        let style = self.linked(node);
        self.styled(node, style);
    }

    fn linked(&mut self, link: Node<'a>) -> Style {
        let target = link.attr("href").filter(|_| !(self.is_term && self.survey.is_local_link(link)));
        let address = target.and_then(|target| self.resolver.destination(target));
        self.spent += address.as_ref().map_or(0, String::len) + self.style.link.as_deref().map_or(0, str::len);
        Style { link: address.map(Into::into).or_else(|| self.style.link.clone()), ..self.style.clone() }
    }

    /// Markdown has no markup inside code, so only a link that the code starts with is kept, around all of it.
    pub(super) fn code_span(&mut self, node: Node<'a>) {
        let survey = self.survey;
        let inside = |text: Node<'a>| text.ancestors().take_while(move |it| *it != node);
        let first = (survey[node].linked > 0 && !node.is_block()).then(|| survey.first_text(node)).flatten();
        let style = match first.and_then(|text| inside(text).find(|it| it.name() == "a")) {
            Some(link) => self.linked(link),
            None => self.style.clone(),
        };
        for part in node.descendants().skip(1).filter(|part| part.text().is_none()) {
            self.anchors.note(survey, part);
        }
        let is_spaced = |text: Option<Node<'a>>, edge: fn(&str) -> &str| {
            text.and_then(Node::text).is_some_and(|text| edge(text).len() < text.len())
        };
        if is_spaced(node.descendants().find(|it| it.text().is_some()), str::trim_start) {
            self.inline.space();
        }
        self.inline.code(&survey.line(node), &style);
        if is_spaced(node.descendants().next_back(), str::trim_end) {
            self.inline.space();
        }
    }

    fn image(&mut self, node: Node<'a>) {
        let alt = node.attr("alt");
        let is_small = |side| node.attr(side).and_then(|pixels| pixels.parse::<u32>().ok()).is_some_and(|it| it <= 24);
        let is_sign = node.classes().any(|class| class.ends_with("moji")) || (is_small("width") && is_small("height"));
        let sources = ["data-src", "src"].into_iter().filter_map(|key| node.attr(key));
        let source =
            sources.filter(|_| !is_sign && self.place != Place::Heading).find_map(|it| self.resolver.destination(it));
        let Some(source) = source else { return self.inline.text(alt.unwrap_or_default(), &self.style) };
        let mut label = Inline::default();
        label.text(&alt.unwrap_or_default().replace('[', "(").replace(']', ")"), &Style::default());
        self.inline.raw(&format!("![{}]({source})", label.take(Place::Heading)), &self.style);
    }
}

fn is_in_item(node: Node<'_>) -> bool {
    node.attr("id").is_none() && node.ancestors().take(3).any(|it| it.name() == "li")
}

/// Whether the box is ticked, if the element is the icon of one.
fn drawn_checkbox(icon: Node<'_>) -> Option<bool> {
    let class = icon.classes().find(|class| class.starts_with("fa-square") || class.starts_with("fa-check-square"))?;
    (icon.span().len() == 1).then(|| class.contains("check"))
}
