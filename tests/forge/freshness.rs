//! The files win over the index and over a running server's state, each by its stated moment.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::world::{Server, World, column};

const FILE: &str = ".forge/model/decisions/a.md";

fn record(title: &str) -> String {
    format!("---\ntype: Decision\ntitle: {title}\ncommitment: decided\n---\n")
}

fn replace(world: &World, path: &str, text: &str) {
    world.write("new", text);
    fs::rename(world.path("new"), world.path(path)).unwrap();
}

/// Waits until the files' times are trusted, and has the index catch up.
fn settle(world: &World) {
    std::thread::sleep(Duration::from_millis(80));
    world.ok(&["recall", "anything"]);
}

fn found(server: &mut Server) -> Vec<String> {
    let mut texts = column(&server.call("forge_recall", json!({"query": "walrus"}))["results"], "text");
    texts.sort();
    texts
}

#[test]
fn a_running_server_sees_every_kind_of_change_at_its_next_call() {
    let world = World::repository();
    let mut server = world.serve();
    let mut expect = |texts: &[&str]| {
        assert_eq!(found(&mut server), texts);
        settle(&world);
        assert_eq!(found(&mut server), texts);
    };
    expect(&[]);
    world.write(FILE, record("Walrus one"));
    expect(&["Walrus one"]);
    world.write(FILE, record("Walrus two"));
    expect(&["Walrus two"]);
    replace(&world, FILE, &record("Walrus six"));
    expect(&["Walrus six"]);
    world.commit();
    world.write(".forge/model/decisions/deep/b.md", record("Walrus tusks"));
    expect(&["Walrus six", "Walrus tusks"]);
    fs::rename(world.path(".forge/model"), world.path("aside")).unwrap();
    expect(&[]);
    world.git(&["checkout", "--", ".forge"]);
    expect(&["Walrus six"]);
    for file in fs::read_dir(world.path(".git/forge")).unwrap().flatten() {
        let _ = fs::remove_file(file.path());
    }
    world.note("A walrus note");
    expect(&["A walrus note", "Walrus six"]);
    world.write(".forge/memory.json", world.read(".forge/memory.json").replace("walrus note", "walrus memo"));
    expect(&["A walrus memo", "Walrus six"]);
    fs::remove_file(world.path(FILE)).unwrap();
    expect(&["A walrus memo"]);
}

#[test]
fn a_running_server_outlives_its_cache_and_leaves_it_unlocked() {
    let world = World::repository();
    let cache = world.path(".git/forge/cache.db");
    let mut server = world.serve();
    let mishaps: [(&str, &dyn Fn()); 3] = [
        ("Walrus one", &|| fs::remove_file(&cache).unwrap()),
        ("Walrus two", &|| fs::write(&cache, "not a database".repeat(999)).unwrap()),
        ("Walrus six", &|| fs::write(&cache, "").unwrap()),
    ];
    for (title, mishap) in mishaps {
        world.write(FILE, record(title));
        settle(&world);
        assert_eq!([found(&mut server), found(&mut server)], [[title]; 2]);
        rusqlite::Connection::open(&cache).unwrap().execute_batch("BEGIN EXCLUSIVE").unwrap();
        mishap();
        assert_eq!(found(&mut server), [title]);
    }
}

#[test]
fn a_server_builds_on_its_own_write_only_while_the_file_still_holds_it() {
    const MEMORY: &str = ".forge/memory.json";
    let world = World::repository();
    let mut server = world.serve();
    let note = |server: &mut Server, text: &str| {
        server.call("forge_checkpoint", json!({"note": {"kind": "fact", "text": text}}));
    };
    note(&mut server, "Walrus one");
    note(&mut server, "Walrus two");
    let before_the_third = world.read(MEMORY);
    note(&mut server, "Walrus ten");
    world.write(MEMORY, before_the_third.replace("Walrus two", "Walrus six").replace('\n', "\r\n"));
    note(&mut server, "Walrus tusks");
    note(&mut server, "Walrus whiskers");

    let expected = ["Walrus one", "Walrus six", "Walrus tusks", "Walrus whiskers"];
    assert_eq!(found(&mut server), expected);
    let text = world.read(MEMORY);
    assert_eq!(column(&serde_json::from_str::<serde_json::Value>(&text).unwrap()["notes"], "text"), expected);
    assert!(!text.replace("\r\n", "").contains('\n'));
}

#[cfg(unix)]
#[test]
fn a_server_sees_an_edit_through_a_link() {
    for link in [fs::hard_link, std::os::unix::fs::symlink] {
        let world = World::repository();
        world.write("kept.md", record("Walrus one"));
        fs::create_dir_all(world.path(".forge/model/decisions")).unwrap();
        link(world.path("kept.md"), world.path(FILE)).unwrap();
        settle(&world);
        let mut server = world.serve();
        assert_eq!(found(&mut server), ["Walrus one"]);
        world.write("kept.md", record("Walrus two"));
        assert_eq!(found(&mut server), ["Walrus two"]);
    }
}

#[test]
fn a_prompt_sees_a_replaced_file_at_once_and_an_edit_in_place_after_any_look() {
    let world = World::repository();
    let conversations = std::cell::Cell::new(0);
    let told = || {
        conversations.set(conversations.get() + 1);
        world.prompt(&conversations.get().to_string(), "speed up module m17").to_string()
    };
    world.write(FILE, record("Module m17 is red"));
    settle(&world);
    assert!(told().contains("is red"));
    replace(&world, FILE, &record("Module m17 is blue"));
    assert!(told().contains("is blue"));

    let looks: [(&str, &dyn Fn()); 4] = [
        ("grey", &|| drop(world.hook("s", "Stop", json!({})))),
        ("pink", &|| drop(world.start("s"))),
        ("teal", &|| drop(world.ok(&["brief"]))),
        ("gold", &|| drop(world.call("forge_load", json!({})))),
    ];
    for (colour, look) in looks {
        settle(&world);
        world.write(FILE, record(&format!("Module m17 is {colour}")));
        look();
        assert!(told().contains(colour), "{colour}");
    }
    settle(&world);
    fs::remove_file(world.path(FILE)).unwrap();
    assert!(!told().contains("Module"));
}

#[test]
fn a_record_that_was_edited_in_place_is_read_before_it_refuses() {
    let world = World::repository();
    let file = world.file_of(&world.add("Nobody makes marker files", &["--check", "command: touch"]));
    let is_refused = || {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "touch a"}});
        world.hook("s", "PreToolUse", call)["hookSpecificOutput"]["permissionDecision"] == "deny"
    };
    settle(&world);
    assert!(is_refused());
    world.write(&file, world.read(&file).replace("command: touch", "command: mkdir"));
    assert!(!is_refused());
}

#[test]
fn the_index_gives_each_branch_its_own_handoff() {
    let world = World::repository();
    let mut server = world.serve();
    for branch in ["one", "two"] {
        world.git(&["checkout", "-qb", branch]);
        server.call("forge_checkpoint", json!({"session": {"nextStep": format!("Feed walrus {branch}")}}));
    }
    for branch in ["one", "two"] {
        world.git(&["checkout", "-qB", branch]);
        settle(&world);
        assert_eq!(found(&mut server), [format!("Feed walrus {branch}")]);
    }
}
