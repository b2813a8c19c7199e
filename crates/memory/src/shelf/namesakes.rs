//! Two branches can make one id from different titles. Those are two phases or steps, and a merge must keep both.

use forge_base::json::{self, Object, Raw};
use forge_base::slug;
use forge_store::Document;

use crate::shelf::fields::text_of;
use crate::shelf::kinds::PHASE;
use crate::shelf::phases::LONGEST_SLUG;

/// Both sides of `phases.json`, with a new id for one of each such pair.
pub(crate) fn separate_namesakes(base: &Document, ours: &Document, theirs: &Document) -> (Document, Document) {
    let phases = |side: &Document| side.list(PHASE.list).map(|(_, raw)| Raw::from(raw)).collect::<Vec<_>>();
    let mut parted = [phases(ours), phases(theirs)];
    part(&phases(base), &mut parted);
    let with_phases = |side: &Document, phases: Vec<Raw>| {
        let mut new = side.clone();
        side.list(PHASE.list).rev().for_each(|(key, _)| drop(new.remove(PHASE.list, key)));
        phases.into_iter().for_each(|phase| new.push(PHASE.list, phase));
        new
    };
    let [our_phases, their_phases] = parted;
    (with_phases(ours, our_phases), with_phases(theirs, their_phases))
}

fn part(base: &[Raw], sides: &mut [Vec<Raw>; 2]) {
    let ids = |items: &[Raw]| items.iter().map(|item| text_of(item, "id")).collect::<Vec<_>>();
    let base_ids = ids(base);
    let their_ids = ids(&sides[1]);
    for (our_place, id) in ids(&sides[0]).iter().enumerate() {
        let Some(their_place) = their_ids.iter().position(|other| other == id) else { continue };
        let places = [our_place, their_place];
        let old = base_ids.iter().position(|other| other == id);
        let titles = [0, 1].map(|side| text_of(&sides[side][places[side]], "title").to_lowercase());
        let stem = id.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
        let gave_the_id = |title: &String| [id, stem].contains(&slug::of(title, LONGEST_SLUG).as_str());
        if old.is_none() && titles[0] != titles[1] && titles.iter().all(gave_the_id) {
            // The titles decide, so that the merge gives the same ids in either direction.
            let side = usize::from(titles[1] > titles[0]);
            let suffix = blake3::hash(titles[side].as_bytes()).to_hex();
            set(&mut sides[side][places[side]], "id", json::raw(&format!("{id}-{}", &suffix[..4])));
            continue;
        }
        let before = [0, 1].map(|side| steps(&sides[side][places[side]]));
        let mut after = before.clone();
        part(&old.map(|at| steps(&base[at])).unwrap_or_default(), &mut after);
        for side in [0, 1].into_iter().filter(|side| before[*side] != after[*side]) {
            set(&mut sides[side][places[side]], "steps", json::array(&after[side]));
        }
    }
}

fn steps(phase: &str) -> Vec<Raw> {
    Object::parse(phase).and_then(|phase| json::items(phase.raw("steps")?)).unwrap_or_default()
}

fn set(record: &mut Raw, key: &str, value: Raw) {
    let mut object = Object::parse(record).unwrap_or_default();
    object.set(key, value, []);
    *record = object.to_raw();
}
