//! What one crawl remembers for the next, so that an unchanged page need not be downloaded to be followed.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use url::Url;

use super::address;
use super::client::{MAX_REDIRECTS, Validators};
use crate::okf::WebPage;

const SCHEMA_VERSION: u64 = 1;
const FORGE_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ledger {
    schema_version: u64,
    /// Another release may convert a page differently, so it downloads each again.
    forge_version: String,
    /// Most pages of a site have the same links, so each is spelt out once.
    pub(super) links: Vec<String>,
    pub(super) pages: BTreeMap<String, LedgerEntry>,
}

impl Default for Ledger {
    fn default() -> Self {
        let forge_version = FORGE_VERSION.to_owned();
        Self { schema_version: SCHEMA_VERSION, forge_version, links: Vec::new(), pages: BTreeMap::new() }
    }
}

impl Ledger {
    /// Notes the digest of the file that each address was written to.
    pub(crate) fn note_files<'a>(&mut self, files: impl Iterator<Item = (&'a String, &'a String)>) {
        for (url, digest) in files {
            self.pages.entry(url.clone()).or_default().file = Some(digest.clone());
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct LedgerEntry {
    #[serde(flatten)]
    pub(super) validators: Validators,
    /// Where it redirects, by its status or by a `<meta>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) forward: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lack: Option<Lack>,
    /// The limit at which its conversion stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cut_off: Option<String>,
    /// A digest of its text, which tells a page that only its query sets apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<String>,
    /// A digest of its file in the bundle, which tells whether that can stand in for the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    /// Positions in [`Ledger::links`].
    pub(super) links: Vec<u32>,
}

/// Why a page that came has nothing to keep.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Lack {
    NeedsScripts,
    Empty,
}

/// The last crawl's ledger and bundle.
#[derive(Default)]
pub(crate) struct PreviousCrawl {
    entries: BTreeMap<String, LedgerEntry>,
    links: Vec<Option<Url>>,
    /// By identity.
    pages: HashMap<String, WebPage>,
    /// The user wants what the site gives now, even if that looks like a wall.
    pub(crate) is_overruled: bool,
}

impl PreviousCrawl {
    /// `stored` has each page of the bundle with the digest of its file.
    pub(crate) fn new(ledger: Ledger, stored: Vec<(WebPage, String)>) -> Self {
        let sound = stored.iter().filter(|(page, _)| !page.has_lost_links());
        let files: HashMap<&str, &String> = sound.map(|(page, digest)| (page.url().as_str(), digest)).collect();
        let mut entries = ledger.pages;
        for (url, entry) in &mut entries {
            // An edited or deleted file is mended by a download, and so are the links to it.
            if entry.file.as_ref() != files.get(url.as_str()).copied() || ledger.forge_version != FORGE_VERSION {
                entry.validators = Validators::default();
            }
        }
        Self {
            is_overruled: false,
            entries,
            links: ledger.links.iter().map(|link| address::normal(link.parse().ok()?)).collect(),
            pages: stored.into_iter().map(|(page, _)| (address::identity(page.url()), page)).collect(),
        }
    }

    pub(super) fn entry(&self, url: &Url) -> Option<&LedgerEntry> {
        self.entries.get(url.as_str())
    }

    pub(super) fn links_of(&self, entry: &LedgerEntry) -> Vec<Url> {
        entry.links.iter().filter_map(|link| self.links.get(*link as usize)?.clone()).collect()
    }

    pub(super) fn page(&self, url: &Url) -> Option<&WebPage> {
        self.pages.get(&address::identity(url))
    }

    /// An address, and those that it redirected to last time.
    pub(super) fn route(&self, url: &Url) -> impl Iterator<Item = Url> {
        let hops = std::iter::successors(Some(url.clone()), |url| self.entry(url)?.forward.as_ref()?.parse().ok());
        hops.take(MAX_REDIRECTS + 1)
    }

    /// The address of every page, in a fixed order.
    pub(super) fn addresses(&self) -> Vec<Url> {
        let mut addresses: Vec<Url> =
            self.pages.values().filter_map(|page| address::normal(page.url().clone())).collect();
        addresses.sort_unstable();
        addresses
    }
}
