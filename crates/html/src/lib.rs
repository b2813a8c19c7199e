//! HTML pages as clean Markdown, with what a crawler needs to know about them.

mod bars;
mod charset;
mod code;
mod content;
mod hidden;
mod links;
mod markdown;
mod maths;
mod names;
mod parse;
mod render;
mod survey;
mod tabs;
mod tree;

use url::Url;

pub use charset::encoding;
pub use markdown::fenced;
pub use parse::Limit;

use links::Resolver;
use survey::Survey;
use tree::Node;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    /// The heading that names the page, else `<title>`.
    pub title: Option<String>,
    /// The main content. With an address for the page, its links are absolute, or a bare `#fragment`.
    pub markdown: String,
    /// Where the whole page links to, navigation included: `http` and `https` only, without fragments, once each and
    /// in document order.
    pub links: Vec<Url>,
    /// Where a `<meta http-equiv="refresh">` sends the reader.
    pub refresh: Option<Url>,
    /// The page has next to no text, and scripts that would supply it.
    pub needs_scripts: bool,
    /// The limit at which reading stopped. The other fields describe what came before it.
    pub cut_off: Option<Limit>,
}

/// Reads a page as a browser without scripts would. `address` is the URL that answered; without one, links stay as
/// they are written.
pub fn convert(html: &str, address: Option<&Url>) -> Page {
    let (tree, cut_off) = parse::parse(html);
    let root = tree.root();
    let resolver = Resolver::new(root, address);
    let mut survey = Survey::of(root);
    code::mark_listings(&mut survey);
    let tab_labels = tabs::pair(&mut survey);
    hidden::drop_unseen(&mut survey, &tab_labels);
    let content = content::select(&mut survey);
    let (markdown, is_whole) = render::markdown(&survey, &content, &tab_labels, &resolver);

    let is_refresh = |node: &Node<'_>| {
        node.name() == "meta" && node.attr("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh"))
    };
    let mut refreshes = root.descendants().filter(is_refresh).filter_map(|meta| meta.attr("content"));
    let refresh = refreshes.find_map(|content| resolver.web(links::refresh_target(content)?));
    Page {
        needs_scripts: refresh.is_none() && content.is_shell,
        title: content.title,
        markdown,
        links: resolver.links(root),
        refresh,
        cut_off: cut_off.or((!is_whole).then_some(Limit::Size)),
    }
}
