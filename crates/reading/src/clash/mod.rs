//! Notices when two statements about a project clash or repeat each other, in English, German and Chinese.
//!
//! A false alarm costs more than a miss, so two clauses clash only if their other words show that they are about the
//! same thing.

mod amounts;
mod keys;
mod returns;
mod rivals;
mod topic;
mod wording;

use forge_language::technology::Technology;

use crate::clash::amounts::Amount;
use crate::clash::topic::TopicChoice;
pub use crate::sentence::Stance;
use crate::sentence::clauses::{self, Clause};
use crate::sentence::concepts::{Id, Role};
use crate::sentence::grammar::{ALL, CONDITION, MAY, NEGATION, ONLY, VERDICT};
use crate::sentence::pieces::{self, Names, Piece, any};
use crate::sentence::polarity::{self, Polarity, Reading};
use crate::sentence::term::Term;

/// Raised whenever a statement can get other keys, another reading or other bans.
pub const VERSION: u32 = 7;

/// A statement is a sentence or two; the rest of a longer text is not read.
const MOST_BYTES: usize = 4096;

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

#[derive(Clone, Debug)]
struct Choice {
    technology: Technology,
    is_ruled_out: bool,
    /// What it is chosen or ruled out for. Empty means the whole project.
    job: Vec<Term>,
    /// Its clause says `only`, `all` or the like.
    is_sweeping: bool,
    /// Its clause says `may`, which leaves room for another.
    is_optional: bool,
}

impl Choice {
    fn of(reading: &Reading<'_>, all: &[Reading<'_>], clause: &Clause<'_>) -> Option<Self> {
        let technology = reading.term.technology()?;
        // A choice of another kind is part of the job, as Linux is in `use Podman on Linux`.
        let is_option = |term: &Term| {
            all.iter().any(|other| other.clause == reading.clause && other.term.id == term.id)
                && term.technology().is_some_and(|other| other.kinds().next() == technology.kinds().next())
        };
        let is_ruled_out = reading.polarity != Polarity::Chosen;
        let job = match is_ruled_out {
            true => reading.scope.iter().filter_map(Piece::term).filter(|it| it.role != Role::Frame).copied().collect(),
            false => clause.subject().filter(|term| !is_option(term)).copied().collect(),
        };
        let is_optional = clause.has(MAY) && !clause.has(ONLY);
        Some(Self { technology, is_ruled_out, job, is_sweeping: clause.has(ONLY | ALL), is_optional })
    }
}

/// The terms that a clause says no to.
fn denied(clause: &Clause<'_>, is_rejected: bool) -> Vec<Id> {
    let start = match clause.pieces.iter().position(|piece| piece.has(NEGATION)) {
        _ if is_rejected || clause.has(VERDICT) => 0,
        // `Never more than 5` sets a bound.
        Some(at) if clause.quantities().next().is_none() => at,
        _ => clause.pieces.len(),
    };
    clause.pieces[start..].iter().filter_map(Piece::term).map(|term| term.id).collect()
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
        let pieces = pieces::read(start, Names::Technologies);
        let clauses = clauses::split(&pieces);
        let is_rejected = polarity::is_proposal(&clauses, stance);
        let readings = polarity::read(&clauses, stance);
        Self {
            choices: readings.iter().filter_map(|it| Choice::of(it, &readings, &clauses[it.clause])).collect(),
            amounts: clauses
                .iter()
                .filter(|clause| clause.is_short() && !is_rejected)
                .filter_map(Amount::read)
                .collect(),
            denied: clauses
                .iter()
                .enumerate()
                .flat_map(|(at, clause)| denied(clause, is_rejected && at == 0))
                .collect(),
            is_conditional: any(&pieces, CONDITION),
            wording: if start == text { wording::of(&pieces, is_rejected) } else { Vec::new() },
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
        returns::clash(earlier, self)
            .or_else(|| returns::clash(self, earlier))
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
