//! One address, followed to its page and converted. Visits run side by side, and share nothing but the client.

use std::panic::{AssertUnwindSafe, catch_unwind};

use url::Url;

use super::address;
use super::client::{Client, Document, MAX_REDIRECTS, PAGE_MIB, Reply, Request};
use super::ledger::{Earlier, Entry, Lack};
use super::report::Miss;
use crate::okf::{Content, WebPage};

const MAX_LINKS: usize = 20_000;
/// A page with more text than this is worth keeping, even if a `<meta>` sends its readers on.
const MAX_SIGNPOST_BYTES: usize = 1000;

pub(super) struct Visitor<'a> {
    pub(super) client: &'a Client<'a>,
    pub(super) earlier: &'a Earlier,
}

pub(super) struct Visit {
    /// Each address that sent the visit on.
    pub(super) forwards: Vec<(Url, Entry)>,
    pub(super) outcome: Result<Arrival, Miss>,
}

pub(super) struct Arrival {
    pub(super) url: Url,
    /// Its links are not set yet.
    pub(super) entry: Entry,
    pub(super) links: Vec<Url>,
    /// None if it lacks text, or if it was not downloaded and the bundle has no copy.
    pub(super) page: Option<WebPage>,
    pub(super) was_downloaded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Html,
    Markdown,
    Text,
}

impl Format {
    fn of(content_type: &str, url: &Url) -> Option<Self> {
        let kind = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let is_named_markdown = url.path().ends_with(".md") || url.path().ends_with(".mdx");
        match kind.as_str() {
            "" | "text/plain" | "application/octet-stream" if is_named_markdown => Some(Self::Markdown),
            "" | "text/html" | "application/xhtml+xml" => Some(Self::Html),
            "text/plain" => Some(Self::Text),
            kind => kind.contains("markdown").then_some(Self::Markdown),
        }
    }
}

impl Visitor<'_> {
    /// Asks only whether a page has changed if `is_conditional`, and follows the redirects that `may_follow` accepts.
    pub(super) fn visit(&self, url: &Url, is_conditional: bool, may_follow: &dyn Fn(&Url) -> bool) -> Visit {
        let mut forwards = Vec::new();
        // The crawl waits for every visit, so one must end with an outcome whatever happens.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.follow(url, is_conditional, may_follow, &mut forwards)));
        let outcome = outcome.unwrap_or_else(|_| Err(Miss::failed(url, "it hit a bug in Forge")));
        Visit { forwards, outcome: outcome.map_err(|miss| miss.about(url)) }
    }

    fn follow(
        &self,
        url: &Url,
        is_conditional: bool,
        may_follow: &dyn Fn(&Url) -> bool,
        forwards: &mut Vec<(Url, Entry)>,
    ) -> Result<Arrival, Miss> {
        let (mut at, mut time_left) = (url.clone(), self.client.page_time());
        loop {
            self.client.permit(&at)?;
            let known = self.earlier.entry(&at).filter(|_| is_conditional);
            let known = known.filter(|entry| entry.validators.conditions().next().is_some());
            let wants = |content_type: &str| Format::of(content_type, &at).is_some();
            let request =
                Request { validators: known.map(|entry| &entry.validators), wants: &wants, max_mib: PAGE_MIB };
            let arrival = match self.client.get(&at, &request, &mut time_left)? {
                Reply::Document(document) => convert(at, document)?,
                Reply::NotModified => self.recall(at, known.cloned().unwrap_or_default()),
                Reply::Redirect(next) => self.recall(at, Entry { forward: Some(next.into()), ..Entry::default() }),
            };
            let Some(next) = arrival.entry.forward.as_ref().and_then(|next| Url::parse(next).ok()) else {
                return Ok(arrival);
            };
            forwards.push((arrival.url, arrival.entry));
            if forwards.iter().any(|(earlier, _)| *earlier == next) {
                return Err(Miss::failed(url, "it redirects in a circle"));
            }
            if forwards.len() > MAX_REDIRECTS {
                return Err(Miss::failed(url, format!("it redirects more than the limit of {MAX_REDIRECTS} times")));
            }
            if !may_follow(&next) {
                let reason = format!("it redirects to `{next}`, which is outside the crawl");
                return Err(Miss::skipped(url, reason).with_hint("start from that address instead"));
            }
            at = next;
        }
    }

    fn recall(&self, url: Url, entry: Entry) -> Arrival {
        let page = entry.file.as_ref().and_then(|_| self.earlier.page(&url)).cloned();
        Arrival {
            links: self.earlier.links_of(&entry),
            entry: Entry { file: None, ..entry },
            page,
            url,
            was_downloaded: false,
        }
    }
}

fn convert(url: Url, Document { content_type, validators, bytes }: Document) -> Result<Arrival, Miss> {
    let parameters = content_type.to_ascii_lowercase();
    let charset = parameters.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
    let charset = charset.map(|label| label.trim_matches([' ', '"', '\'']));
    let mut entry = Entry { validators, ..Entry::default() };
    let mut page_of = |text: &[u8], content: Content<'_>| {
        entry.text = Some(blake3::hash(text).to_hex()[..16].to_owned());
        let page = (!text.trim_ascii().is_empty()).then(|| WebPage::new(url.clone(), content));
        page.transpose().map_err(|reason| Miss::skipped(&url, reason))
    };
    let (page, links) = match Format::of(&content_type, &url) {
        Some(Format::Markdown) => {
            let page = page_of(&bytes, Content::Markdown { bytes: &bytes, charset })?;
            let links = page.iter().flat_map(WebPage::links).cloned().collect();
            (page, links)
        }
        Some(Format::Text) => (page_of(&bytes, Content::Text { bytes: &bytes, charset })?, Vec::new()),
        Some(Format::Html) | None => {
            let html = forge_html::convert(&forge_html::decode(&bytes, charset), Some(&url));
            let next = html.refresh.and_then(address::normal).filter(|next| *next != url);
            if next.is_some() && html.markdown.len() <= MAX_SIGNPOST_BYTES {
                entry.forward = next.map(String::from);
                (None, Vec::new())
            } else {
                let text = if html.needs_scripts { "" } else { &html.markdown };
                let page = page_of(text.as_bytes(), Content::Html { title: html.title, markdown: text })?;
                entry.cut_off = html.cut_off.map(|limit| limit.to_string());
                entry.lack = html.needs_scripts.then_some(Lack::NeedsScripts);
                (page, html.links.into_iter().chain(next).collect())
            }
        }
    };
    entry.lack = entry.lack.or((page.is_none() && entry.forward.is_none()).then_some(Lack::Empty));
    let links = links.into_iter().filter_map(address::normal).take(MAX_LINKS).collect();
    Ok(Arrival { url, entry, links, page, was_downloaded: true })
}
