//! One thing that a statement names: a technology, a known concept or an unknown word.

use forge_language::technology::{Kind, Technology};

use crate::concepts::{Concept, Id, Role, id};

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) id: Id,
    pub(crate) role: Role,
    /// How an explanation names it.
    pub(crate) label: String,
    /// It is in one of the tables.
    pub(crate) known: bool,
    /// What it is a case or a part of.
    pub(crate) implies: Vec<Id>,
    pub(crate) technology: Option<Named>,
    /// The term that directly follows, which this one qualifies: `token` for `access` in `access token`.
    pub(crate) head: Option<Id>,
    /// Terms of one list, such as `ads or trackers`, have the same number.
    pub(crate) list: usize,
    /// It only says where the claim applies: it comes from the clause before, or is the `Go` of `the Go service`.
    pub(crate) setting: bool,
}

/// What the table of technologies says, looked up once so that comparing is quick.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub(crate) technology: Technology,
    /// The slots that it and its wholes fill.
    pub(crate) slots: Vec<(Kind, Technology)>,
    /// The nouns for its own slots.
    pub(crate) nouns: Vec<Id>,
    pub(crate) traits: Vec<&'static Concept>,
}

impl Term {
    pub(crate) fn word(stem: &str, role: Role, label: &str) -> Self {
        let (label, implies) = (label.to_owned(), Vec::new());
        Self { id: id(stem), role, label, known: false, implies, technology: None, head: None, list: 0, setting: false }
    }

    pub(crate) fn concept(concept: &Concept, label: &str) -> Self {
        let implies = concept.broader().map(Concept::id).collect();
        Self { implies, known: true, ..Self::word(concept.name, concept.role, label) }
    }

    pub(crate) fn technology(technology: Technology) -> Self {
        let wholes = technology.with_wholes();
        let slots = wholes.iter().flat_map(|whole| whole.kinds().map(|kind| (kind, *whole))).collect();
        let nouns = technology.kinds().flat_map(Concept::of_kind).map(Concept::id).collect();
        let traits: Vec<_> = technology.traits().filter_map(Concept::named).collect();
        let main_noun = technology.kinds().take(1).flat_map(Concept::of_kind).take(1);
        let concepts = main_noun.chain(traits.iter().copied()).flat_map(|concept| concept.broader().chain([concept]));
        let implies = wholes[1..].iter().map(|whole| technology_id(*whole)).chain(concepts.map(Concept::id)).collect();
        Self {
            id: technology_id(technology),
            implies,
            known: true,
            technology: Some(Named { technology, slots, nouns, traits }),
            ..Self::word("", Role::Subject, technology.name())
        }
    }

    /// Whether this is `other`, or a case or a part of it.
    pub(crate) fn is_a(&self, other: &Self) -> bool {
        self.id == other.id || self.implies.contains(&other.id)
    }

    pub(crate) fn is_noun_for(&self, other: &Self) -> bool {
        other.technology.as_ref().is_some_and(|named| named.nouns.contains(&self.id))
    }

    pub(crate) fn is_related(&self, other: &Self) -> bool {
        self.is_a(other) || other.is_a(self) || self.is_noun_for(other) || other.is_noun_for(self)
    }

    /// Whether it helps to tell what a claim is about.
    pub(crate) fn is_telling(&self) -> bool {
        !matches!(self.role, Role::Light | Role::Action)
    }

    /// Its technology, if the claim chooses it or rules it out.
    pub(crate) fn option(&self) -> Option<&Named> {
        self.technology.as_ref().filter(|_| !self.setting)
    }
}

/// Inverted, so that `Go` and `go` differ.
pub(crate) fn technology_id(technology: Technology) -> Id {
    !id(technology.name())
}
