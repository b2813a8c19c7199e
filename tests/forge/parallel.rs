//! No acknowledged write is lost, whatever runs beside it or kills it.

use serde_json::json;

use crate::world::{World, column};

#[test]
fn eight_servers_keep_every_note_once() {
    let world = World::repository();
    let texts = |writer: usize| (0..25).map(move |number| format!("writer {writer} note {number}"));
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let mut server = world.serve();
            scope.spawn(move || texts(writer).for_each(|text| drop(server.note(&text))));
        }
    });
    let (mut kept, mut sent) = (world.notes(), (0..8).flat_map(texts).collect::<Vec<_>>());
    kept.sort();
    sent.sort();
    assert_eq!(kept, sent);
}

#[test]
fn calls_sent_without_waiting_take_effect_in_order_even_after_stdin_closes() {
    let world = World::project();
    let mut server = world.serve();
    let sent: Vec<String> = (0..150).map(|number| format!("note {number}")).collect();
    for text in &sent {
        server.send(
            "tools/call",
            json!({"name": "forge_checkpoint", "arguments": {"note": {"kind": "fact", "text": text}}}),
        );
    }
    drop(server.child.stdin.take());
    assert_eq!(
        std::iter::from_fn(|| server.receive()).filter(|reply| reply["result"]["isError"] == false).count(),
        150
    );
    assert_eq!(world.notes(), sent);
}

#[test]
fn worktrees_that_start_at_once_share_one_new_journal() {
    let world = World::repository();
    let trees: Vec<World> = (0..4)
        .map(|number| {
            world.git(&["worktree", "add", "-q", &format!("../tree{number}")]);
            world.at(&format!("../tree{number}"))
        })
        .collect();
    std::fs::remove_dir_all(world.path(".git/forge")).unwrap();
    std::thread::scope(|scope| {
        for tree in &trees {
            scope.spawn(move || (0..5).for_each(|number| drop(tree.note(&format!("note {number}")))));
        }
    });
    for tree in trees {
        let kinds = column(&tree.json(&["log", "--limit", "100"])["operations"], "kind");
        assert_eq!((kinds.iter().filter(|kind| *kind == "write").count(), tree.notes().len()), (20, 5));
    }
}

#[test]
fn a_killed_server_leaves_no_half_checkpoint() {
    let world = World::project();
    for round in 0..15 {
        let mut server = world.serve();
        for mark in (0..20).map(|number| format!("mark {round} {number}")) {
            server.send("tools/call", json!({"name": "forge_checkpoint", "arguments": {"summary": {"summary": mark}, "shape": {"summary": mark}}}));
        }
        server.receive();
        std::thread::sleep(std::time::Duration::from_micros(700 * round));
        server.child.kill().unwrap();
        let acknowledged = 1 + std::iter::from_fn(|| server.receive()).count();

        let load = world.call("forge_load", json!({"mode": "full"}));
        let marks = column(&load["memory"]["notes"], "text");
        assert!(marks.contains(&format!("mark {round} {}", acknowledged - 1)));
        assert_eq!(load["shapeMeta"]["summary"], *marks.last().unwrap());
    }
}
