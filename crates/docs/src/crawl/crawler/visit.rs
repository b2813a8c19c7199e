//! One address, followed to its page and converted. Visits run side by side, and share nothing but the client.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::thread;

use encoding_rs::{Encoding, UTF_8};
use forge_base::text;
use url::Url;

use super::STACK_BYTES;
use super::address;
use super::client::{Client, Document, MAX_REDIRECTS, PAGE_MIB, Reply, Request};
use super::ledger::{Lack, LedgerEntry, PreviousCrawl};
use super::report::{Miss, MissKind};
use super::walls;
use crate::okf::format::Format;
use crate::okf::{WebPage, files};

const MAX_LINKS: usize = 20_000;
/// A page with more text than this is worth keeping, even if a `<meta>` sends its readers on.
const MAX_SIGNPOST_BYTES: usize = 1000;
/// Converting a page takes some twenty times its size, so larger ones take turns.
const LARGE_BYTES: usize = 512 << 10;
const ENCODING_HINT: &str = "the site must send UTF-8, or declare the encoding that it uses";

pub(super) struct Visitor<'a> {
    pub(super) client: &'a Client<'a>,
    pub(super) earlier: &'a PreviousCrawl,
    pub(super) converting_large: Mutex<()>,
}

pub(super) struct Visit {
    /// Each address that sent the visit on.
    pub(super) forwards: Vec<(Url, LedgerEntry)>,
    pub(super) outcome: Result<Arrival, Miss>,
}

pub(super) struct Arrival {
    pub(super) url: Url,
    /// Its links are not set yet.
    pub(super) entry: LedgerEntry,
    pub(super) links: Links,
    /// None if it lacks text, or if it was not downloaded and the bundle has no copy.
    pub(super) page: Option<WebPage>,
    pub(super) was_downloaded: bool,
}

/// A page's links, a line each. Many visits can wait at once, and so these take a third of the memory of `Url`s.
#[derive(Default)]
pub(super) struct Links(pub(super) String);

impl FromIterator<Url> for Links {
    fn from_iter<T: IntoIterator<Item = Url>>(urls: T) -> Self {
        let mut lines: String = urls.into_iter().map(|url| String::from(url) + "\n").collect();
        lines.shrink_to_fit();
        Self(lines)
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
        forwards: &mut Vec<(Url, LedgerEntry)>,
    ) -> Result<Arrival, Miss> {
        let mut at = url.clone();
        let mut time_left = self.client.page_time();
        loop {
            self.client.permit(&at)?;
            let known = self.earlier.entry(&at).filter(|_| is_conditional);
            let known = known.filter(|entry| entry.validators.conditions().next().is_some());
            let wants = |content_type: &str| format_of(content_type, &at).is_some();
            let request =
                Request { validators: known.map(|entry| &entry.validators), wants: &wants, max_mib: PAGE_MIB };
            let arrival = match self.client.get(&at, &request, &mut time_left)? {
                Reply::Document(document) if document.bytes.len() > LARGE_BYTES => self.convert_large(at, document)?,
                Reply::Document(document) => convert(at, document)?,
                Reply::NotModified => self.unchanged(at, known.cloned().unwrap_or_default()),
                Reply::Redirect(next) => {
                    self.unchanged(at, LedgerEntry { forward: Some(next.into()), ..LedgerEntry::default() })
                }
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
            if walls::is_sign_in(&next)
                && !walls::is_sign_in(url)
                && self.earlier.page(url).is_some()
                && !may_follow(&next)
            {
                return Err(Miss::new(MissKind::Denied, url, walls::REASON));
            }
            if !may_follow(&next) {
                let reason = format!("it redirects to `{next}`, which is outside the crawl");
                return Err(Miss::skipped(url, reason).with_hint("start from that address instead"));
            }
            at = next;
        }
    }

    /// On a thread that then ends, since the allocator keeps for each thread what that has freed.
    fn convert_large(&self, url: Url, document: Document) -> Result<Arrival, Miss> {
        let _turn = self.converting_large.lock();
        thread::scope(|scope| {
            let converter =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || convert(url.clone(), document));
            converter
                .map_err(|error| Miss::failed(&url, error.to_string()))?
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    fn unchanged(&self, url: Url, entry: LedgerEntry) -> Arrival {
        let page = entry.file.as_ref().and_then(|_| self.earlier.page(&url)).cloned();
        Arrival {
            links: self.earlier.links_of(&entry).into_iter().collect(),
            entry: LedgerEntry { file: None, ..entry },
            page,
            url,
            was_downloaded: false,
        }
    }
}

fn format_of(content_type: &str, url: &Url) -> Option<Format> {
    let kind = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let markdown = if url.path().ends_with(".mdx") { Format::Mdx } else { Format::Markdown };
    let is_named_markdown = url.path().ends_with(".md") || markdown == Format::Mdx;
    match kind.as_str() {
        "" | "text/plain" | "application/octet-stream" if is_named_markdown => Some(markdown),
        "" | "text/html" | "application/xhtml+xml" => Some(Format::Html),
        "text/plain" => Some(Format::Text),
        kind => kind.contains("markdown").then_some(markdown),
    }
}

fn convert(url: Url, Document { content_type, validators, bytes }: Document) -> Result<Arrival, Miss> {
    let parameters = content_type.to_ascii_lowercase();
    let charset = parameters.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
    let charset = charset.map(|label| label.trim_matches([' ', '"', '\'']));
    let format = format_of(&content_type, &url).unwrap_or(Format::Html);
    let decoded = if format == Format::Html {
        let encoding = forge_html::encoding(&bytes, charset);
        text::decode_as(&bytes, encoding).map(|decoded| decoded.text.into_owned()).map_err(|fault| fault.to_string())
    } else {
        files::decode(&bytes, charset.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8))
    };
    let mut text = decoded.map_err(|reason| Miss::failed(&url, reason).with_hint(ENCODING_HINT))?;

    let mut entry = LedgerEntry { validators, ..LedgerEntry::default() };
    let (page, links) = if format == Format::Html {
        let html = forge_html::convert(&text, Some(&url));
        let next = html.refresh.and_then(address::normal).filter(|next| *next != url);
        if next.is_some() && html.markdown.len() <= MAX_SIGNPOST_BYTES {
            entry.forward = next.map(String::from);
            return Ok(Arrival { url, entry, links: Links::default(), page: None, was_downloaded: true });
        }
        entry.cut_off = html.cut_off.map(|limit| limit.to_string());
        entry.lack = html.needs_scripts.then_some(Lack::NeedsScripts);
        text = if html.needs_scripts { String::new() } else { html.markdown };
        (WebPage::of_html(&url, html.title, &text), html.links.into_iter().chain(next).collect())
    } else {
        let page = WebPage::of_text(&url, format, &text);
        let links: Vec<Url> = page.links().collect();
        (page, links)
    };
    entry.text = Some(blake3::hash(text.as_bytes()).to_hex()[..16].to_owned());
    if text.trim_ascii().is_empty() {
        entry.lack.get_or_insert(Lack::Empty);
    }
    let page = entry.lack.is_none().then_some(page);
    let links = links.into_iter().filter_map(address::normal).take(MAX_LINKS).collect();
    Ok(Arrival { url, entry, links, page, was_downloaded: true })
}
