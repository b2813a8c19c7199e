//! A concept's Markdown as a tree that the reading pane builds elements from. No HTML passes through.
//!
//! A node is a string, or `[tag, attributes, children...]`. Besides HTML's own, `at` names a place in the page, and a
//! link within the docs has the `page` and the `fragment` that it leads to.

use pulldown_cmark::{Alignment, BlockQuoteKind, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::library::object;
use crate::okf::contents::Concept;
use crate::okf::markdown::{EXTENSIONS, split_heading_id};

/// Below this depth only the text is kept, so that no page can exhaust a stack.
const MAX_DEPTH: usize = 40;

/// `reference` names a concept by its number.
pub(crate) fn of(concept: &Concept, reference: &dyn Fn(usize) -> String) -> Value {
    let open = vec![vec!["div".into(), json!({})]];
    let mut tree =
        Builder { concept, reference, open, too_deep: 0, headings: 0, columns: Vec::new(), in_anchor: false };
    for (event, span) in Parser::new_ext(&concept.body, EXTENSIONS | Options::ENABLE_GFM).into_offset_iter() {
        tree.take(event, &concept.body[span]);
    }
    tree.open.swap_remove(0).into()
}

struct Builder<'a> {
    concept: &'a Concept,
    reference: &'a dyn Fn(usize) -> String,
    /// The nodes that have begun, outermost first.
    open: Vec<Vec<Value>>,
    too_deep: usize,
    headings: usize,
    columns: Vec<Alignment>,
    /// Whether the last event was an `<a id="...">`, whose `</a>` is not shown either.
    in_anchor: bool,
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, source: &str) {
        let in_anchor = std::mem::take(&mut self.in_anchor);
        match event {
            Event::Start(tag) => {
                let (name, attributes) = self.element(tag);
                match self.open.len() < MAX_DEPTH {
                    true => self.open.push(vec![name.into(), object(attributes).into()]),
                    false => self.too_deep += 1,
                }
            }
            Event::End(_) if self.too_deep > 0 => self.too_deep -= 1,
            Event::End(tag) => {
                let mut node = self.open.pop().expect("events are balanced");
                if let (TagEnd::Heading(_), Some(Value::String(text))) = (tag, node.last_mut()) {
                    text.truncate(split_heading_id(text).0.len());
                }
                self.add(node.into());
            }
            Event::Text(text) | Event::Html(text) => self.add_text(&text),
            Event::SoftBreak => self.add_text(" "),
            Event::InlineMath(_) | Event::DisplayMath(_) => self.add_text(source),
            Event::Code(text) => self.add(json!(["code", {}, *text])),
            Event::InlineHtml(html) => self.add_tag(&html, in_anchor),
            Event::HardBreak => self.add(json!(["br", {}])),
            Event::Rule => self.add(json!(["hr", {}])),
            Event::TaskListMarker(is_done) => self.add_text(if is_done { "☑ " } else { "☐ " }),
            Event::FootnoteReference(name) => {
                self.add(json!(["sup", {}, ["a", {"fragment": format!("^{name}")}, *name]]));
            }
        }
    }

    fn element(&mut self, tag: Tag<'_>) -> (&'static str, Value) {
        let plain = |name| (name, json!({}));
        match tag {
            Tag::Heading { level, .. } => {
                self.headings += 1;
                let name = ["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1];
                (name, json!({"at": self.concept.anchors.get(self.headings - 1)}))
            }
            Tag::Paragraph => plain("p"),
            Tag::BlockQuote(kind) => ("blockquote", json!({"label": kind.map(alert_name)})),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => ("pre", json!({"label": info.split([' ', ',']).next()})),
            Tag::CodeBlock(CodeBlockKind::Indented) => plain("pre"),
            Tag::HtmlBlock => ("pre", json!({"class": "raw-html", "label": "raw HTML"})),
            Tag::List(Some(start)) => ("ol", json!({"start": start})),
            Tag::List(None) => plain("ul"),
            Tag::Item => plain("li"),
            Tag::FootnoteDefinition(name) => ("aside", json!({"at": format!("^{name}"), "label": *name})),
            Tag::Table(columns) => {
                self.columns = columns;
                plain("table")
            }
            Tag::TableHead | Tag::TableRow => plain("tr"),
            Tag::TableCell => self.cell(),
            Tag::Emphasis => plain("em"),
            Tag::Strong => plain("strong"),
            Tag::Strikethrough => plain("del"),
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                ("a", json!({"href": format!("mailto:{dest_url}")}))
            }
            Tag::Link { dest_url, .. } => self.link(&dest_url),
            Tag::Image { dest_url, .. } => ("span", json!({"class": "image", "title": shown(&dest_url)})),
            _ => plain("span"),
        }
    }

    fn cell(&self) -> (&'static str, Value) {
        let mut children = self.open.iter().rev().map(|node| node.len() - 2);
        let column = children.next().unwrap_or(0);
        let row = children.next().unwrap_or(0);
        let class = match self.columns.get(column) {
            Some(Alignment::Center) => Some("center"),
            Some(Alignment::Right) => Some("right"),
            _ => None,
        };
        (if row == 0 { "th" } else { "td" }, json!({"class": class}))
    }

    fn link(&self, target: &str) -> (&'static str, Value) {
        let has = |scheme: &&str| target.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
        match self.concept.leads.get(target) {
            Some((page, fragment)) => ("a", json!({"page": (self.reference)(*page), "fragment": fragment})),
            None if ["http://", "https://", "mailto:"].iter().any(has) => ("a", json!({"href": target})),
            None => ("span", json!({"class": "dead-link", "title": format!("Not a page here: {}", shown(target))})),
        }
    }

    /// Line breaks and anchors are how Markdown has to write those. Any other tag is shown as it is written.
    fn add_tag(&mut self, html: &str, in_anchor: bool) {
        let attribute = html.strip_prefix("<a id=\"").or_else(|| html.strip_prefix("<a name=\""));
        match attribute.and_then(|rest| rest.strip_suffix("\">")).filter(|id| !id.contains('"')) {
            Some(id) => {
                self.add(json!(["span", {"at": id}]));
                self.in_anchor = true;
            }
            None if html == "</a>" && in_anchor => {}
            None if matches!(html, "<br>" | "<br/>" | "<br />") => self.add(json!(["br", {}])),
            None => self.add(json!(["span", {"class": "raw-html"}, html])),
        }
    }

    fn add_text(&mut self, text: &str) {
        match self.open.last_mut().and_then(|node| node.last_mut()) {
            Some(Value::String(before)) => before.push_str(text),
            _ => self.add(text.into()),
        }
    }

    fn add(&mut self, node: Value) {
        self.open.last_mut().expect("the root stays open").push(node);
    }
}

