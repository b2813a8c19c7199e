//! Whatever happens to the files, replaying the journal gives them as they were.

use std::collections::BTreeMap;
use std::fs;

use forge_base::json;
use forge_store::merge::Rules;
use forge_store::{Document, Error, Moment, ROOT, Snapshot, Store};
use proptest::prelude::*;
use serde_json::json;
use tempfile::tempdir;

use crate::{LAYOUT, open, seeded, write};

const FILES: [&str; 4] = ["a.json", "b.json", "records/x.md", "records/deep/y.md"];

#[derive(Clone, Debug)]
enum Event {
    /// Forge sets, moves or removes one record.
    Put {
        file: usize,
        id: u8,
        value: u8,
        index: usize,
    },
    Remove {
        file: usize,
        id: u8,
    },
    /// Someone else replaces a file: any order, repeated ids, items without one.
    Replace {
        file: usize,
        items: Vec<(u8, u8)>,
        crlf: bool,
    },
    Delete {
        file: usize,
    },
    Undo,
    Restore {
        back: u64,
        all: bool,
    },
}

fn event() -> impl Strategy<Value = Event> {
    let (file, id, value) = (0..FILES.len(), 0..6_u8, 0..3_u8);
    prop_oneof![
        4 => (file.clone(), id.clone(), value.clone(), 0..8_usize).prop_map(|(file, id, value, index)| Event::Put { file, id, value, index }),
        1 => (file.clone(), id.clone()).prop_map(|(file, id)| Event::Remove { file, id }),
        3 => (file.clone(), prop::collection::vec((0..8_u8, value), 0..8), any::<bool>())
            .prop_map(|(file, items, crlf)| Event::Replace { file, items, crlf }),
        1 => file.prop_map(|file| Event::Delete { file }),
        1 => Just(Event::Undo),
        1 => (0..5_u64, any::<bool>()).prop_map(|(back, all)| Event::Restore { back, all }),
    ]
}

fn item(id: u8, value: u8) -> serde_json::Value {
    match id {
        6 => json!({"value": value}),
        7 => json!(format!("text {value}")),
        id => json!({"id": format!("r{id}"), "value": value}),
    }
}

fn record_text(file: usize, value: impl std::fmt::Debug) -> String {
    format!("id: m{file}\n{value:?}\n")
}

fn newest(store: &Store) -> u64 {
    store.log(None, 1).unwrap().first().map_or(0, |operation| operation.number)
}

fn happen(store: &Store, event: Event) {
    let is_json = |file: usize| FILES[file].ends_with(".json");
    match event {
        Event::Put { file, id, value, index } => drop(write(store, |draft| {
            let document = draft.edit(FILES[file])?;
            match is_json(file) {
                true => document.set_at("items", &format!("r{id}"), index, json::raw(&item(id, value))),
                false => document.set(ROOT, &format!("m{file}"), json::raw(&record_text(file, value))),
            }
            Ok(())
        })),
        Event::Remove { file, id } => drop(write(store, |draft| {
            let (list, id) = if is_json(file) { ("items", format!("r{id}")) } else { (ROOT, format!("m{file}")) };
            draft.edit(FILES[file]).map(|document| drop(document.remove(list, &id)))
        })),
        Event::Replace { file, items, crlf } => {
            let list: Vec<_> = items.iter().map(|(id, value)| item(*id, *value)).collect();
            let text = if is_json(file) {
                format!("{:#}", json!({"items": list, "count": items.len()}))
            } else {
                record_text(file, items)
            };
            let path = store.project().file(FILES[file]);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, if crlf { text.replace('\n', "\r\n") } else { text }).unwrap();
        }
        Event::Delete { file } => drop(fs::remove_file(store.project().file(FILES[file]))),
        Event::Undo => {
            assert!(matches!(
                store.undo(None),
                Ok(_) | Err(Error::NothingToUndo | Error::ChangedSince { .. } | Error::ChangedOutside { .. })
            ))
        }
        Event::Restore { back, all } => {
            let number = newest(store).saturating_sub(back);
            let restored = if all { store.restore_all(number) } else { store.restore(number, &Rules::default()) };
            assert_eq!(restored.is_ok(), number > 0, "{restored:?}");
        }
    }
}

fn render(path: &str, document: &Document) -> Option<(String, String)> {
    (!document.is_empty()).then(|| (path.to_owned(), LAYOUT.format_of(path).unwrap().render(document, false)))
}

/// Read straight from the disk, past the store.
fn on_disk(store: &Store) -> BTreeMap<String, String> {
    let read = |path: &str| {
        LAYOUT.format_of(path).unwrap().decode(path, fs::read(store.project().file(path)).unwrap_or_default())
    };
    FILES.iter().filter_map(|path| render(path, &read(path).ok()?.0)).collect()
}

fn replayed(snapshot: &Snapshot) -> BTreeMap<String, String> {
    FILES.iter().filter_map(|path| render(path, snapshot.document(path))).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn replaying_the_journal_gives_the_files_at_any_time(events in prop::collection::vec(event(), 1..25)) {
        let root = tempdir().unwrap();
        let store = open(root.path());
        let mut states = Vec::new();
        for event in events {
            happen(&store, event);
            states.push((newest(&store), on_disk(&store)));
        }
        for (number, files) in states.into_iter().filter(|(number, _)| *number > 0) {
            prop_assert_eq!(replayed(&store.read_at(Moment::Operation(number)).unwrap()), files);
        }
    }

    #[test]
    fn undo_gives_back_the_files_before_a_write(before in prop::collection::vec(event(), 0..8), id in 0..6_u8, index in 0..8_usize) {
        let root = tempdir().unwrap();
        let store = open(root.path());
        before.into_iter().for_each(|event| happen(&store, event));
        happen(&store, Event::Replace { file: 0, items: (0..5).map(|id| (id, 0)).collect(), crlf: false });
        let files = on_disk(&store);
        happen(&store, Event::Put { file: 0, id, value: 1, index });
        store.undo(None).unwrap();
        prop_assert_eq!(on_disk(&store), files);
    }
}
