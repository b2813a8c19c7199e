//! The slot and value that an agent gave with a statement.

use crate::id::{Id, id};
use crate::pieces::{self, Piece};
use crate::quantity::Quantity;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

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
}

impl TopicChoice {
    pub(crate) fn read(topic: &str, choice: &str) -> Option<Self> {
        let (topic, choice) = (topic.trim(), choice.trim());
        if topic.is_empty() || choice.is_empty() {
            return None;
        }
        let ids = pieces::read(topic).pieces.into_iter().filter_map(|piece| match piece {
            Piece::Term(term) => Some(term.id),
            Piece::Quantity(quantity) => Some(id(&quantity.label)),
            Piece::Cue(_) => None,
        });
        let key = ids.reduce(Id::wrapping_add).unwrap_or_else(|| id(&topic.to_lowercase())).rotate_left(16);
        let (mut terms, mut quantities) = (Vec::new(), Vec::new());
        for piece in pieces::read(choice).pieces.into_iter().take(MOST_PIECES) {
            match piece {
                Piece::Term(term) => terms.push(term),
                Piece::Quantity(quantity) => quantities.push(quantity),
                Piece::Cue(_) => {}
            }
        }
        Some(Self { topic: topic.to_owned(), choice: choice.to_owned(), key, terms, quantities })
    }

    pub(crate) fn key(&self) -> Id {
        self.key
    }

    /// Whether this choice is `other` or a narrower form of it, as `Postgres 16` is of `PostgreSQL`.
    fn refines(&self, other: &Self) -> bool {
        if other.terms.is_empty() && other.quantities.is_empty() {
            return self.choice.to_lowercase() == other.choice.to_lowercase();
        }
        other.terms.iter().all(|theirs| self.terms.iter().any(|mine| mine.is_a(theirs)))
            && other
                .quantities
                .iter()
                .all(|theirs| self.quantities.iter().any(|mine| mine.is_comparable(theirs) && !mine.excludes(theirs)))
    }
}

pub(crate) fn clash(later: &Statement, earlier: &Statement) -> Option<Clash> {
    let (new, old) = later.topic.as_ref().zip(earlier.topic.as_ref()).filter(|(new, old)| new.key == old.key)?;
    let is_same = new.refines(old) || old.refines(new);
    // The choice of a rejection is the option that it rules out.
    let (kind, explanation) = match (rejects(later, new), rejects(earlier, old), is_same) {
        (false, false, false) => {
            (ClashKind::Rival, format!("{} and {} are rival choices for {}", new.choice, old.choice, old.topic))
        }
        (true, false, _) if old.refines(new) => (ClashKind::RejectedReturns, format!("{} is ruled out", new.choice)),
        (false, true, _) if new.refines(old) => (ClashKind::RejectedReturns, format!("{} is ruled out", old.choice)),
        _ => return None,
    };
    Some(Clash { kind, explanation })
}

fn rejects(statement: &Statement, choice: &TopicChoice) -> bool {
    let mut denied = statement.claims.iter().filter(|claim| claim.denied).flat_map(|claim| &claim.terms);
    let is_chosen = |term: &Term| statement.implies(term.id);
    !choice.terms.iter().any(is_chosen)
        && denied.any(|term| choice.terms.first().is_some_and(|first| first.id == term.id))
        && !choice.choice.to_lowercase().starts_with("no ")
}
