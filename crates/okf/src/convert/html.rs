//! The main content of an HTML file as Markdown.

use encoding_rs::{Encoding, UTF_8};
use forge_search::budget;
use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};
use scraper::{ElementRef, Html, Node, Selector};

use crate::markdown::tags::{self, Tag};

/// The converter recurses, so a deeper page is refused.
const MAX_DEPTH: usize = 200;
const TOO_DEEP: &str = "its elements nest deeper than the limit of 200";
const CONTENT: &[&str] = &["main", "article", "[role=main]", ".markdown-body", ".docs-content"];
const NEVER_CONTENT: &[&str] = &["script", "style", "noscript", "template", "svg", "nav", "footer", "button"];
/// Inside the content these hold its title and its notes. Around it, they are furniture.
const FURNITURE: &[&str] = &["header", "aside"];

pub(super) struct Page {
    pub(super) title: Option<String>,
    pub(super) markdown: String,
}

/// The legacy encoding that a `<meta>` near the top names.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_ascii_lowercase();
    let label =
        head.split_once("charset=")?.1.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', ';', '>', '/']).next()?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.output_encoding() != UTF_8)
}

pub(super) fn convert(html: &str) -> Result<Page, String> {
    refuse_runaway_nesting(html)?;
    let document = Html::parse_document(html);
    let first = |selector: &str| document.select(&Selector::parse(selector).expect("a valid selector")).next();
    let text = |element: ElementRef<'_>| {
        Some(budget::line(&element.text().collect::<String>(), 300)).filter(|text| !text.is_empty())
    };
    let content = CONTENT.iter().find_map(|selector| first(selector));
    let mut cleaner = Cleaner { html: String::new(), dropped: if content.is_some() { &[] } else { FURNITURE } };
    cleaner.add_children(content.or_else(|| first("body")).unwrap_or(document.root_element()), 0)?;
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let markdown =
        HtmlToMarkdown::builder().options(options).build().convert(&cleaner.html).map_err(|error| error.to_string())?;
    Ok(Page { title: first("h1").and_then(text).or_else(|| first("title").and_then(text)), markdown })
}

/// The parser takes time in the square of the depth, so the worst pages must not reach it.
fn refuse_runaway_nesting(html: &str) -> Result<(), String> {
    const SELF_CLOSING: &str =
        "area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr";
    let (mut depth, mut deepest) = (0_usize, 0);
    tags::push_text(&mut String::new(), html, |tag: &Tag<'_>, _| {
        if !tag.is_empty && !SELF_CLOSING.split(' ').any(|name| name.eq_ignore_ascii_case(tag.name)) {
            depth = if tag.closes { depth.saturating_sub(1) } else { depth + 1 };
            deepest = deepest.max(depth);
        }
    });
    if deepest > 20 * MAX_DEPTH { Err(TOO_DEEP.to_owned()) } else { Ok(()) }
}

/// Writes the content out again, in the forms that the converter knows.
struct Cleaner {
    html: String,
    dropped: &'static [&'static str],
}

impl Cleaner {
    fn add_children(&mut self, parent: ElementRef<'_>, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(TOO_DEEP.to_owned());
        }
        for child in parent.children() {
            match ElementRef::wrap(child) {
                Some(element) => self.add_element(element, depth)?,
                None => self.html.push_str(&escape(child.value().as_text().map_or("", |text| text))),
            }
        }
        Ok(())
    }

    fn add_element(&mut self, element: ElementRef<'_>, depth: usize) -> Result<(), String> {
        let name = element.value().name();
        let is_permalink = || {
            element.attr("href").is_some_and(|target| target.starts_with('#'))
                && !element.text().any(|text| text.contains(char::is_alphanumeric))
        };
        if NEVER_CONTENT.contains(&name)
            || self.dropped.contains(&name)
            || element.attr("role") == Some("navigation")
            || is_permalink()
        {
            return Ok(());
        }
        if name == "pre" {
            self.add_code(element);
            return Ok(());
        }
        // Many generators wrap a heading's text in a link to itself.
        let in_heading =
            || element.parent().and_then(ElementRef::wrap).is_some_and(|parent| is_heading(parent.value().name()));
        if name == "a" && element.attr("href").is_none_or(|target| target.starts_with('#') && in_heading()) {
            return self.add_children(element, depth + 1);
        }
        self.html.extend(["<", name]);
        // An image in a `data:` address is many kilobytes that nobody can read.
        for (key, value) in element.value().attrs().filter(|(_, value)| !value.starts_with("data:")) {
            if ["href", "src", "alt", "start", "colspan", "rowspan"].contains(&key) {
                self.html.extend([" ", key, "=\"", &escape(value), "\""]);
            }
        }
        self.html.push('>');
        self.add_children(element, depth + 1)?;
        // A browser reads `</br>` as a second break.
        if name != "br" {
            self.html.extend(["</", name, ">"]);
        }
        Ok(())
    }

    /// Any `<pre>` is code, whatever a highlighter has put inside it.
    fn add_code(&mut self, pre: ElementRef<'_>) {
        let around =
            pre.child_elements().take(1).chain([pre]).chain(pre.ancestors().filter_map(ElementRef::wrap).take(2));
        let language = around.flat_map(|element| element.value().classes()).find_map(|class| {
            ["language-", "lang-", "highlight-"].iter().find_map(|prefix| class.strip_prefix(prefix))
        });
        let class = language.map_or(String::new(), |language| format!(" class=\"language-{}\"", escape(language)));
        let code = pre.descendants().map(|node| match node.value() {
            Node::Text(text) => text,
            Node::Element(element) if element.name() == "br" => "\n",
            _ => "",
        });
        self.html.extend(["<pre><code", &class, ">", &escape(&code.collect::<String>()), "</code></pre>"]);
    }
}

fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
