//! One thing that a statement names: a technology, a known concept or an unknown word.

use forge_language::technology::{Kind, Technology};

use crate::sentence::concepts::{Concept, Role};
use crate::sentence::concepts::{Id, id};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Name {
    Technology(Technology),
    Package,
    /// Its members, as `categories.txt` lists them.
    Category(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    /// The same for all its synonyms.
    pub(crate) id: Id,
    pub(crate) role: Role,
    pub(crate) concept: Option<&'static Concept>,
    /// What it is, if it can be chosen or ruled out.
    pub(crate) name: Option<Name>,
    /// It is part of a command, a path or a remark in brackets, where a name is neither chosen nor ruled out.
    pub(crate) is_embedded: bool,
}

impl Term {
    pub(crate) fn word(base: &str, role: Role) -> Self {
        Self { id: id(base), role, concept: None, name: None, is_embedded: false }
    }

    pub(crate) fn of_concept(concept: &'static Concept) -> Self {
        Self { id: concept.id, concept: Some(concept), ..Self::word("", concept.role) }
    }

    pub(crate) fn of_technology(technology: Technology) -> Self {
        // Inverted, so that `Go` and `go` differ.
        Self { id: !id(technology.name()), name: Some(Name::Technology(technology)), ..Self::word("", Role::Subject) }
    }

    pub(crate) fn technology(&self) -> Option<Technology> {
        if let Some(Name::Technology(technology)) = self.name { Some(technology) } else { None }
    }

    /// Whether it is a concept whose line starts with one of `names`.
    pub(crate) fn is_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.id == id(name))
    }

    pub(crate) fn is_noun_for(&self, kind: Kind) -> bool {
        Concept::of_kind(kind).any(|noun| noun.id == self.id)
    }
}

/// Sorted and once each, so that two sets can be compared.
pub(crate) fn id_set(ids: impl Iterator<Item = Id>) -> Vec<Id> {
    let mut ids: Vec<Id> = ids.collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
