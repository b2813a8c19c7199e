//! A page of a website as a concept, with its links held as addresses until the other pages are known.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use url::Url;

use super::rewrite;
use crate::okf::convert::Draft;
use crate::okf::fields::{self, Fields};
use crate::okf::format::Format;
use crate::okf::markdown::Scan;
use crate::okf::paths;

#[derive(Clone)]
pub struct WebPage {
    url: Url,
    fields: Fields,
    /// Shared, since a refresh takes most pages over from the last crawl.
    body: Arc<str>,
    has_lost_links: bool,
}

/// Links are found anew when they are needed, since they can take more memory than a page's text.
struct Link {
    span: Range<usize>,
    url: Url,
    /// As it was written, since parsing would encode it.
    fragment: Option<String>,
    /// It means nothing outside the site, so it must be replaced even if its page is not in the bundle.
    is_relative: bool,
}

impl WebPage {
    /// From an HTML page that is already converted.
    pub(crate) fn of_html(url: &Url, title: Option<String>, markdown: &str) -> Self {
        Self::new(url.clone(), Draft::of_html(&file_name(url), title, markdown))
    }

    pub(crate) fn of_text(url: &Url, format: Format, text: &str) -> Self {
        Self::new(url.clone(), Draft::of_text(&file_name(url), format, text))
    }

    fn new(url: Url, draft: Draft) -> Self {
        let mut fields = draft.fields(Some(""));
        fields["resource"] = url.as_str().into();
        Self { url, fields, body: draft.body.as_str().into(), has_lost_links: false }
    }

    /// A concept that was written earlier. `addresses` has the resource of each concept of its bundle, by path.
    pub(super) fn stored(path: &str, fields: Fields, body: &str, addresses: &HashMap<String, Url>) -> Self {
        let url = addresses[path].clone();
        let body = body.trim().to_owned();
        let has_lost_links = Cell::new(false);
        let resolve = |target: &str| {
            let inside = paths::of_link(target)
                .and_then(|link| paths::join(paths::split(path).0, &paths::percent_decoded(link)))
                .and_then(|path| addresses.get(&path));
            has_lost_links.set(has_lost_links.get() || inside.is_none() && !paths::is_external(target));
            inside.cloned().or_else(|| url.join(target).ok())
        };
        let links = links(&body, resolve);
        let relative = links.iter().filter(|link| link.is_relative);
        let body = rewrite::edited(&body, relative.map(|link| (&link.span, link.absolute())));
        Self { url, fields, body: body.into(), has_lost_links: has_lost_links.get() }
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn title(&self) -> &str {
        self.entry().0
    }

    pub(crate) fn markdown(&self) -> &str {
        &self.body
    }

    /// Where its text links to.
    pub(crate) fn links(&self) -> impl Iterator<Item = Url> {
        links(&self.body, |target| self.url.join(target).ok()).into_iter().map(|link| link.url)
    }

    /// Whether it was read back from a bundle that lacks a file it links to, so that the link's address is unknown.
    pub(crate) fn has_lost_links(&self) -> bool {
        self.has_lost_links
    }

    /// The source path that its name in the bundle is made from.
    pub(super) fn source(&self) -> String {
        format!("{}.md", stem_of(&self.url))
    }

    /// Its title and description.
    pub(super) fn entry(&self) -> (&str, &str) {
        let field = |key| fields::text(&self.fields, key);
        (field("title").unwrap_or(self.url.as_str()), field("description").unwrap_or_default())
    }

    pub(super) fn frontmatter(&self, timestamp: &str) -> String {
        let mut fields = self.fields.clone();
        fields::stamp(&mut fields, timestamp);
        fields::render(&fields)
    }

    /// The body for the concept at `path`. `find` gives the path of an address that is in the bundle.
    pub(super) fn body<'a>(&self, path: &str, find: impl Fn(&Url) -> Option<&'a str>) -> String {
        let links = links(&self.body, |target| self.url.join(target).ok());
        let edits = links.iter().filter_map(|link| {
            let address = match find(&link.url) {
                Some(target) => rewrite::address(path, target, link.fragment.as_deref()),
                None => link.is_relative.then(|| link.absolute())?,
            };
            Some((&link.span, address))
        });
        rewrite::edited(&self.body, edits)
    }
}

impl Link {
    fn absolute(&self) -> String {
        let fragment = self.fragment.as_ref().map(|fragment| format!("#{fragment}"));
        rewrite::enclosed(&format!("{}{}", self.url, fragment.unwrap_or_default()))
    }
}

fn links(body: &str, resolve: impl Fn(&str) -> Option<Url>) -> Vec<Link> {
    let scan = Scan::of(body);
    let links = scan.destinations.iter().filter_map(|destination| {
        let (address, fragment) = destination.target.split_once('#').unwrap_or((&destination.target, ""));
        Some(Link {
            span: destination.span.clone(),
            url: resolve(Some(address).filter(|address| !address.is_empty())?)?,
            fragment: (!fragment.is_empty()).then(|| fragment.into()),
            is_relative: address.starts_with("//") || !paths::is_external(address),
        })
    });
    links.collect()
}

/// What the page would be called as a file, from which a title, a type and tags are inferred.
fn file_name(url: &Url) -> String {
    let stem = paths::percent_decoded(stem_of(url).trim_matches('/'));
    format!("{}.md", if stem.is_empty() { url.host_str().unwrap_or_default() } else { &stem })
}

/// The address's path without the extension of a page. Any other ending, as in `/v1.2`, is part of the name.
fn stem_of(url: &Url) -> &str {
    let path = url.path();
    let is_page = ["md", "mdx", "html", "htm", "txt"].contains(&paths::extension(path).as_str());
    if is_page { paths::without_extension(path) } else { path }
}
