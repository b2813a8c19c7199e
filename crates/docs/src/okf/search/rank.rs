//! BM25 with fields. A page scores by its best passage, plus its whole text.

use std::collections::HashSet;
use std::sync::Arc;

use super::query::Term;
use crate::okf::index::{Catalogue, Field, Posting};

/// How many occurrences in the text one occurrence elsewhere is worth.
const IN_NAME: f32 = 5.0;
const IN_HEADING: f32 = 3.0;
const IN_ABOUT: f32 = 1.0;
/// Passages are of similar length, and a repeat in one soon says nothing new.
const PASSAGE: Bm25 = Bm25 { k1: 1.5, b: 0.5 };
/// A page that keeps returning to a word is about it.
const PAGE: Bm25 = Bm25 { k1: 3.0, b: 0.75 };
const STRICT_COVERAGE: f32 = 0.5;

struct Bm25 {
    k1: f32,
    b: f32,
}

impl Bm25 {
    /// What `count` occurrences are worth in a text that is `relative_length` times the average.
    fn normalise(&self, count: f32, relative_length: f32) -> f32 {
        count / (1.0 - self.b + self.b * relative_length)
    }

    fn saturate(&self, count: f32) -> f32 {
        count * (self.k1 + 1.0) / (count + self.k1)
    }
}

/// What one bundle holds of a query.
pub(super) struct Matches {
    pub(super) catalogue: Arc<Catalogue>,
    /// For each term, in order.
    pub(super) postings: Vec<Vec<Posting>>,
    /// The pages that pass the filters, if there are any.
    pub(super) allowed: Option<HashSet<i64>>,
}

pub(super) struct Candidate {
    pub(super) bundle: usize,
    pub(super) page: i64,
    pub(super) position: usize,
    pub(super) passage: usize,
    pub(super) score: f32,
}

/// How much a term tells, among passages and among pages.
pub(super) struct Rarity {
    pub(super) passage: f32,
    page: f32,
    is_word: bool,
}

/// The figures are taken over all bundles, so that their scores compare.
pub(super) struct Ranker {
    pub(super) rarities: Vec<Rarity>,
    passage_length: f32,
    page_length: f32,
}

impl Ranker {
    pub(super) fn new(terms: &[Term], all: &[Matches]) -> Self {
        let total = |of: &dyn Fn(&Matches) -> usize| all.iter().map(of).sum::<usize>() as f32;
        let pages = total(&|one| one.catalogue.pages.len());
        let passages = total(&|one| one.catalogue.passage_count);
        let rarity = |(number, term): (usize, &Term)| {
            let mut in_passages = 0;
            let mut in_pages = 0;
            for postings in all.iter().map(|one| &one.postings[number]) {
                let mut last = (0, 0);
                // A page's own fields count with its first passage.
                for place in postings.iter().map(|posting| (posting.page(), posting.passage().max(1))) {
                    in_passages += u32::from(place != last);
                    in_pages += u32::from(place.0 != last.0);
                    last = place;
                }
            }
            let among = |count: f32, having: u32| {
                let having = (having as f32).min(count);
                term.weight * (1.0 + (count - having + 0.5) / (having + 0.5)).ln()
            };
            Rarity { passage: among(passages, in_passages), page: among(pages, in_pages), is_word: term.is_word }
        };
        let length = total(&|one| one.catalogue.term_count).max(1.0);
        Self {
            rarities: terms.iter().enumerate().map(rarity).collect(),
            passage_length: length / passages,
            page_length: length / pages,
        }
    }

    /// Every page of one bundle that matches, in no useful order.
    pub(super) fn candidates(&self, bundle: usize, matches: &Matches, is_strict: bool) -> Vec<Candidate> {
        let mut unread: Vec<&[Posting]> = matches.postings.iter().map(Vec::as_slice).collect();
        let mut candidates = Vec::new();
        let mut of_page = Vec::new();
        let mut gains = Vec::new();
        while let Some(page) = unread.iter().filter_map(|postings| postings.first()).map(|posting| posting.page()).min()
        {
            of_page.clear();
            for postings in &mut unread {
                let count = postings.iter().take_while(|posting| posting.page() == page).count();
                of_page.extend(postings.split_off(..count));
            }
            let is_allowed = matches.allowed.as_ref().is_none_or(|allowed| allowed.contains(&page));
            if let Some(entry) = matches.catalogue.pages.get(&page).filter(|_| is_allowed) {
                let (passage, score) = self.score(&of_page, entry.length as f32, &mut gains);
                if !is_strict || self.coverage(&of_page, passage) >= STRICT_COVERAGE {
                    candidates.push(Candidate { bundle, page, position: entry.position, passage, score });
                }
            }
        }
        candidates
    }

    /// The best passage of a page, and the page's score. `gains` is scratch space.
    fn score(&self, terms: &[&[Posting]], page_length: f32, gains: &mut Vec<f32>) -> (usize, f32) {
        gains.clear();
        let mut score = 0.0;
        for (postings, rarity) in terms.iter().zip(&self.rarities).filter(|(postings, _)| !postings.is_empty()) {
            // What the title and the description give counts in every passage.
            let mut everywhere = 0.0;
            let mut in_text = 0.0;
            for passage in postings.chunk_by(|a, b| a.passage() == b.passage()) {
                let mut count = 0.0;
                for posting in passage {
                    match posting.field() {
                        Field::Name => everywhere += IN_NAME,
                        Field::About => everywhere += IN_ABOUT,
                        Field::Heading => {
                            count += IN_HEADING;
                            in_text += IN_HEADING;
                        }
                        Field::Body => {
                            count += PASSAGE.normalise(posting.count(), posting.length() / self.passage_length);
                            in_text += posting.count();
                        }
                    }
                }
                let number = passage[0].passage();
                gains.resize(gains.len().max(number + 1), 0.0);
                gains[number] += rarity.passage * (PASSAGE.saturate(everywhere + count) - PASSAGE.saturate(everywhere));
            }
            let in_page = everywhere + PAGE.normalise(in_text, page_length / self.page_length);
            score += rarity.passage * PASSAGE.saturate(everywhere) + rarity.page * PAGE.saturate(in_page);
        }
        let (passage, gain) =
            gains.iter().copied().enumerate().fold((1, 0.0), |best, next| if next.1 > best.1 { next } else { best });
        (passage, score + gain)
    }

    /// The share of the query's words that a passage has, with rare ones counting more.
    fn coverage(&self, terms: &[&[Posting]], passage: usize) -> f32 {
        let mut found = 0.0;
        let mut all = f32::MIN_POSITIVE;
        for (postings, rarity) in terms.iter().zip(&self.rarities).filter(|(_, rarity)| rarity.is_word) {
            all += rarity.passage;
            found += if postings.iter().any(|posting| [0, passage].contains(&posting.passage())) {
                rarity.passage
            } else {
                0.0
            };
        }
        found / all
    }
}
