//! Takes in visits one by one, in the frontier's order. All that a crawl decides, it decides here, so timing decides
//! nothing.

use std::collections::HashMap;

use url::Url;

use super::frontier::{Frontier, Job};
use super::ledger::{Lack, Ledger, LedgerEntry};
use super::report::{Miss, MissKind, Report};
use super::scope::Scope;
use super::visit::{Arrival, Links, Visit, Visitor};
use super::walls::{self, Walls};
use super::{Crawled, address, listings};
use crate::crawl::settings::Settings;
use crate::okf::WebPage;

/// A crawl remembers this many distinct links, and so many more for each page that it may try.
const MAX_LINKS: usize = 100_000;
const LINKS_PER_PAGE: usize = 20;
const SCRIPTS_HINT: &str =
    "Forge runs no scripts; crawl the site's `llms.txt` if it has one, or import its sources with `forge docs import`";

pub(super) struct Harvest<'a> {
    visitor: &'a Visitor<'a>,
    scope: &'a Scope,
    settings: &'a Settings,
    pub(super) frontier: Frontier<'a>,
    pub(super) walls: Walls,
    /// Every link that was met, with its position in the ledger.
    links: HashMap<Box<str>, u32>,
    /// Markdown addresses that are tried only if their HTML pages give nothing.
    twins: Vec<Job>,
    pages: Vec<WebPage>,
    /// The page that each identity leads to.
    numbers: HashMap<String, usize>,
    /// The page with each path and digest of text.
    texts: HashMap<(String, Option<String>), usize>,
    ledger: Ledger,
    report: Report,
}

impl<'a> Harvest<'a> {
    pub(super) fn new(visitor: &'a Visitor<'a>, scope: &'a Scope, settings: &'a Settings) -> Self {
        Self {
            visitor,
            scope,
            settings,
            frontier: Frontier::new(settings),
            walls: Walls::default(),
            links: HashMap::new(),
            twins: Vec::new(),
            pages: Vec::new(),
            numbers: HashMap::new(),
            texts: HashMap::new(),
            ledger: Ledger::default(),
            report: Report::default(),
        }
    }

    pub(super) fn take(&mut self, job: &Job, Visit { forwards, outcome }: Visit) {
        let mut hops = vec![job.url.clone()];
        for (url, entry) in forwards {
            self.ledger.pages.insert(url.to_string(), LedgerEntry { links: Vec::new(), ..entry });
            hops.push(url);
        }
        let number = match outcome {
            Ok(arrival) => self.arrive(job, arrival),
            Err(miss) => self.miss(job, miss),
        };
        let Some(number) = number else { return };
        for identity in hops.iter().map(address::identity) {
            self.frontier.claim(identity.clone());
            self.numbers.entry(identity).or_insert(number);
        }
    }

    /// Queues what the site lists and no link led to, as if the start page linked to it.
    pub(super) fn take_listings(&mut self) {
        if self.settings.no_sitemap || self.settings.max_depth == 0 || self.frontier.is_full() {
            return;
        }
        let mut listed =
            listings::find(self.visitor.client, self.scope, self.settings.max_pages.get().saturating_mul(2));
        // Without its list, the site would seem to have lost the pages that only the list names.
        if !listed.failures.is_empty() {
            listed.pages.extend(self.visitor.earlier.addresses());
        }
        self.report.skipped.extend(listed.failures);
        for url in listed.pages {
            let twins = address::twins(&url);
            if !twins.iter().any(|twin| self.frontier.is_claimed(twin)) {
                self.meet(url, 1);
                twins.into_iter().for_each(|twin| self.frontier.claim(twin));
            }
        }
    }

    pub(super) fn take_twins(&mut self) {
        for job in std::mem::take(&mut self.twins) {
            if !address::twins(&job.url).iter().any(|twin| self.numbers.contains_key(twin)) {
                self.frontier.offer(job);
            }
        }
    }

    pub(super) fn finish(mut self) -> Crawled {
        self.report.reached_max_pages = self.frontier.reached_max_pages;
        self.report.reached_max_depth =
            self.frontier.too_deep().iter().any(|identity| !self.numbers.contains_key(identity));
        Crawled { pages: self.pages, report: self.report, ledger: self.ledger, numbers: self.numbers }
    }

