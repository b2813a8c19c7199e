use std::collections::BTreeMap;

use forge_store::Document;
use forge_store::merge::{self, Merged, Rules};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{LAYOUT, seeded};

const RULES: &Rules = &Rules { time_keys: &["at"], whole_fields: &["session"], ranks: &["todo", "done"] };

fn merged(sides: [&Value; 3]) -> (Value, Merged) {
    let format = LAYOUT.format_of("a.json").unwrap();
    let [base, ours, theirs]: [Document; 3] = sides.map(|side| format.parse("a.json", &side.to_string()).unwrap());
    let merged = merge::documents(&base, &ours, &theirs, RULES);
    (serde_json::from_str(&format.render(&merged.document, false)).unwrap(), merged)
}

#[track_caller]
fn check_lists(base: &str, ours: &str, theirs: &str, expected: &str) {
    let [base, ours, theirs, expected] =
        [base, ours, theirs, expected].map(|side| json!({"list": side.split_whitespace().collect::<Vec<_>>()}));
    assert_eq!(merged([&base, &ours, &theirs]).0, expected);
}

#[track_caller]
fn check(base: Value, ours: Value, theirs: Value, expected: Value, lost: &[&str]) {
    let (document, merged) = merged([&base, &ours, &theirs]);
    assert_eq!(document, expected);
    assert_eq!(
        merged.lost.iter().map(|edit| format!("{} {}", edit.place.join("."), edit.lost)).collect::<Vec<_>>(),
        lost
    );
}

#[test]
fn lists_merge_by_item_and_keep_their_order() {
    check_lists("a", "a b", "a c", "a b c");
    check_lists("a b", "a", "a b c", "a c");
    check_lists("a c", "a c d", "a b c", "a b c d");
    check_lists("a b c", "a b c d", "c a b", "c a b d");
    check_lists("", "a", "a", "a");
    check_lists("a b", "b", "a", "");
}

#[test]
fn records_merge_by_field_at_any_depth() {
    let side = |title: &str, first: &str, second: &str| json!({"list": [{"id": "p", "title": title, "steps": [{"id": "1", "s": first}, {"id": "2", "s": second}]}]});
    check(side("A", "x", "x"), side("B", "y", "x"), side("A", "x", "z"), side("B", "y", "z"), &[]);
}

#[test]
fn an_edit_beats_a_delete() {
    let (base, edited) = (json!({"list": [{"id": "r", "v": 1}]}), json!({"list": [{"id": "r", "v": 2}]}));
    check(base.clone(), json!({"list": []}), edited.clone(), edited.clone(), &[]);
    check(base, edited.clone(), json!({}), edited, &[]);
}

#[test]
fn the_later_or_further_edit_wins_and_the_other_is_reported() {
    let side =
        |text: &str, status: &str, at: &str| json!({"list": [{"id": "r", "text": text, "status": status, "at": at}]});
    let (base, early, late) =
        (side("0", "new", "2031-01-01"), side("1", "done", "2031-01-02"), side("2", "todo", "2031-01-03"));
    let lost = ["list.r.text \"1\"", "list.r.status \"todo\""];
    check(base.clone(), early.clone(), late.clone(), side("2", "done", "2031-01-03"), &lost);
    check(base, late, early, side("2", "done", "2031-01-03"), &lost);
}

#[test]
fn the_later_session_wins_whole() {
    let late = json!({"session": {"next": "B", "at": "2031-01-01T10:30:00Z"}});
    check(
        json!({"session": {}}),
        json!({"session": {"summary": "A", "at": "2031-01-01T12:00:00+02:00"}}),
        late.clone(),
        late,
        &[],
    );
}

type Side = BTreeMap<u8, [u8; 2]>;

fn side() -> impl Strategy<Value = Side> {
    prop::collection::btree_map(0..8_u8, [0..3_u8, 0..3_u8], 0..8)
}

fn to_json(side: &Side) -> Value {
    json!({"list": side.iter().map(|(id, [x, y])| json!({"id": id.to_string(), "x": x, "y": y})).collect::<Value>()})
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_merge_loses_no_record_and_no_edit(base in side(), ours in side(), theirs in side()) {
        let (document, merged) = merged([&to_json(&base), &to_json(&ours), &to_json(&theirs)]);
        for id in 0..8_u8 {
            let found: Vec<&Value> = document["list"].as_array().unwrap().iter().filter(|record| record["id"] == *id.to_string()).collect();
            let touched = |side: &Side| side.contains_key(&id) && side.get(&id) != base.get(&id);
            let should_stay = touched(&ours) || touched(&theirs) || ours.contains_key(&id) && theirs.contains_key(&id);
            prop_assert_eq!(found.len(), usize::from(should_stay));

            for (side, (index, field)) in [&ours, &theirs].into_iter().flat_map(|side| [(side, (0, "x")), (side, (1, "y"))]) {
                let Some(value) = side.get(&id).map(|fields| fields[index]) else { continue };
                if base.get(&id).map(|fields| fields[index]) != Some(value) {
                    let reported = merged.lost.iter().any(|edit| edit.place == ["list", &id.to_string(), field] && *edit.lost == value.to_string());
                    prop_assert!(found[0][field] == value || reported);
                }
            }
        }
    }

    #[test]
    fn a_side_that_did_nothing_changes_nothing(base in side(), other in side()) {
        let (base, other) = (to_json(&base), to_json(&other));
        prop_assert_eq!(&merged([&base, &base, &other]).0, &other);
        prop_assert_eq!(&merged([&base, &other, &base]).0, &other);
    }
}
