//! Admonitions, as quotes that start with their label.

use super::Renderer;
use crate::names::{self, Kinds};
use crate::survey::Survey;
use crate::tree::Node;

const MAX_LABEL_BYTES: u32 = 120;

pub(super) fn is_admonition(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let is_marked = |node: Node<'_>| {
        survey.is(node, Kinds::ADMONITION)
            || node.name() == "aside"
            || matches!(node.role(), "note" | "doc-tip" | "doc-notice")
    };
    let is_box = matches!(node.name(), "div" | "aside" | "section" | "blockquote" | "details" | "dl" | "p" | "table");
    let holds = survey[node];
    is_box
        && is_marked(node)
        && holds.text > 0
        && holds.top_headings == 0
        && !survey.is(node, Kinds::FOOTNOTE)
        && !is_fact_box(survey, node)
        && !node.ancestors().take_while(|it| survey[*it].text == holds.text).any(|it| it.is_block() && is_marked(it))
}

/// An "info box" of fields and their values.
fn is_fact_box(survey: &Survey<'_>, node: Node<'_>) -> bool {
    node.attr("class").is_some_and(|class| class.contains("box") && class.contains("info"))
        && survey.parts(node).all(|part| part.name() == "dl")
}

fn is_english(node: Node<'_>) -> bool {
    node.ancestors().find_map(|it| it.attr("lang")).is_some_and(|language| language.starts_with("en"))
}

impl<'a> Renderer<'a, '_> {
    pub(super) fn admonition(&mut self, node: Node<'a>) {
        let survey = self.survey;
        let hints =
            ["class", "data-callout", "data-callout-type", "data-type"].map(|key| node.attr(key).unwrap_or_default());
        // Some themes call every such box a hint.
        let kind = names::words(&hints.join(" "))
            .split(' ')
            .filter_map(names::admonition_label)
            .min_by_key(|kind| *kind == "Hint");
        let first = survey.first_text(node);
        let is_title = |it: &Node<'a>| {
            let is_titled =
                it.heading_level().is_some() || matches!(it.name(), "summary" | "dt") || survey.is(*it, Kinds::TITLE);
            is_titled && survey[*it].text <= MAX_LABEL_BYTES && survey[*it].text < survey[node].text
        };
        let title = first.and_then(|text| text.ancestors().take_while(|it| *it != node).filter(is_title).last());
        let says = |text: &str, kind: &str| text.to_ascii_lowercase().contains(&kind.to_ascii_lowercase());
        // In another language, one word is taken to be the kind.
        let is_own = |title: &str| {
            title.contains(' ')
                || (is_english(node)
                    && names::admonition_label(title.to_ascii_lowercase().trim_end_matches([':', '!'])).is_none())
        };
        let label = match (title.map(|title| survey.line(title)), kind) {
            (Some(title), Some(kind))
                if is_own(&title) && !says(&title, kind) && !matches!(kind, "Info" | "See also") =>
            {
                Some(format!("{kind}: {title}"))
            }
            (Some(title), _) => Some(title),
            (None, kind) => {
                let opening = first.and_then(Node::text).and_then(|text| text.split_whitespace().next());
                kind.filter(|kind| !says(opening.unwrap_or_default(), kind)).map(str::to_owned)
            }
        };
        self.within("> ".to_owned(), |this| {
            title.into_iter().flat_map(Node::descendants).for_each(|part| this.anchors.note(survey, part));
            this.label(&label.unwrap_or_default());
            this.written.extend(title);
            if node.name() == "table" {
                this.layout(node)
            } else {
                this.children(node)
            }
            this.written.retain(|written| Some(*written) != title);
        });
    }
}
