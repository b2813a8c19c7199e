//! The records that a new one may replace or clash with.

use forge_memory::decisions::{Key, Kind, Record};

use crate::Memory;
use crate::recall::rank::Ranking;

/// Of the best matches, some are notes or no longer live.
const CONSIDERED: usize = 100;

/// The `limit` live records nearest to any of `new`. A clash need not share a word, so the latest fill what room is left.
pub(crate) fn nearest<'a>(memory: &'a Memory, new: &[&Record], limit: usize) -> Vec<&'a Record> {
    let model = &memory.model;
    let is_wanted = |record: &&Record| {
        !matches!(record.kind, Kind::Tension | Kind::Goal)
            && model.is_live(record)
            && new.iter().all(|new| new.id != record.id)
    };
    let ranked = |record: &&Record| -> Vec<&'a Record> {
        let words = [record.statement()].into_iter().chain(record.texts(Key::Topic)).chain(record.texts(Key::Cues));
        let query = words.collect::<Vec<_>>().join("\n");
        Ranking::of_best(memory, &query, CONSIDERED, |ranking| {
            ranking
                .all()
                .into_iter()
                .filter_map(|at| model.get(&ranking.entries[at].id))
                .filter(is_wanted)
                .take(limit)
                .collect()
        })
    };
    let lists: Vec<Vec<&Record>> = new.iter().map(ranked).collect();
    let in_turn = (0..limit).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank).copied()));
    let latest = std::iter::once(()).flat_map(|()| {
        let mut latest: Vec<&Record> = model.all().filter(is_wanted).collect();
        latest.sort_by_cached_key(|record| std::cmp::Reverse(record.changed()));
        latest
    });
    let mut nearest: Vec<&Record> = Vec::new();
    for record in in_turn.chain(latest) {
        if nearest.iter().all(|known| known.id != record.id) {
            nearest.push(record);
        }
        if nearest.len() == limit {
            break;
        }
    }
    nearest
}
