//! One search over any number of bundles.

mod excerpt;
mod query;
mod rank;

use excerpt::Locator;
use query::Query;
use rank::{Candidate, Matches, Ranker};

use crate::Result;
use crate::okf::index::{Index, Indexed, Passage};
use crate::okf::page::Card;

/// This many of the best pages are read again, to see how close together their matches are.
const RERANKED: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Search<'a> {
    /// If blank, every concept matches.
    pub query: &'a str,
    pub kind: Option<&'a str>,
    /// A concept needs any one of them.
    pub tags: Vec<&'a str>,
    pub source: Option<&'a str>,
    pub limit: usize,
    pub offset: usize,
    /// Correct no typo, and leave out a page that has only a small part of the query.
    pub is_strict: bool,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// The source's number in its library.
    pub source: usize,
    pub card: Card,
    /// The best heading, and its anchor.
    pub heading: Option<String>,
    pub section: Option<String>,
    /// Where in a long section the match is, in characters.
    pub offset: usize,
    pub snippet: String,
    /// Higher is better. Scores compare only within one search.
    pub score: f32,
}

impl Hit {
    /// The best heading's anchor, unless that heading is the page's title.
    pub fn subsection(&self) -> Option<&str> {
        self.section.as_deref().filter(|_| self.heading.as_deref() != Some(self.card.name()))
    }

    pub(crate) fn rounded_score(&self) -> f64 {
        (f64::from(self.score) * 1e4).round() / 1e4
    }

    /// `Title › Heading`.
    pub fn headline(&self) -> String {
        match self.subsection().and(self.heading.as_deref()) {
            Some(heading) => format!("{} › {heading}", self.card.name()),
            None => self.card.name().to_owned(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// How many concepts match, whatever the limit.
    pub total: usize,
    /// Each word that no page has, and what was searched for instead.
    pub corrections: Vec<(String, String)>,
}

/// A hit's `source` is its bundle's place in `bundles`.
pub(crate) fn run(search: &Search<'_>, bundles: &mut [&mut impl Indexed]) -> Result<Results> {
    let query = Query::parse(search.query, !search.is_strict, bundles)?;
    let all = bundles
        .iter_mut()
        .map(|bundle| bundle.ask(|index| matches(index, search, &query)))
        .collect::<Result<Vec<_>>>()?;
    let ranker = Ranker::new(&query.terms, &all);
    let of_bundle = |(bundle, matches)| {
        if search.query.trim().is_empty() {
            everything(bundle, matches)
        } else {
            ranker.candidates(bundle, matches, search.is_strict)
        }
    };
    let mut candidates: Vec<Candidate> = all.iter().enumerate().flat_map(of_bundle).collect();
    sort(&mut candidates);

    let mut locator = Locator::new(&query.terms, &ranker.rarities);
    let reranked = candidates.len().min(RERANKED);
    for candidate in &mut candidates[..reranked] {
        let passage = bundles[candidate.bundle].ask(|index| index.passage(candidate.page, candidate.passage))?;
        candidate.score += locator.closeness(&format!("{}\n{}", passage.heading.unwrap_or_default(), passage.text));
    }
    sort(&mut candidates[..reranked]);

    let mut hits = Vec::new();
    for Candidate { bundle, page, passage, score, .. } in candidates.iter().skip(search.offset).take(search.limit) {
        let (card, passage) =
            bundles[*bundle].ask(|index| Ok((index.card(*page)?, index.passage(*page, *passage)?)))?;
        // Another process may have indexed a new version of the page since it was ranked.
        let (Some(card), Passage { heading, anchor, skip, text }) = (card, passage) else { continue };
        let snippet = locator.snippet(if text.trim().is_empty() {
            card.description.as_deref().unwrap_or_default()
        } else {
            &text
        });
        hits.push(Hit { source: *bundle, card, heading, section: anchor, offset: skip, snippet, score: *score });
    }
    Ok(Results { hits, total: candidates.len(), corrections: query.corrections })
}

fn matches(index: &mut Index, search: &Search<'_>, query: &Query) -> rusqlite::Result<Matches> {
    let catalogue = index.catalogue()?;
    let mut postings = Vec::new();
    for term in &query.terms {
        let mut of_term = index.postings(&term.stems[0], &catalogue)?;
        for stem in &term.stems[1..] {
            of_term.extend(index.postings(stem, &catalogue)?);
        }
        if term.stems.len() > 1 {
            of_term.sort();
        }
        postings.push(of_term);
    }
    Ok(Matches { catalogue, postings, allowed: index.filter(search.kind, &search.tags)? })
}

fn everything(bundle: usize, matches: &Matches) -> Vec<Candidate> {
    let pages = matches
        .catalogue
        .pages
        .iter()
        .filter(|(page, _)| matches.allowed.as_ref().is_none_or(|allowed| allowed.contains(page)));
    pages
        .map(|(page, entry)| Candidate { bundle, page: *page, position: entry.position, passage: 1, score: 1.0 })
        .collect()
}

/// Ties go by source and id, never by the order in which the pages happened to be indexed.
fn sort(candidates: &mut [Candidate]) {
    candidates
        .sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then((a.bundle, a.position).cmp(&(b.bundle, b.position))));
}
