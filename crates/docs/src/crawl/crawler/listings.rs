//! The pages that a site lists in `llms.txt` and in sitemaps.

use std::collections::{HashSet, VecDeque};

use forge_base::text::decode_lossy;
use quick_xml::events::Event;
use url::Url;

use super::address;
use super::client::{self, Client, PAGE_MIB};
use super::report::{Miss, MissKind};
use super::scope::Scope;
use crate::okf::WebPage;
use crate::okf::format::Format;

const MAX_SITEMAPS: usize = 25;
const SITEMAP_MIB: u64 = 50;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

#[derive(Default)]
pub(super) struct Listed {
    /// Those of `llms.txt`, then those of sitemaps: first under the start path, then elsewhere.
    pub(super) pages: Vec<Url>,
    /// Lists that may exist, and could not be read.
    pub(super) failures: Vec<Miss>,
}

/// Only the start page's origin is asked. Reading stops once `wanted` pages under the start path are known.
pub(super) fn find(client: &Client<'_>, scope: &Scope, wanted: usize) -> Listed {
    let mut failures = Vec::new();
    let mut fetch = |url: &Url, max_mib: u64| {
        let may_ask = |url: &Url| scope.is_on_origin(url) && client.permit(url).is_ok();
        let read = |bytes: Vec<u8>| {
            if bytes.starts_with(&GZIP_MAGIC) { client::inflate(url, &bytes, max_mib) } else { Ok(bytes) }
        };
        let fetched = may_ask(url).then(|| client.file(url, max_mib, &may_ask))?;
        // Many sites answer every address with a page.
        if fetched.as_ref().is_ok_and(|document| document.content_type.contains("html")) {
            return None;
        }
        match fetched.and_then(|document| read(document.bytes)) {
            Ok(bytes) => return Some(bytes),
            Err(miss) if miss.kind == MissKind::Failed => failures.push(miss),
            Err(_) => {}
        }
        None
    };
    let in_scope = |url: Url| address::normal(url).filter(|url| scope.contains(url));

    let mut pages = Vec::new();
    let guide = scope
        .locations_of("llms.txt")
        .into_iter()
        .find_map(|url| Some(WebPage::of_text(&url, Format::Markdown, &decode_lossy(&fetch(&url, PAGE_MIB)?))));
    pages.extend(guide.iter().flat_map(WebPage::links).filter_map(in_scope));

    let guessed = scope.locations_of("sitemap.xml");
    let mut sitemaps: VecDeque<Url> = guessed.iter().cloned().chain(client.sitemaps(&guessed[0])).collect();
    let mut read = HashSet::new();
    let mut near = Vec::new();
    let mut far = Vec::new();
    while let Some(url) = sitemaps.pop_front().filter(|_| read.len() < MAX_SITEMAPS && near.len() < wanted) {
        let is_new = scope.is_on_origin(&url) && read.insert(url.clone());
        let Some(bytes) = is_new.then(|| fetch(&url, SITEMAP_MIB)).flatten() else { continue };
        locations(&decode_lossy(&bytes), |location, is_sitemap| match url.join(location) {
            Ok(sitemap) if is_sitemap && sitemaps.len() < MAX_SITEMAPS => sitemaps.push_back(sitemap),
            Ok(page) if !is_sitemap => {
                let list = if scope.is_near(&page) { &mut near } else { &mut far };
                let has_room = list.len() < wanted;
                list.extend(in_scope(page).filter(|_| has_room));
            }
            _ => {}
        });
    }
    Listed { pages: pages.into_iter().chain(near).chain(far).collect(), failures }
}

/// Calls `found` for each address up to the first fault, saying whether it names a further sitemap.
///
/// A sitemap may also be an RSS or Atom feed, or text with an address on each line.
fn locations(xml: &str, mut found: impl FnMut(&str, bool)) {
    if !xml.trim_start().starts_with('<') {
        return xml.lines().map(str::trim).filter(|line| line.starts_with("http")).for_each(|line| found(line, false));
    }
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut is_index = false;
    // That of the root, which tells `<loc>` from an extension's `<image:loc>`.
    let mut prefix = None;
    loop {
        let (tag, has_text) = match reader.read_event() {
            Ok(Event::Start(tag)) => (tag, true),
            Ok(Event::Empty(tag)) => (tag, false),
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => continue,
        };
        let name = tag.name();
        let (own, local) = name.as_ref().rsplit_once(':').unwrap_or(("", name.as_ref()));
        if *prefix.get_or_insert_with(|| own.to_owned()) != own {
            continue;
        }
        is_index |= local == "sitemapindex";
        let href = tag.try_get_attribute("href").ok().flatten().filter(|_| local == "link");
        let text = match href {
            Some(href) => href.value.to_string(),
            None if has_text && ["loc", "link"].contains(&local) => {
                let Ok(span) = reader.read_to_end(name) else { return };
                xml.get(span.start as usize..span.end as usize).unwrap_or_default().trim().to_owned()
            }
            None => continue,
        };
        match text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
            Some(literal) => found(literal, is_index),
            None => found(&quick_xml::escape::unescape(&text).unwrap_or(text.as_str().into()), is_index),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sitemap_has_several_forms() {
        for sitemap in [
            "http://a.test/?b&c\r\n\r\n",
            "<s:urlset><s:url><s:loc>http://a.test/?b&amp;c</s:loc><image:loc>no</image:loc></s:url></s:urlset>",
            "<rss><channel><atom:link href='no'/><item><link><![CDATA[http://a.test/?b&c]]></link></item></channel></rss>",
            "<feed><entry><link href='http://a.test/?b&amp;c'/></entry></feed>",
        ] {
            let mut found = Vec::new();
            super::locations(sitemap, |address, _| found.push(address.to_owned()));
            assert_eq!(found, ["http://a.test/?b&c"], "{sitemap}");
        }
    }
}
