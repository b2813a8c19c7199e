//! A whole folder at once, for showing it to a person: every concept's text, and where its links lead.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::Result;
use crate::okf::folder::{Folder, Kind};
use crate::okf::links::{LinkResolver, LinkTarget};
use crate::okf::markdown::obsidian::{Syntax, split_target};
use crate::okf::page::{Card, Page};
use crate::okf::survey::{Summary, Survey, vault_of};
use crate::okf::wikilinks::{self, Vault};
use crate::okf::{files, markdown};

#[derive(Default)]
pub(crate) struct Contents {
    /// With every issue.
    pub(crate) summary: Summary,
    pub(crate) concepts: Vec<Concept>,
}

/// Concepts are numbered by their place in [`Contents::concepts`].
pub(crate) struct Concept {
    pub(crate) card: Card,
    /// Markdown. In a plain folder, wikilinks that resolve have become links.
    pub(crate) body: String,
    /// One for each heading, in order.
    pub(crate) anchors: Vec<String>,
    pub(crate) outbound: BTreeSet<usize>,
    pub(crate) backlinks: Vec<usize>,
    /// The concept and the fragment that a link's target means, if it means one.
    pub(crate) leads: HashMap<String, (usize, Option<String>)>,
}

impl Contents {
    /// Reads a bundle, or a plain folder as it would be served. It writes nothing.
    pub(crate) fn read(root: &Path) -> Result<Self> {
        let folder = Folder::list(root)?;
        let read = |file: &files::File| Page::of(folder.kind, &file.path, files::read(&file.location));
        let mut pages: Vec<Page> = folder.markdown_files().map(read).collect();
        let cards: Vec<Card> = pages.iter().filter_map(|page| page.card.clone()).collect();
        let mut survey = Survey::new(&folder, &cards, usize::MAX);
        let mut outbound = Vec::new();
        pages.retain_mut(|page| {
            let links = survey.add(page.card.is_some(), std::mem::take(&mut page.references));
            outbound.extend(page.card.is_some().then_some(links));
            page.card.is_some()
        });

        let is_plain = folder.kind == Kind::Plain;
        let paths = cards.iter().map(|card| card.path.as_str());
        let targets = LinkResolver::new(paths, folder.listing.entries(), is_plain.then(|| folder.name()));
        let vault = is_plain.then(|| vault_of(&cards));
        let concept = |(number, outbound): (usize, BTreeSet<usize>)| {
            let card = cards[number].clone();
            let page = &pages[number];
            let lead = |target: &String| {
                let fragment = target.split_once('#').map(|(_, fragment)| fragment.to_owned());
                match targets.follow(&card.path, target) {
                    LinkTarget::Page(to) => Some((target.clone(), (to, fragment))),
                    _ => target.starts_with('#').then(|| (target.clone(), (number, fragment))),
                }
            };
            let leads = page.scan.links.iter().filter_map(lead).collect();
            let anchors = page.scan.headings.iter().map(|heading| heading.anchor.clone()).collect();
            let mut concept =
                Concept { card, body: page.body.clone(), anchors, outbound, backlinks: Vec::new(), leads };
            vault.iter().for_each(|vault| concept.follow_wikilinks(number, &pages, vault));
            concept
        };
        let mut concepts: Vec<Concept> = outbound.into_iter().enumerate().map(concept).collect();
        for from in 0..concepts.len() {
            for to in concepts[from].outbound.clone() {
                concepts[to].backlinks.push(from);
            }
        }
        Ok(Self { summary: survey.finish(), concepts })
    }
}

impl Concept {
    fn follow_wikilinks(&mut self, number: usize, pages: &[Page], vault: &Vault) {
        let page = &pages[number];
        let mut body = String::new();
        let mut position = 0;
        for link in Syntax::of(&page.body, &page.scan, self.card.path.ends_with(".mdx")).wikilinks {
            let Ok(to) = vault.resolve(number, &link.target) else { continue };
            let anchor = |fragment| wikilinks::anchor(fragment, &pages[to].scan, &pages[to].block_ids);
            let target = format!("wikilink:{}", link.span.start);
            body += &format!("{}[{}]({target})", &page.body[position..link.span.start], markdown::escape(link.label()));
            self.leads.insert(target, (to, split_target(&link.target).1.and_then(anchor)));
            position = link.span.end;
        }
        self.body = body + &page.body[position..];
    }
}
