//! Notices when two statements about a project clash or repeat each other, in English, German and Chinese.
//!
//! Text becomes `pieces`, and pieces become `clauses`. A clause may choose or rule out technologies (`choices`) and
//! give a number (`amounts`). A false alarm costs more than a miss, so a clause of an unknown form says nothing, and
//! two clauses clash only if their other words show that they are about the same thing.

mod amounts;
mod bans;
mod choices;
mod clauses;
mod concepts;
mod grammar;
mod id;
mod keys;
mod numbers;
mod pieces;
mod quantity;
mod rivals;
mod stem;
mod term;
mod topic;
mod wording;

use forge_language::technology::Technology;

use crate::clash::amounts::Amount;
use crate::clash::choices::Choice;
use crate::clash::clauses::Clause;
use crate::clash::grammar::{CHANGE, CONDITION, DENIAL, INSTEAD, LEAVING, ONLY, REPLACED};
use crate::clash::id::Id;
use crate::clash::topic::TopicChoice;

/// Raised whenever a statement can get other keys or another reading.
pub const VERSION: u32 = 5;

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
    /// Two choices for one topic or job.
    Rival,
    /// One statement chooses what the other rules out.
    RejectedReturns,
    /// Numbers that cannot both hold.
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
    choices: Vec<Choice>,
    amounts: Vec<Amount>,
    /// The terms that it says no to, technologies or not.
    denied: Vec<Id>,
    /// It has a condition or an exception, which may be just what the other statement is about.
    is_conditional: bool,
    /// Empty if the text was cut off, so that a long text is never merged.
    wording: Vec<Id>,
    /// Sorted, and without the topic's key.
    keys: Vec<Id>,
    topic: Option<TopicChoice>,
}

impl Statement {
    pub fn read(text: &str, stance: Stance) -> Self {
        let start = &text[..text.floor_char_boundary(MOST_BYTES)];
        let (pieces, spellings) = pieces::read(start);
        let mut clauses = clauses::split(&pieces);
        let has_own_stance =
            clauses.iter().any(|clause| clause.has(DENIAL | INSTEAD | LEAVING | REPLACED | CHANGE | ONLY));
        let is_rejected = stance == Stance::RuledOut && !has_own_stance;
        if let Some(first) = clauses.first_mut() {
            first.is_rejected = is_rejected;
        }
        let mut choices = choices::read(&clauses);
        // The rest of a rejection may go on with what is rejected, or name what replaces it.
        choices.retain(|choice| choice.is_ruled_out || !is_rejected);
        Self {
            choices,
            amounts: clauses
                .iter()
                .filter(|clause| clause.is_short() && !is_rejected)
                .filter_map(Amount::read)
                .collect(),
            denied: clauses.iter().flat_map(Clause::denied_terms).map(|term| term.id).collect(),
            is_conditional: pieces.iter().any(|piece| piece.has(CONDITION)),
            wording: if start == text { wording::of(&pieces, &spellings, is_rejected) } else { Vec::new() },
            keys: keys::of(&clauses),
            topic: None,
        }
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

    /// The technologies that it bans, everywhere or for one job. A ban of one of their commands or features is none.
    pub fn ruled_out(&self) -> Vec<Technology> {
        self.technologies(true)
    }

    /// Whether it says no to something and chooses no technology in its place.
    pub fn is_negative(&self) -> bool {
        (!self.denied.is_empty() || !self.ruled_out().is_empty()) && self.chosen().is_empty()
    }

    /// Whether both have the same words in the same order, but for openings such as `we will use`.
    pub fn repeats(&self, other: &Self) -> bool {
        !self.wording.is_empty()
            && self.wording == other.wording
            && self.chosen() == other.chosen()
            && self.shares_key(other)
            && self.clash(other).is_none()
    }

    /// Why one project cannot follow both. The order of the two affects only the explanation.
    pub fn clash(&self, earlier: &Self) -> Option<Clash> {
        if let Some(clash) = topic::clash(self, earlier) {
            return Some(clash);
        }
        if self.is_conditional || earlier.is_conditional || self.wording == earlier.wording || !self.shares_key(earlier)
        {
            return None;
        }
        bans::clash(earlier, self)
            .or_else(|| bans::clash(self, earlier))
            .or_else(|| rivals::clash(self, earlier))
            .or_else(|| amounts::clash(self, earlier))
    }

    /// Checked here too, so that a store which looks up by key finds just what comparing all pairs would.
    fn shares_key(&self, other: &Self) -> bool {
        self.keys.iter().any(|key| other.keys.binary_search(key).is_ok())
    }

    fn choices(&self, ruled_out: bool) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(move |choice| choice.is_ruled_out == ruled_out)
    }

    fn technologies(&self, ruled_out: bool) -> Vec<Technology> {
        let mut found = Vec::new();
        for choice in self.choices(ruled_out) {
            if !found.contains(&choice.technology) {
                found.push(choice.technology);
            }
        }
        found
    }

    /// Whether it chooses `technology` or a part of it.
    fn uses(&self, technology: Technology) -> bool {
        self.choices(false).any(|choice| choice.technology.with_wholes().contains(&technology))
    }
}
