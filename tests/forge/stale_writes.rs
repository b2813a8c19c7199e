//! A write that names an older version of a record is refused, with the newer text.

use serde_json::{Value, json};

use crate::ui::{Page, add_candidate};
use crate::world::{World, column};

/// The record as the refusal gives it.
#[track_caller]
fn refused(world: &World, page: &Page, name: &str, arguments: &Value) -> Value {
    let log = world.ok(&["log"]);
    let (status, mut answer) = page.post(name, arguments);
    assert_eq!((status, world.ok(&["log"])), (409, log), "{name}: {answer}");
    answer["current"].take()
}

#[test]
fn no_verdict_lands_on_a_record_that_changed() {
    let world = World::project();
    let (id, page) = (world.add("Use Vue for the front end", &["--leaning"]), Page::of(&world));
    for name in ["approve", "retire", "edit"] {
        let seen = page.seen(json!({"id": id, "statement": "Use Svelte for the front end"}));
        world.ok(&["edit", &id, "--reason", name]);
        assert_eq!(refused(&world, &page, name, &seen)["reason"], name);
    }
    let (seen, file) = (page.seen(json!({"id": id})), world.file_of(&id));
    world.write(&file, world.read(&file).replace("Vue", "Elm"));
    let current = refused(&world, &page, "approve", &seen);
    assert_eq!(current["statement"], "Use Elm for the front end");

    world.add("Store orders in PostgreSQL", &[]);
    page.call("edit", json!({"id": id, "version": current["version"], "statement": "Use Lit for the front end"}));
    assert_eq!(page.view("record", json!({"id": id}))["card"]["reason"], "edit");

    let seen = page.seen(json!({"id": id}));
    std::fs::remove_file(world.path(&world.file_of(&id))).unwrap();
    assert_eq!(refused(&world, &page, "retire", &seen), Value::Null);
}

#[test]
fn a_tension_is_as_new_as_its_sides() {
    let world = World::project();
    world.add("No Firebase", &["--kind", "rejection"]);
    let (side, page) = (world.add("Use Firestore for the chat", &[]), Page::of(&world));
    let tension = column(&world.json(&["review"])["items"], "id").remove(0);
    let seen = page.seen(json!({"id": tension, "keep": side}));
    world.ok(&["edit", &side, "--reason", "Only for a prototype"]);
    assert!(
        column(&refused(&world, &page, "resolve", &seen)["sides"], "reason").contains(&"Only for a prototype".into())
    );
}

#[test]
fn a_candidate_that_was_judged_elsewhere_stays_so() {
    let world = World::project();
    let (id, page) = (add_candidate(&world), Page::of(&world));
    let seen = page.seen(json!({"id": id}));
    let undo = page.call("retire", seen.clone())["undo"].take();
    assert_eq!(refused(&world, &page, "approve", &seen), Value::Null);
    world.ok(&["edit", &id, "--statement", "Use Adyen for all payments"]);
    for (name, arguments) in [("retire", &seen), ("reopen", &undo["arguments"])] {
        assert_eq!(refused(&world, &page, name, arguments)["statement"], "Use Adyen for all payments");
    }
}

#[test]
fn undo_spares_a_later_edit() {
    let world = World::project();
    let (id, page) = (world.add("Use Vue for the front end", &["--leaning"]), Page::of(&world));
    let undo = page.call("approve", page.seen(json!({"id": id})))["undo"].take();
    world.ok(&["edit", &id, "--reason", "We know it"]);
    assert_eq!(refused(&world, &page, "undo", &undo["arguments"])["reason"], "We know it");
}

#[test]
fn of_writes_that_saw_one_version_one_wins() {
    let world = World::project();
    let (id, page) = (world.add("Use Vue for the front end", &[]), Page::of(&world));
    let version = page.seen(json!({"id": id}))["version"].take();
    let edit =
        |number: usize| page.post("edit", &json!({"id": id, "version": version, "reason": format!("No. {number}")})).0;
    let mut statuses = std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|number| scope.spawn(move || edit(number))).map(|thread| thread.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409]);
}

#[cfg(unix)]
#[test]
fn the_command_lines_editor_spares_an_edit_made_meanwhile() {
    let world = World::project();
    let id = world.add("Use Vue for the front end", &[]);
    let meanwhile = format!("'{}' edit {id} --statement 'Use Elm for the front end'", crate::world::FORGE);
    world.write("../editor.sh", format!("{meanwhile}; sed s/Vue/Lit/ \"$1\" >\"$1.new\" && mv \"$1.new\" \"$1\""));
    let shown = world.with([("EDITOR", "sh ../editor.sh")]).show(&["edit", &id]);
    assert!(shown.contains("changed after you saw it") && shown.contains("your text is in"), "{shown}");
    assert_eq!(world.live("decisions"), ["decided: Use Elm for the front end"]);
}
