//! The shelf's decisions and abandoned attempts as records. The agent wrote them, so they are never firm.

use forge_base::time;
use forge_store::{Scope, Snapshot};

use super::ladder::{Commitment, Evidence};
use super::record::{Key, Kind, Record, State};
use crate::shelf::kinds::{ABANDONED, ARCHITECTURE, DECISION};

pub(super) fn read(snapshot: &Snapshot) -> impl Iterator<Item = Record> {
    let kinds = [(DECISION, Kind::Decision), (ARCHITECTURE, Kind::Decision), (ABANDONED, Kind::Rejection)];
    kinds.into_iter().flat_map(move |(on_shelf, kind)| {
        crate::shelf::records_of(snapshot, on_shelf).into_iter().map(move |noted| {
            let mut fields = vec![(Key::Evidence, Evidence::Agent.to_string())];
            fields.extend(noted.time().map(|time| (Key::Created, time::format(time))));
            fields.extend(noted.texts("relatedFiles").map(|file| (Key::RelatedFiles, file.to_owned())));
            Record {
                id: noted.id().to_owned(),
                path: on_shelf.file.to_owned(),
                scope: Scope::Team,
                kind,
                statement: noted.title().to_owned(),
                reason: noted.details().collect::<Vec<_>>().join("\n"),
                commitment: Commitment::Leaning,
                state: if noted.is_live() { State::Active } else { State::Retired },
                fields,
                is_noted: true,
                is_in_place: false,
            }
        })
    })
}
