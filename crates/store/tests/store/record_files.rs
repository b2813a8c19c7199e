//! One file a record.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use forge_base::json;
use forge_store::{Error, Kind, Purge, ROOT, Store};
use tempfile::tempdir;

use crate::{open, write};

const PATH: &str = "records/kind/one.md";

fn put(store: &Store, text: &str) -> Option<u64> {
    write(store, |draft| draft.edit(PATH).map(|document| document.set(ROOT, "one", json::raw(text))))
}

fn text(store: &Store) -> Option<String> {
    store.read().unwrap().document(PATH).get(ROOT, "one").and_then(json::parse)
}

#[test]
fn a_record_is_a_file_that_undo_removes() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    put(&store, "id: one\nFirst\n");
    assert_eq!(fs::read_to_string(store.project().file(PATH)).unwrap(), "id: one\nFirst\n");
    store.undo(None).unwrap();
    assert!(!store.project().file(PATH).exists());
}

#[test]
fn new_line_endings_journal_nothing_and_are_kept() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    put(&store, "id: one\nFirst\n");
    fs::write(store.project().file(PATH), "id: one\r\nFirst\r\n").unwrap();
    assert_eq!(put(&store, "id: one\nSecond\n"), Some(2));
    assert_eq!(fs::read_to_string(store.project().file(PATH)).unwrap(), "id: one\r\nSecond\r\n");
}

#[cfg(unix)]
#[test]
fn an_edit_that_keeps_size_and_modification_time_is_noticed() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    let (file, long_ago) = (store.project().file(PATH), SystemTime::now() - Duration::from_secs(60));
    put(&store, "id: one\nAAAA\n");
    File::open(&file).unwrap().set_modified(long_ago).unwrap();
    store.read().unwrap();

    // The change time moves in ticks of a few milliseconds.
    std::thread::sleep(Duration::from_millis(20));
    fs::write(&file, "id: one\nBBBB\n").unwrap();
    File::open(&file).unwrap().set_modified(long_ago).unwrap();
    assert_eq!(store.log(None, 1).unwrap()[0].kind, Kind::External);
}

#[test]
fn a_broken_record_file_is_named_served_from_the_journal_and_not_written() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    put(&store, "id: one\nFirst\n");
    fs::write(store.project().file(PATH), "oops").unwrap();

    assert_eq!(text(&store).as_deref(), Some("id: one\nFirst\n"));
    assert!(
        store.read().unwrap().warnings()[0].message.starts_with("cannot read `.forge/records/kind/one.md`: line 1")
    );
    let refused = store.write(Kind::Write, "test", |draft| draft.edit(PATH).map(drop));
    assert!(matches!(refused, Err(Error::Unreadable { .. })));
}

#[test]
fn a_path_outside_the_layout_is_refused() {
    let root = tempdir().unwrap();
    for path in ["records/../../escape.md", "other.json", "records/x.txt"] {
        let written = open(root.path())
            .write(Kind::Write, "test", |draft| draft.edit(path).map(|file| file.set(ROOT, "x", json::raw("id: x"))));
        assert!(matches!(written, Err(Error::Untracked(_))), "{path}");
    }
}

#[test]
fn purging_a_record_deletes_its_file_and_history() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    put(&store, "id: one\nFirst\n");
    store.purge(Purge::Records { ids: &["one".to_owned()], words: &[], restated_in: "" }, |_, _| 0).unwrap();
    assert_eq!(text(&store), None);
    assert!(store.log(None, 10).unwrap().iter().all(|operation| operation.changes.is_empty()));
}
