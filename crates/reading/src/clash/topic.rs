//! The slot and value that an agent gave with a statement.

use crate::clash::{Clash, ClashKind, MOST_BYTES, Statement};
use crate::sentence::concepts::Concept;
use crate::sentence::concepts::{Id, id};
use crate::sentence::grammar::NEGATION;
use crate::sentence::pieces::{self, Names, Piece};
use crate::sentence::quantity::Quantity;
use crate::sentence::term::Term;

/// A topic or a choice is a few words; the rest of a longer one is not compared.
const MOST_PIECES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct TopicChoice {
    topic: String,
    choice: String,
    /// The same for any spelling and order of the topic's words.
    key: Id,
    terms: Vec<Term>,
    quantities: Vec<Quantity>,
    /// The choice is to do without something, as in `no cache`.
    is_negated: bool,
}

impl TopicChoice {
    pub(crate) fn read(topic: &str, choice: &str) -> Option<Self> {
        let (topic, choice) = (topic.trim(), choice.trim());
        if topic.is_empty() || choice.is_empty() {
            return None;
        }
        // `package-manager` and `package_manager` are `package manager`.
        let [spaced_topic, spaced_choice] =
            [topic, choice].map(|text| text[..text.floor_char_boundary(MOST_BYTES)].replace(['-', '_'], " "));
        let ids = read_words(&spaced_topic).into_iter().filter_map(|piece| {
            piece.term().map(|term| term.id).or_else(|| piece.quantity().map(|quantity| id(&quantity.label)))
        });
        let pieces = read_words(&spaced_choice);
        Some(Self {
            topic: topic.to_owned(),
            choice: choice.to_owned(),
            key: ids.reduce(Id::wrapping_add).unwrap_or_else(|| id(&topic.to_lowercase())).rotate_left(16),
            terms: pieces.iter().filter_map(Piece::term).copied().collect(),
            quantities: pieces.iter().filter_map(Piece::quantity).cloned().collect(),
            is_negated: pieces.first().is_some_and(|piece| piece.has(NEGATION)),
        })
    }

    pub(crate) fn key(&self) -> Id {
        self.key
    }

    /// Whether this choice is `other` or a narrower form of it, as `Postgres 16` is of `PostgreSQL`.
    fn refines(&self, other: &Self) -> bool {
        if other.terms.is_empty() && other.quantities.is_empty() {
            return self.choice.to_lowercase() == other.choice.to_lowercase();
        }
        let fits =
            |theirs: &Quantity| self.quantities.iter().any(|it| it.is_comparable(theirs) && !it.excludes(theirs));
        other.terms.iter().all(|theirs| self.terms.iter().any(|mine| is_case_of(mine, theirs)))
            && other.quantities.iter().all(fits)
    }

    /// The choice of a rejection is the option that it rules out.
    fn is_rejected_by(&self, statement: &Statement) -> bool {
        let Some(first) = self.terms.first().filter(|_| !self.is_negated) else { return false };
        match first.technology() {
            Some(name) if statement.uses(name) => false,
            Some(name) if statement.ruled_out().contains(&name) => true,
            _ => statement.denied.contains(&first.id),
        }
    }
}

fn read_words(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = pieces::read(text, Names::Technologies);
    pieces.truncate(MOST_PIECES);
    pieces
}

fn is_case_of(term: &Term, other: &Term) -> bool {
    let mut wholes = term.technology().into_iter().flat_map(|name| name.with_wholes());
    let mut broader = term.concept.into_iter().flat_map(Concept::with_broader);
    term.id == other.id || wholes.any(|it| Some(it) == other.technology()) || broader.any(|it| it.id == other.id)
}

pub(crate) fn clash(later: &Statement, earlier: &Statement) -> Option<Clash> {
    let (new, old) = later.topic.as_ref().zip(earlier.topic.as_ref()).filter(|(new, old)| new.key == old.key)?;
    let (kind, explanation) = match (new.is_rejected_by(later), old.is_rejected_by(earlier)) {
        (false, false) if !new.refines(old) && !old.refines(new) => {
            (ClashKind::Rival, format!("{} and {} are rival choices for {}", new.choice, old.choice, old.topic))
        }
        (true, false) if old.refines(new) => (ClashKind::RejectedReturns, format!("{} is ruled out", new.choice)),
        (false, true) if new.refines(old) => (ClashKind::RejectedReturns, format!("{} is ruled out", old.choice)),
        _ => return None,
    };
    Some(Clash { kind, explanation })
}
