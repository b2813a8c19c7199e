//! Damage to the journal and the cache that SQLite itself does not notice.

use std::cell::Cell;
use std::fs;

use forge_base::json;
use forge_store::{MemoBody, NewMemo, Store};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::{add_to_both, items, open, write};

#[derive(Serialize, Deserialize)]
struct Said(String);

impl MemoBody for Said {
    const KIND: &'static str = "said";
}

fn harm(store: &Store, database: &str, sql: &str) {
    rusqlite::Connection::open(store.project().private_directory().join(database)).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn a_journal_with_any_bad_value_stops_no_read_or_write() {
    for sql in [
        "UPDATE changes SET after = CAST(x'22ff22' AS TEXT)",
        "UPDATE changes SET after = '}}'",
        "UPDATE changes SET after_index = -1",
        "UPDATE operations SET state = 'apqlied'",
        "UPDATE memos SET body = CAST(x'ff' AS TEXT)",
        "DROP TABLE memos",
        "DROP TABLE writes",
        "PRAGMA user_version = 0",
    ] {
        let root = tempdir().unwrap();
        let store = open(root.path());
        let add = |item: &str| {
            store.write(forge_store::Kind::Write, "test", |draft| {
                draft.memos().newest::<Said>(1)?;
                draft.remember_now(NewMemo::new(item, &Said(item.to_owned())))?;
                draft.edit("a.json").map(|file| file.push("items", json::raw(item)))
            })
        };
        add("one").unwrap();
        harm(&store, "journal.db", sql);
        // An outside change makes the next call replay the file.
        fs::write(store.project().file("a.json"), r#"{"items": ["one", "two"]}"#).unwrap();

        store.read_with(|_, memos| memos.newest::<Said>(1)).expect(sql);
        let warnings = add("three").expect(sql).warnings;
        assert!(
            warnings.len() == 1 && warnings[0].to_string().contains("move the journal away"),
            "{sql}: {warnings:?}"
        );
        assert_eq!(items(&store, "a.json"), ["one", "two", "three"], "{sql}");
    }
}

#[test]
fn an_undo_never_copies_a_damaged_record_into_a_file() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    add_to_both(&store, "one");
    write(&store, |draft| draft.edit("a.json").map(|file| drop(file.remove("items", "one"))));
    harm(&store, "journal.db", "UPDATE changes SET before = '\"one' WHERE before NOT NULL");
    let file = fs::read(store.project().file("a.json")).unwrap();
    assert!(store.undo(None).unwrap_err().to_string().contains("cannot use the journal"));
    assert_eq!(fs::read(store.project().file("a.json")).unwrap(), file);
}

#[test]
fn a_damaged_value_in_the_cache_is_worked_out_and_stored_again() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    write(&store, |draft| (0..10).try_for_each(|n| draft.put(&format!("records/{n}.md"), "r", "id: r\nTide\n")));
    let derivations = Cell::new(0);
    let texts = || {
        let snapshot = store.read().unwrap();
        let derive = |path: &str| {
            derivations.set(derivations.get() + 1);
            snapshot.text(path)
        };
        snapshot.derived(store.project(), 1, derive, String::as_str, None, usize::MAX).unwrap()
    };
    let sound = texts();
    harm(&store, "cache.db", "UPDATE parsed SET value = unhex(replace(hex(value), hex('Tide'), hex('Time')))");
    assert_eq!((texts(), texts(), derivations.get()), (sound.clone(), sound, 20));
}

#[test]
fn the_cache_sheds_the_values_of_other_versions_and_keeps_those_in_use() {
    let root = tempdir().unwrap();
    let store = open(root.path());
    write(&store, |draft| (0..110).try_for_each(|n| draft.put(&format!("records/{n}.md"), "r", "id: r\nTide\n")));
    let derive = |version, at_most| {
        let snapshot = store.read().unwrap();
        snapshot.derived(store.project(), version, |path| snapshot.text(path), String::as_str, None, at_most)
    };
    (1..=4).for_each(|version| drop(derive(version, usize::MAX)));
    assert_eq!([1, 3, 4].map(|version| derive(version, 0).map(|values| values.len())), [None, None, Some(110)]);
}

#[test]
fn a_journal_that_is_kept_open_follows_other_writers_and_a_new_file() {
    let root = tempdir().unwrap();
    let other = open(root.path());
    let kept = other.keeping_open();
    let say = |store: &Store, text: &str| {
        let said = store.remember(forge_store::Durability::Crash, |memos, new| {
            new.push(NewMemo::new(text, &Said(text.to_owned())));
            memos.newest::<Said>(9)
        });
        Vec::from_iter(said.unwrap().into_iter().map(|memo| memo.body.0))
    };
    say(&kept, "one");
    assert_eq!(say(&other, "two"), ["one"]);
    assert_eq!(say(&kept, "three").len(), 2);

    forge_base::sqlite::remove(&other.project().private_directory().join("journal.db")).unwrap();
    assert!(say(&other, "four").is_empty());
    assert_eq!(say(&kept, "five"), ["four"]);
    assert_eq!(say(&other, "six").len(), 2);
}

#[test]
fn writes_through_a_journal_that_is_kept_open_take_turns_with_those_of_others() {
    let root = tempdir().unwrap();
    let other = open(root.path());
    let kept = other.keeping_open();
    let put = |store: &Store, n: u64| {
        let change = |draft: &mut forge_store::Draft<'_>| draft.put(&format!("records/{n}.md"), "r", "id: r\nTide\n");
        store.write(forge_store::Kind::Write, "put", change).unwrap().operation
    };
    let first = put(&kept, 0).unwrap();
    assert_eq!([put(&other, 1), put(&kept, 2), put(&kept, 3)], [1, 2, 3].map(|n| Some(first + n)));
    assert_eq!(other.read().unwrap().files().count(), kept.read().unwrap().files().count());
}