fn alert_name(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}

/// An address for a tooltip. A `data:` one can be megabytes long.
fn shown(address: &str) -> &str {
    &address[..address.floor_char_boundary(200)]
}

#[cfg(test)]
mod tests {
    use crate::okf::contents::Contents;

    use super::*;

    /// The tree of the first of two pages in a plain folder, after its title.
    fn tree(markdown: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.md"), format!("# A\n\n{markdown}")).unwrap();
        std::fs::write(folder.path().join("b c.md"), "# B\n\n## Set up").unwrap();
        let concepts = Contents::read(folder.path()).unwrap().concepts;
        let tree = of(&concepts[0], &|number| concepts[number].card.id.clone());
        tree.as_array().unwrap()[3..].iter().map(Value::to_string).collect::<String>().replace('"', "'")
    }

    #[test]
    fn markdown_becomes_elements_and_html_becomes_text() {
        for (markdown, expected) in [
            ("## A {#own}\n## A", "['h2',{'at':'own'},'A']['h2',{'at':'a-1'},'A']"),
            ("```sql\na < b\n```", r"['pre',{'label':'sql'},'a < b\n']"),
            (
                "a|b\n-|-:\n1<br>2|3",
                "['table',{},['tr',{},['th',{},'a'],['th',{'class':'right'},'b']],\
                 ['tr',{},['td',{},'1',['br',{}],'2'],['td',{'class':'right'},'3']]]",
            ),
            ("> [!TIP]\n> $5 or $6", "['blockquote',{'label':'Tip'},['p',{},'$5 or $6']]"),
            ("x <a id=\"y\"></a><i>", "['p',{},'x ',['span',{'at':'y'}],['span',{'class':'raw-html'},'<i>']]"),
            ("<div>\nx</div>", r"['pre',{'class':'raw-html','label':'raw HTML'},'<div>\nx</div>']"),
            ("![a](//b.example/c)", "['p',{},['span',{'class':'image','title':'//b.example/c'},'a']]"),
        ] {
            assert_eq!(tree(markdown), expected);
        }
    }

    #[test]
    fn links_lead_to_pages_or_the_web_or_nowhere() {
        for (markdown, expected) in [
            ("[x](b%20c.md#set-up)", "'a',{'page':'b c','fragment':'set-up'}"),
            ("[[B#Set up|x]]", "'a',{'page':'b c','fragment':'set-up'}"),
            ("[x](#a)", "'a',{'page':'a','fragment':'a'}"),
            ("[x](HTTPS://example.org)", "'a',{'href':'HTTPS://example.org'}"),
            ("[x](javascript:go)", "'span',{'class':'dead-link','title':'Not a page here: javascript:go'}"),
            ("[x](gone.md)", "'span',{'class':'dead-link','title':'Not a page here: gone.md'}"),
        ] {
            assert_eq!(tree(markdown), format!("['p',{{}},[{expected},'x']]"));
        }
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let tree = tree(&format!("{} deep\n\nafter", ">".repeat(5000)));
        assert_eq!(tree.matches("blockquote").count(), MAX_DEPTH - 1);
        assert!(tree.contains("'deep'") && tree.ends_with("]['p',{},'after']"), "{tree}");
    }
}