    /// The number of the page that the arrival is, if that is kept.
    fn arrive(&mut self, job: &Job, Arrival { url, entry, links, page, was_downloaded }: Arrival) -> Option<usize> {
        let earlier = self.visitor.earlier;
        let before = earlier.route(&job.url).find_map(|url| earlier.page(&url));
        if page.as_ref().is_some_and(|page| !earlier.is_overruled && self.walls.is_wall(page, before)) {
            return self.miss(job, Miss::new(MissKind::Denied, &job.url, walls::REASON));
        }
        let identity = address::identity(&url);
        let spellings = [identity.clone()].into_iter().chain(address::twins(&url));
        if let Some(number) = spellings.into_iter().find_map(|spelling| self.numbers.get(&spelling).copied()) {
            if *self.pages[number].url() != url {
                self.note(&url, entry, links, job.depth);
            }
            return Some(number);
        }
        let text = (address::path_identity(&url), entry.text.clone());
        let twin = self.texts.get(&text).copied();
        let lack = entry.lack;
        let cut_off = entry.cut_off.clone();
        // The start page is read for its links, whatever the patterns say.
        let is_wanted = job.depth > 0 || self.scope.contains(&url) || self.scope.contains(&job.url);
        if page.is_none() && lack.is_none() && twin.is_none() && is_wanted {
            // It is unchanged, but the page that it was a copy of is not.
            return match self.visitor.visit(&url, false, &|_| false).outcome {
                Ok(arrival) => self.arrive(job, arrival),
                Err(miss) => self.miss(job, miss),
            };
        }
        self.frontier.claim(identity.clone());
        self.note(&url, entry, links, job.depth);
        if !is_wanted {
            self.report.add(Miss::skipped(&url, "the patterns leave it out, so it was read only for its links"));
            return None;
        }
        if let Some(lack) = lack {
            let miss = match (lack, cut_off) {
                (_, Some(limit)) => Miss::failed(&url, limit),
                (Lack::NeedsScripts, _) => {
                    Miss::failed(&url, "it needs scripts to show its text").with_hint(SCRIPTS_HINT)
                }
                (Lack::Empty, _) if self.visitor.earlier.page(&url).is_some() => Miss::failed(&url, "it came empty"),
                (Lack::Empty, _) => Miss::skipped(&url, "it has no text"),
            };
            return self.miss(job, miss);
        }
        let number = twin.or_else(|| {
            self.pages.push(page?);
            self.report.fetched += 1;
            self.report.not_modified += usize::from(!was_downloaded);
            self.report.cut_short.extend(cut_off.map(|limit| Miss::failed(&url, limit)));
            Some(self.pages.len() - 1)
        })?;
        self.texts.insert(text, number);
        self.numbers.insert(identity, number);
        // Its HTML page may come later.
        self.numbers.extend(address::twins(&url).into_iter().map(|twin| (twin, number)));
        Some(number)
    }

    /// The number of the earlier copy that stands in, if there is one.
    fn miss(&mut self, job: &Job, mut miss: Miss) -> Option<usize> {
        if miss.kind == MissKind::Gone {
            self.frontier.release(&job.url);
        }
        let earlier = self.visitor.earlier;
        let may_return = matches!(miss.kind, MissKind::Failed | MissKind::Denied);
        let copy = earlier.route(&job.url).find_map(|url| earlier.page(&url)).filter(|_| may_return);
        miss.kept = copy.is_some();
        self.report.add(miss);

        let copy = copy?;
        let next = self.pages.len();
        // The way to it is needed again if the next crawl fails here too.
        for url in earlier.route(&job.url) {
            if let Some(forward) = earlier.entry(&url).and_then(|entry| entry.forward.clone()) {
                self.ledger
                    .pages
                    .entry(url.into())
                    .or_insert(LedgerEntry { forward: Some(forward), ..LedgerEntry::default() });
            }
        }
        let identity = address::identity(copy.url());
        let number = *self.numbers.entry(identity.clone()).or_insert(next);
        if number == next {
            self.pages.push(copy.clone());
            self.frontier.claim(identity);
            // What lies behind it must not be lost either.
            let entry = earlier.entry(copy.url()).cloned().unwrap_or_default();
            let links = earlier.links_of(&entry).into_iter().chain(copy.links().filter_map(address::normal));
            self.note(copy.url(), entry, links.collect(), job.depth);
        }
        Some(number)
    }

    /// Follows a page's links, and enters it in the ledger.
    fn note(&mut self, url: &Url, mut entry: LedgerEntry, Links(links): Links, depth: usize) {
        let count = links.lines().count();
        let mut position =
            |link: &str| self.links.get(link).copied().or_else(|| self.meet(link.parse().ok()?, depth + 1));
        entry.links = links.lines().filter_map(&mut position).collect();
        // Without all its links, the next crawl has to download it.
        if entry.links.len() == count {
            self.ledger.pages.insert(url.to_string(), entry);
        }
    }

    /// Queues a link if it is new and wanted. Returns its position in the ledger, unless that is full.
    fn meet(&mut self, url: Url, depth: usize) -> Option<u32> {
        if let Some(position) = self.links.get(url.as_str()) {
            return Some(*position);
        }
        if self.links.len() >= self.settings.max_pages.get().saturating_mul(LINKS_PER_PAGE).max(MAX_LINKS) {
            return None;
        }
        if self.scope.contains(&url) && !address::is_download(&url) {
            // Asking now spares the limit on pages. The rules of other origins are left to the visits.
            let refusal = match address::is_trap(&url) {
                _ if self.frontier.is_full() => None,
                true => Some(Miss::skipped(&url, "its address is too long or repeats itself, like a link trap")),
                false => self.scope.is_on_origin(&url).then(|| self.visitor.client.permit(&url).err()).flatten(),
            };
            match refusal {
                Some(miss) => self.report.add(miss),
                None if address::twins(&url).iter().any(|twin| self.frontier.is_claimed(twin)) => {
                    self.twins.push(Job { url: url.clone(), depth })
                }
                None => self.frontier.offer(Job { url: url.clone(), depth }),
            }
        }
        let position = u32::try_from(self.links.len()).ok()?;
        self.ledger.links.push(url.to_string());
        self.links.insert(url.as_str().into(), position);
        Some(position)
    }
}
