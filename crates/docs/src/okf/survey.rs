//! What can only be said of a whole folder: where its links lead, whether it conforms, and its figures.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::Result;
use crate::okf::files::Listing;
use crate::okf::folder::{Folder, Kind};
use crate::okf::issue::{Code, Issue, Severity};
use crate::okf::links::{LinkResolver, LinkTarget};
use crate::okf::markdown::Scan;
use crate::okf::markdown::obsidian::split_target;
use crate::okf::page::{Card, Page, References, place};
use crate::okf::paths;
use crate::okf::wikilinks::{self, Vault};

const TOP_LINKED: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub title: String,
    pub concept_count: usize,
    pub reserved_file_count: usize,
    pub warning_count: usize,
    pub type_distribution: BTreeMap<String, usize>,
    pub tag_distribution: BTreeMap<String, usize>,
    pub link_count: usize,
    pub broken_links: usize,
    pub orphan_concepts: Vec<String>,
    pub top_linked_concepts: Vec<Linked>,
    pub source_domains: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linked {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub count: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub stats: Stats,
    pub error_count: usize,
    /// Errors first, then by path.
    pub issues: Vec<Issue>,
}

impl Summary {
    pub fn is_valid(&self) -> bool {
        self.error_count == 0
    }

    pub fn first_error(&self) -> Option<&Issue> {
        self.issues.first().filter(|_| !self.is_valid())
    }
}

/// Checks a folder against the format. It reads every file, and writes nothing.
pub fn validate(root: &Path) -> Summary {
    match Listing::of(root, |_| false) {
        Ok(listing) => summarise(&Folder::new(root, Kind::Bundle, listing)),
        Err(error) => {
            let issue = Issue { path: None, ..Issue::error(Code::BundleUnreadable, "", error.message) };
            Summary { error_count: 1, issues: vec![issue], ..Summary::default() }
        }
    }
}

/// What a folder holds that may be a page, and is not served.
pub fn left_out(root: &Path) -> Result<Vec<Issue>> {
    Ok(Folder::list(root)?.left_out().collect())
}

/// The figures of a bundle, or of a plain folder as it would be served.
pub fn inspect(root: &Path) -> Result<Summary> {
    Ok(summarise(&Folder::list(root)?))
}

fn summarise(folder: &Folder) -> Summary {
    let (cards, references): (Vec<_>, Vec<_>) = pages_of(folder).map(|page| (page.card, page.references)).unzip();
    let is_concept: Vec<bool> = cards.iter().map(Option::is_some).collect();
    let cards: Vec<Card> = cards.into_iter().flatten().collect();
    let mut survey = Survey::new(folder, &cards, usize::MAX);
    for (references, is_concept) in references.into_iter().zip(is_concept) {
        survey.add(is_concept, references);
    }
    survey.finish()
}

pub(super) fn pages_of(folder: &Folder) -> impl Iterator<Item = Page> {
    folder.page_files().map(|file| Page::of(folder.kind, &file.path, folder.read(&file.path, &file.location)))
}

