//! The ids that links can point at. Each waits for the end of the next line of text, so that it splits no sentence.

use std::collections::HashSet;

use crate::hidden;
use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::Node;

const MAX_ID_BYTES: usize = 300;
const BADGE_BYTES: u32 = 60;

pub(super) struct Anchors<'a> {
    /// The fragments of the page's links to itself.
    linked: HashSet<&'a str>,
    seen: HashSet<&'a str>,
    waiting: Vec<&'a str>,
    /// Those of a section that has a label or a badge above its heading.
    for_heading: Vec<&'a str>,
    slugs: HashSet<String>,
}

impl<'a> Anchors<'a> {
    pub(super) fn new(survey: &Survey<'a>) -> Self {
        let links = survey.root.descendants().filter(|node| survey.is_local_link(*node));
        let linked = links.filter_map(|link| Some(link.attr("href")?.split_once('#')?.1)).collect();
        Self { linked, seen: HashSet::new(), waiting: Vec::new(), for_heading: Vec::new(), slugs: HashSet::new() }
    }

    pub(super) fn note(&mut self, survey: &Survey<'a>, node: Node<'a>) {
        for id in node.ids() {
            let is_frame = matches!(node.name(), "html" | "body" | "input" | "label" | "button")
                || survey.is_landmark(node)
                || survey.is(node, Kinds::CONTENT | Kinds::HEADER | Kinds::TABS)
                || node.role() == "tabpanel";
            let is_for_scripts = id.starts_with("__") || id.starts_with([':', '«']) || id.starts_with("radix-");
            let is_index_mark = node.attr("class") == Some("indexterm") && id.starts_with("id");
            let is_husk = node.is_block()
                && survey[node].is_empty()
                && (node.span().len() > 2 || node.attrs().count() > 2 || id == "footnotes");
            let is_unused = (is_index_mark || is_husk) && !self.linked.contains(id);
            let is_usable = (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains(char::is_control);
            if is_usable && !is_frame && !is_for_scripts && !is_unused && self.seen.insert(id) {
                let above =
                    survey.parts(node).take_while(|part| survey[*part].headings == 0).map(|part| survey[part].text);
                let opens_section =
                    survey[node].headings > 0 && node.heading_level().is_none() && above.sum::<u32>() < BADGE_BYTES;
                if opens_section { self.for_heading.push(id) } else { self.waiting.push(id) }
            }
        }
    }

    /// A permalink is dropped, but is often the very element that has the id.
    pub(super) fn note_dropped(&mut self, survey: &Survey<'a>, node: Node<'a>) {
        for part in node.descendants().take(4).filter(|part| part.name() == "a") {
            if part.span().len() == 1 || hidden::is_permalink(survey, part) {
                self.note(survey, part);
            }
        }
    }

    /// The title moves to the top, with the ids of the sections that it opens.
    pub(super) fn note_title(&mut self, survey: &Survey<'a>, heading: Node<'a>, top: Node<'a>) {
        let opened = heading.ancestors().take_while(|section| top.contains(*section));
        opened.chain([heading]).for_each(|node| self.note(survey, node));
    }

    /// In code, ids that end in a digit number its lines. The others mark definitions.
    pub(super) fn note_code(&mut self, survey: &Survey<'a>, listing: Node<'a>) {
        let is_numbered = |node: &Node<'_>| node.ids().any(|id| id.ends_with(|c: char| c.is_ascii_digit()));
        let is_line =
            |node: &Node<'_>| is_numbered(node) && !node.attr("class").is_some_and(|it| it == "co" || it == "target");
        survey.kept(listing).filter(|node| !is_line(node)).for_each(|node| self.note(survey, node));
    }

    pub(super) fn take(&mut self) -> String {
        let escaped =
            |id: &str| id.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('|', "&#124;");
        self.waiting.drain(..).flat_map(|id| ["<a id=\"".to_owned(), escaped(id), "\"></a>".to_owned()]).collect()
    }

    /// Leaves out the id that any reader of Markdown gives this heading anyway.
    pub(super) fn take_for_heading(&mut self, text: &str) -> String {
        self.waiting.append(&mut self.for_heading);
        let kept = text.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
        let slug = kept.collect::<String>().to_lowercase().replace(' ', "-");
        if !self.slugs.contains(&slug) {
            self.waiting.retain(|id| *id != slug);
            self.slugs.insert(slug);
        }
        self.take()
    }
}
