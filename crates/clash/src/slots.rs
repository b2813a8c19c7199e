//! How many technologies of one kind a project can have, from `data/slots.txt`.

use std::sync::LazyLock;

use forge_language::PhraseTable;
use forge_language::technology::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Occupancy {
    #[default]
    One,
    PerSubject,
    Several,
    Any,
}

static TABLE: LazyLock<PhraseTable<Occupancy>> = LazyLock::new(|| {
    let (mut table, mut occupancy) = (PhraseTable::default(), Occupancy::One);
    for line in include_str!("../data/slots.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line {
            "[per subject]" => occupancy = Occupancy::PerSubject,
            "[several]" => occupancy = Occupancy::Several,
            "[any]" => occupancy = Occupancy::Any,
            kinds => kinds.split(',').for_each(|kind| *table.entry(kind) = occupancy),
        }
    }
    table
});

impl Occupancy {
    pub(crate) fn of(kind: Kind) -> Self {
        TABLE.get(kind.name()).unwrap_or_default()
    }
}
