//! Points a draft's links at the other concepts, and leaves every other byte as it was.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::okf::convert::Draft;
use crate::okf::folder::name_of;
use crate::okf::issue::Issue;
use crate::okf::links::{LinkResolver, LinkTarget};
use crate::okf::markdown::obsidian::{Wikilink, split_target};
use crate::okf::markdown::{self, Destination};
use crate::okf::paths;
use crate::okf::wikilinks::{self, Vault};

pub(super) struct Rewriter<'a> {
    drafts: &'a [Draft],
    /// Where each draft goes in the bundle.
    paths: &'a [String],
    block_ids: Vec<Vec<String>>,
    pages: LinkResolver,
    vault: Vault,
    /// Obsidian looks for the target of a Markdown link as it does for that of a wikilink.
    is_obsidian: bool,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(drafts: &'a [Draft], paths: &'a [String], root: &Path, entries: HashSet<String>) -> Self {
        let mut vault = Vault::default();
        drafts.iter().for_each(|draft| vault.add(&draft.source, [&draft.title].into_iter().chain(&draft.aliases)));
        let pages = LinkResolver::new(drafts.iter().map(|draft| draft.source.as_str()), entries, Some(name_of(root)));
        let block_ids = drafts.iter().map(|draft| draft.syntax.block_names(&draft.body)).collect();
        Self { drafts, paths, block_ids, pages, vault, is_obsidian: root.join(".obsidian").is_dir() }
    }

    pub(super) fn body(&self, from: usize, warnings: &mut Vec<Issue>) -> String {
        let draft = &self.drafts[from];
        let mut edits: Vec<(&Range<usize>, String)> = Vec::new();
        for destination in &draft.scan.destinations {
            edits.extend(self.destination(from, destination, warnings).map(|text| (&destination.span, text)));
        }
        for link in &draft.syntax.wikilinks {
            edits.extend(self.wikilink(from, link, warnings).map(|text| (&link.span, text)));
        }
        let anchors = self.block_ids[from].iter().map(|id| format!("<a id=\"{id}\"></a>"));
        edits.extend(draft.syntax.block_ids.iter().zip(anchors));
        edits.sort_by_key(|(span, _)| span.start);
        edited(&draft.body, edits)
    }

    fn destination(&self, from: usize, destination: &Destination, warnings: &mut Vec<Issue>) -> Option<String> {
        let source = &self.drafts[from].source;
        let target = &destination.target;
        let page = match self.pages.follow(source, target) {
            LinkTarget::Page(page) => page,
            LinkTarget::Elsewhere => return None,
            LinkTarget::Nowhere => {
                match self.vault.candidates(from, &paths::percent_decoded(paths::of_link(target)?))[..] {
                    [note] if self.is_obsidian => note,
                    _ => {
                        warnings.push(Issue::broken_link(source, target));
                        return None;
                    }
                }
            }
        };
        let fragment = target.split_once('#').map(|(_, fragment)| fragment).filter(|fragment| !fragment.is_empty());
        // Obsidian writes a heading's text where everyone else writes its slug.
        let anchor = fragment
            .filter(|_| self.is_obsidian)
            .and_then(|fragment| self.anchor(page, &paths::percent_decoded(fragment)));
        Some(self.address(from, page, anchor.as_deref().or(fragment)))
    }

    fn wikilink(&self, from: usize, link: &Wikilink, warnings: &mut Vec<Issue>) -> Option<String> {
        let note = self.vault.resolve(from, &link.target).map_err(|issue| warnings.extend(issue)).ok()?;
        let anchor = split_target(&link.target).1.map(|fragment| {
            self.anchor(note, fragment).unwrap_or_else(|| {
                warnings.push(self.vault.missing_fragment(from, &link.target, note));
                markdown::slug(fragment)
            })
        });
        Some(format!("[{}]({})", markdown::escape(link.label()), self.address(from, note, anchor.as_deref())))
    }

    fn anchor(&self, page: usize, fragment: &str) -> Option<String> {
        wikilinks::anchor(fragment, &self.drafts[page].scan, &self.block_ids[page])
    }

    fn address(&self, from: usize, to: usize, fragment: Option<&str>) -> String {
        address(&self.paths[from], &self.paths[to], fragment)
    }
}

/// `body` with each span replaced. The spans are in order, and one that overlaps an earlier one is left.
pub(super) fn edited<'a>(body: &str, edits: impl IntoIterator<Item = (&'a Range<usize>, String)>) -> String {
    let mut edited = String::with_capacity(body.len());
    let mut position = 0;
    for (span, text) in edits {
        if span.start >= position {
            edited.extend([&body[position..span.start], &text]);
            position = span.end;
        }
    }
    edited + &body[position..]
}

/// The link from one concept to another, given their paths.
pub(super) fn address(from: &str, to: &str, fragment: Option<&str>) -> String {
    let path = paths::relative(from, to);
    let Some(fragment) = fragment else { return path };
    format!("{}#{}", if from == to { "" } else { &path }, enclosed(fragment))
}

/// Without the characters that would end an address, in Markdown or in an attribute.
pub(super) fn enclosed(address: &str) -> String {
    let mut enclosed = String::with_capacity(address.len());
    for c in address.chars() {
        match c {
            ' ' | '\t' | '\n' | '(' | ')' | '<' | '>' | '"' | '\'' | '\\' | '|' => {
                enclosed += &format!("%{:02X}", u32::from(c))
            }
            c => enclosed.push(c),
        }
    }
    enclosed
}
