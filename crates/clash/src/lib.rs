//! Notices when two statements about a project clash or repeat each other, in English, German and Chinese.
//!
//! Text becomes `pieces`, pieces become `clauses`, and `polarity` makes each clause a claim that is affirmed or
//! denied. The `rules` compare claims in pairs. A false alarm costs more than a miss, so every rule asks for
//! evidence that both claims have one subject.

mod bounds;
mod claim;
mod clauses;
mod concepts;
mod grammar;
mod homonyms;
mod id;
mod keys;
mod numbers;
mod pieces;
mod polarity;
mod quantity;
mod repeats;
mod rules;
mod scope;
mod slots;
mod stem;
mod term;
mod topic;

use forge_language::technology::Technology;

use crate::claim::Claim;
use crate::id::Id;
use crate::pieces::Reading;
use crate::term::Term;
use crate::topic::TopicChoice;

/// Raised whenever [`Statement::keys`] changes.
pub const VERSION: u32 = 4;

/// A statement is a sentence or two; the rest of a longer text is not read.
const MOST_BYTES: usize = 4096;

/// The stem of an English or German word in lower case.
pub fn stem(word: &str) -> &str {
    stem::stem(word)
}

/// What a classifier took a statement for. It is a hint: the sentence's own negation or change wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// A decision.
    Chosen,
    /// A constraint.
    Required,
    /// A rejection.
    RuledOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClashKind {
    Rival,
    RejectedReturns,
    BrokenConstraint,
    Number,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    pub kind: ClashKind,
    /// One short factual clause.
    pub explanation: String,
}

/// A firm statement, read once so that it is quick to compare.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    claims: Vec<Claim>,
    /// Nothing was cut off for its length.
    is_read_in_full: bool,
    words: Vec<String>,
    nuances: Vec<Id>,
    /// Sorted, and without the topic's key.
    keys: Vec<Id>,
    topic: Option<TopicChoice>,
}

impl Statement {
    pub fn read(text: &str, stance: Stance) -> Self {
        let end = (0..=text.len().min(MOST_BYTES)).rfind(|end| text.is_char_boundary(*end)).unwrap_or_default();
        let Reading { pieces, words, nuances } = pieces::read(&text[..end]);
        let clauses = clauses::split(pieces);
        let clauses_fit = clauses.iter().all(|clause| clause.pieces.len() <= claim::MOST_PIECES);
        let claims = polarity::claims(clauses, stance);
        let is_read_in_full = end == text.len() && clauses_fit && claims.len() <= polarity::MOST_CLAIMS;
        Self { keys: keys::keys(&claims), claims, is_read_in_full, words, nuances, topic: None }
    }

    /// Adds the slot and value that an agent named. One topic with two choices is a [`ClashKind::Rival`].
    pub fn with_choice(mut self, topic: Option<&str>, choice: Option<&str>) -> Self {
        self.topic = topic.zip(choice).and_then(|(topic, choice)| TopicChoice::read(topic, choice));
        self
    }

    /// At most 48 values. Two statements that clash or repeat each other have one in common.
    pub fn keys(&self) -> Vec<u32> {
        self.keys.iter().copied().chain(self.topic.as_ref().map(TopicChoice::key)).collect()
    }

    pub fn chosen(&self) -> Vec<Technology> {
        self.technologies(false)
    }

    pub fn ruled_out(&self) -> Vec<Technology> {
        self.technologies(true)
    }

    /// Its stemmed content words, without technologies and numbers; for Chinese, pairs of characters.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether it rules something out and chooses no technology in its place.
    pub fn is_negative(&self) -> bool {
        self.claims.iter().any(|claim| claim.denied && !claim.aside) && self.chosen().is_empty()
    }

    /// Its numbers as written, without their units.
    pub fn numbers(&self) -> Vec<f64> {
        self.claims.iter().flat_map(|claim| &claim.quantities).map(|quantity| quantity.written).collect()
    }

    /// Whether both say the same thing, in other words or another order.
    pub fn repeats(&self, other: &Self) -> bool {
        self.shares_key(other) && repeats::repeats(self, other) && self.clash(other).is_none()
    }

    /// Why one project cannot follow both. The order of the two affects only the explanation.
    pub fn clash(&self, earlier: &Self) -> Option<Clash> {
        let by_rules = || {
            (self.shares_key(earlier) && !repeats::repeats(self, earlier))
                .then(|| rules::clash(self, earlier))
                .flatten()
        };
        topic::clash(self, earlier).or_else(by_rules)
    }

    /// Checked here too, so that a store which looks up by key finds just what comparing all pairs would.
    fn shares_key(&self, other: &Self) -> bool {
        self.keys.iter().any(|key| other.keys.binary_search(key).is_ok())
    }

    fn technologies(&self, denied: bool) -> Vec<Technology> {
        let options = self
            .claims
            .iter()
            .filter(|claim| claim.denied == denied && !claim.is_about_absence())
            .flat_map(Claim::options);
        let mut found = Vec::new();
        for named in options.filter_map(Term::option) {
            if !found.contains(&named.technology) {
                found.push(named.technology);
            }
        }
        found
    }

    fn affirmed(&self) -> impl Iterator<Item = &Term> {
        self.claims.iter().filter(|claim| !claim.denied).flat_map(|claim| &claim.terms)
    }

    /// Whether it affirms `whole`, or a case or a part of it.
    fn implies(&self, whole: Id) -> bool {
        self.affirmed().any(|term| term.id == whole || term.implies.contains(&whole))
    }

    fn affirms(&self, term: &Term) -> bool {
        self.affirmed().any(|own| term.is_a(own) && own.technology.is_some())
    }
}
