//! Two technologies of one kind are chosen for one job.

use std::sync::LazyLock;

use forge_language::PhraseTable;
use forge_language::technology::Kind;

use crate::clash::Choice;
use crate::clash::{Clash, ClashKind, Statement};
use crate::sentence::concepts::Id;
use crate::sentence::concepts::Role;
use crate::sentence::term::id_set;

/// Words that fit any job.
const ANY_JOB: &[&str] = &["store", "data", "code", "build", "manage", "deploy", "user", "dependency", "repository"];

pub(crate) fn clash(later: &Statement, earlier: &Statement) -> Option<Clash> {
    let mut pairs = later.choices(false).flat_map(|new| earlier.choices(false).map(move |old| (new, old)));
    pairs.find_map(|(new, old)| {
        if new.is_optional || old.is_optional || later.uses(old.technology) || earlier.uses(new.technology) {
            return None;
        }
        let kind = new.technology.kinds().find(|kind| compete(*kind, [new, old]))?;
        let new = new.technology.name();
        let old = old.technology.name();
        let explanation = format!("{new} and {old} are rival choices for the {}", kind.name());
        Some(Clash { kind: ClashKind::Rival, explanation })
    })
}

fn compete(kind: Kind, choices: [&Choice; 2]) -> bool {
    let names_kind = choices.map(|choice| choice.job.iter().any(|term| term.is_noun_for(kind)));
    // A technology of several kinds is chosen as its main one, unless the clause names another.
    let is_of_kind = |side: usize| {
        choices[side].technology.kinds().position(|own| own == kind).is_some_and(|at| at == 0 || names_kind[side])
    };
    if !is_of_kind(0) || !is_of_kind(1) {
        return false;
    }
    let jobs = choices.map(|choice| job(choice, kind));
    // `The package manager is Yarn` leaves no room for `pnpm in all packages`.
    let overrules = |side: usize| {
        let other = choices[1 - side];
        jobs[side].is_empty()
            && names_kind[side]
            && (names_kind[1 - side] || other.is_sweeping)
            && other.job.iter().all(|term| term.role != Role::Side || term.is_noun_for(kind))
    };
    match Room::of(kind) {
        Room::One => jobs[0] == jobs[1] || overrules(0) || overrules(1),
        Room::OnePerJob => jobs[0] == jobs[1] && (!jobs[0].is_empty() || names_kind.contains(&true)),
        Room::Several => false,
    }
}

fn job(choice: &Choice, kind: Kind) -> Vec<Id> {
    let words = choice.job.iter().filter(|term| !term.is_noun_for(kind) && !term.is_one_of(ANY_JOB));
    id_set(words.map(|term| term.id))
}

/// How many technologies of one kind a project has room for.
#[derive(Clone, Copy, Default)]
enum Room {
    #[default]
    One,
    OnePerJob,
    Several,
}

static ROOMS: LazyLock<PhraseTable<Room>> = LazyLock::new(|| {
    let mut table = PhraseTable::default();
    let mut room = Room::One;
    for line in include_str!("../../data/slots.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line {
            "[one per job]" => room = Room::OnePerJob,
            "[several]" => room = Room::Several,
            kinds => kinds.split(',').for_each(|kind| *table.entry(kind) = room),
        }
    }
    table
});

impl Room {
    fn of(kind: Kind) -> Self {
        ROOMS.get(kind.name()).unwrap_or_default()
    }
}
