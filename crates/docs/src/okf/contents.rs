//! A whole folder at once, for showing it to a person: every concept's text, and where its links lead.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::Result;
use crate::okf::folder::{Folder, Kind};
use crate::okf::links::LinkTarget;
use crate::okf::markdown;
use crate::okf::markdown::obsidian::{Syntax, split_target};
use crate::okf::page::{Card, Page};
use crate::okf::survey::{Summary, Survey, pages_of, vault_of};
use crate::okf::wikilinks::{self, Vault};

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
        let mut pages: Vec<Page> = pages_of(&folder).collect();
        let cards: Vec<Card> = pages.iter().filter_map(|page| page.card.clone()).collect();
        let mut survey = Survey::new(&folder, &cards, usize::MAX);
        let mut concepts = Vec::new();
        for page in &mut pages {
            let outbound = survey.add(page.card.is_some(), std::mem::take(&mut page.references));
            let Some(card) = page.card.clone() else { continue };
            let mut leads = HashMap::new();
            for target in &page.scan.links {
                let to = match survey.resolver.follow(&card.path, target) {
                    LinkTarget::Page(to) => to,
                    _ if target.starts_with('#') => concepts.len(),
                    _ => continue,
                };
                leads.insert(target.clone(), (to, target.split_once('#').map(|(_, fragment)| fragment.to_owned())));
            }
            let anchors = page.scan.headings.iter().map(|heading| heading.anchor.clone()).collect();
            concepts.push(Concept { card, body: page.body.clone(), anchors, outbound, backlinks: Vec::new(), leads });
        }
        // In a plain folder every page is a concept, so their numbers agree.
        let vault = (folder.kind == Kind::Plain).then(|| vault_of(&cards));
        for number in 0..concepts.len() {
            if let Some(vault) = &vault {
                concepts[number].follow_wikilinks(number, &pages, vault);
            }
            for to in concepts[number].outbound.clone() {
                concepts[to].backlinks.push(number);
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
