//! One thing that a statement names: a technology, a known concept or an unknown word.

use forge_language::technology::{Kind, Technology};

use crate::concepts::{Concept, Role};
use crate::homonyms;
use crate::id::{Id, id};

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) id: Id,
    pub(crate) role: Role,
    /// How an explanation names it.
    pub(crate) label: String,
    /// Stands for the words used, where `id` stands for all their synonyms too.
    pub(crate) spelling: Id,
    /// It is in one of the tables.
    pub(crate) known: bool,
    /// It is unknown, and has a capital in mid-sentence.
    pub(crate) is_name: bool,
    /// It has an everyday sense beside the one in the tables.
    pub(crate) is_homonym: bool,
    /// The lines of `[choice]` and `[policy]` sections that it is or implies.
    pub(crate) values: Vec<&'static Concept>,
    /// It is in the grammatical subject or follows `for`, and so says what the claim is about.
    pub(crate) is_topic: bool,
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
}

impl Term {
    pub(crate) fn word(stem: &str, role: Role, label: &str) -> Self {
        Self {
            id: id(stem),
            role,
            label: label.to_owned(),
            spelling: id(stem),
            known: false,
            is_name: false,
            is_homonym: false,
            values: Vec::new(),
            is_topic: false,
            implies: Vec::new(),
            technology: None,
            head: None,
            list: 0,
            setting: false,
        }
    }

    pub(crate) fn concept(concept: &'static Concept, label: &str) -> Self {
        Self {
            id: concept.id,
            implies: concept.broader().map(|broader| broader.id).collect(),
            values: concept.with_broader().filter(|it| it.is_value()).collect(),
            known: true,
            ..Self::word("", concept.role, label)
        }
    }

    pub(crate) fn technology(technology: Technology) -> Self {
        let wholes = technology.with_wholes();
        let slots = wholes.iter().flat_map(|whole| whole.kinds().map(|kind| (kind, *whole))).collect();
        let nouns = technology.kinds().flat_map(Concept::of_kind).map(|noun| noun.id).collect();
        let is_stand_in = technology.traits().any(|name| name == "stand-in");
        let main_noun = technology.kinds().take(1).flat_map(Concept::of_kind).take(usize::from(!is_stand_in));
        let traits = technology.traits().filter_map(Concept::named);
        let concepts: Vec<_> = main_noun.chain(traits).flat_map(Concept::with_broader).collect();
        let whole_ids = wholes[1..].iter().map(|whole| technology_id(*whole));
        Self {
            id: technology_id(technology),
            spelling: technology_id(technology),
            implies: whole_ids.chain(concepts.iter().map(|concept| concept.id)).collect(),
            values: concepts.into_iter().filter(|it| it.is_value()).collect(),
            known: true,
            technology: Some(Named { technology, slots, nouns }),
            is_homonym: homonyms::is_everyday_name(technology),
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
        !matches!(self.role, Role::Frame | Role::Light | Role::Action)
    }

    /// Whether it is the concept whose line starts with `name`, or a case of it.
    pub(crate) fn falls_under(&self, name: &str) -> bool {
        let concept = id(name);
        self.id == concept || self.implies.contains(&concept)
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