pub(crate) struct Survey<'a> {
    folder: &'a Folder,
    cards: &'a [Card],
    pub(super) resolver: LinkResolver,
    /// Most folders have no wikilink, and never need it.
    vault: OnceCell<Vault>,
    /// The headings and block ids of the notes that wikilinks point into.
    anchors: HashMap<usize, (Scan, Vec<String>)>,
    /// Each concept's places; and each link to a place, after the concepts from which and to which it leads.
    places: Vec<Vec<String>>,
    deep_links: Vec<(usize, usize, String)>,
    backlinks: Vec<usize>,
    summary: Summary,
    /// How many errors, and how many warnings, are kept. All are counted.
    issue_limit: usize,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(folder: &'a Folder, cards: &'a [Card], issue_limit: usize) -> Self {
        let site_folder = (folder.kind == Kind::Plain).then(|| folder.name());
        let resolver =
            LinkResolver::new(cards.iter().map(|card| card.path.as_str()), folder.listing.entries(), site_folder);
        Self {
            folder,
            cards,
            resolver,
            vault: OnceCell::new(),
            anchors: HashMap::new(),
            places: Vec::new(),
            deep_links: Vec::new(),
            backlinks: vec![0; cards.len()],
            summary: Summary::default(),
            issue_limit,
        }
    }

    /// Takes in the next file; concepts must come in the order of their cards. Returns the concepts that it links to.
    pub(crate) fn add(&mut self, is_concept: bool, references: References) -> BTreeSet<usize> {
        references.issues.into_iter().for_each(|issue| self.report(issue));
        if !is_concept {
            self.summary.stats.reserved_file_count += 1;
            return BTreeSet::new();
        }
        let from = self.summary.stats.concept_count;
        let cards = self.cards;
        let path = &cards[from].path;
        let mut outbound = BTreeSet::new();
        let mut broken = BTreeSet::new();
        for target in &references.links {
            match self.resolver.follow(path, target) {
                LinkTarget::Page(page) => drop(outbound.insert(page)),
                LinkTarget::Nowhere
                    if broken.insert(paths::join(paths::split(path).0, target).unwrap_or(target.clone())) =>
                {
                    self.report(Issue::broken_link(path, target));
                }
                LinkTarget::Nowhere | LinkTarget::Elsewhere => {}
            }
        }
        for target in references.deep_links {
            match self.resolver.follow(path, &target) {
                LinkTarget::Page(page) => self.deep_links.push((from, page, target)),
                _ if target.starts_with('#') => self.deep_links.push((from, from, target)),
                _ => {}
            }
        }
        self.places.push(references.places);
        for target in &references.wikilinks {
            // In a bundle, only Markdown links are edges.
            outbound.extend(self.follow_wikilink(from, target).filter(|_| self.folder.kind == Kind::Plain));
        }
        outbound.iter().for_each(|page| self.backlinks[*page] += 1);
        self.summary.stats.concept_count += 1;
        self.summary.stats.link_count += outbound.len();
        self.summary.stats.broken_links += broken.len();
        outbound
    }

    fn follow_wikilink(&mut self, from: usize, target: &str) -> Option<usize> {
        let vault = self.vault.get_or_init(|| vault_of(self.cards));
        let (note, issue) = match vault.resolve(from, target) {
            Ok(note) => {
                let is_missing = |fragment: &&str| {
                    let (scan, block_ids) = self.anchors.entry(note).or_insert_with(|| {
                        let mut page = Page::load(self.folder, &self.cards[note].path).unwrap_or_default();
                        page.scan.blocks = Vec::new();
                        (page.scan, page.block_ids)
                    });
                    wikilinks::anchor(fragment, scan, block_ids).is_none()
                };
                let missing = split_target(target).1.filter(is_missing);
                ((note != from).then_some(note), missing.map(|_| vault.missing_fragment(from, target, note)))
            }
            Err(issue) => (None, issue),
        };
        issue.into_iter().for_each(|issue| self.report(issue));
        note
    }

    fn report(&mut self, issue: Issue) {
        let count = match issue.severity {
            Severity::Error => &mut self.summary.error_count,
            Severity::Warning => &mut self.summary.stats.warning_count,
        };
        *count += 1;
        if *count <= self.issue_limit {
            self.summary.issues.push(issue);
        }
    }

    pub(crate) fn finish(mut self) -> Summary {
        let folder = self.folder;
        let cards = self.cards;
        folder.left_out().for_each(|issue| self.report(issue));
        for (from, to, target) in std::mem::take(&mut self.deep_links) {
            let place = place(target.split_once('#').unwrap_or_default().1);
            if !["", "top"].contains(&place.as_str()) && self.places[to].binary_search(&place).is_err() {
                let message = format!("the link to `{target}` names a heading that `{}` does not have", cards[to].path);
                self.report(Issue::warning(Code::MissingLinkFragment, &cards[from].path, message).about(&target));
            }
        }
        if folder.kind == Kind::Bundle {
            let mut unlisted: BTreeSet<&str> = cards.iter().map(|card| paths::split(&card.path).0).collect();
            for index in folder.page_files().filter(|file| paths::is_named(&file.path, paths::INDEX)) {
                unlisted.remove(paths::split(&index.path).0);
            }
            for path in unlisted.into_iter().map(|path| if path.is_empty() { "." } else { path }) {
                self.report(Issue::warning(
                    Code::MissingFolderIndex,
                    path,
                    "the folder has concepts and no `index.md`",
                ));
            }
        }
        let Summary { stats, issues, .. } = &mut self.summary;
        issues.sort_by(|a, b| (a.severity, &a.path).cmp(&(b.severity, &b.path)));
        stats.title = folder.name();
        for card in cards {
            let count =
                |counts: &mut BTreeMap<String, usize>, name: &str| *counts.entry(name.to_owned()).or_default() += 1;
            count(&mut stats.type_distribution, &card.kind);
            BTreeSet::from_iter(&card.tags).into_iter().for_each(|tag| count(&mut stats.tag_distribution, tag));
            card.resource.as_deref().and_then(host).inspect(|host| count(&mut stats.source_domains, host));
        }
        let mut by_backlinks: Vec<(&Card, usize)> = cards.iter().zip(self.backlinks).collect();
        by_backlinks.sort_by_key(|(card, count)| (Reverse(*count), &card.id));
        let linked =
            |(card, count): &(&Card, usize)| Linked { id: card.id.clone(), title: card.title.clone(), count: *count };
        stats.top_linked_concepts = by_backlinks.iter().take(TOP_LINKED).map(linked).collect();
        stats.orphan_concepts =
            by_backlinks.iter().filter(|(_, count)| *count == 0).map(|(card, _)| card.id.clone()).collect();
        self.summary
    }
}

/// A wikilink was written beside its source, so a concept goes by that path where it has one.
pub(crate) fn vault_of(cards: &[Card]) -> Vault {
    let mut vault = Vault::default();
    for card in cards {
        let source =
            card.resource.as_ref().filter(|resource| !paths::is_external(resource) && !resource.starts_with('/'));
        vault.add(source.unwrap_or(&card.path), card.title.iter().chain(&card.aliases));
    }
    vault
}

fn host(resource: &str) -> Option<String> {
    let url = Url::parse(resource).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.host_str().map(str::to_owned)
}
