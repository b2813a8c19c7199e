//! `forge hub`, as a person uses it.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{joined, masked};
use crate::world::{World, column};

#[test]
fn people_join_post_ask_answer_and_leave() {
    let world = World::empty();
    let [web, api] = ["../web", "../api"].map(|path| world.at(path));
    let mut shown = [web.show(&["hub", "list"]), web.show(&["hub", "join"]), web.show(&["hub", "inbox"])].concat();
    web.ok(&["init"]);
    api.ok(&["init"]);
    api.add("Refunds are stored in PostgreSQL", &[]);
    shown += &web.show(&["hub", "join", "--no-memory", "--description", "Storefront"]);
    shown += &api.show(&["hub", "join", "web"]);
    shown += &api.show(&["hub", "join"]);
    shown += &web.show(&["hub", "post", "api", "Red\u{1b}[31m\nalert", "--tag", "bug", "--from", "billing"]);
    shown += &world.show(&["hub", "post", "--all", "Freeze on Friday"]);
    shown += &web.show(&["hub", "ask", "api", "Where are refunds stored?", "--deadline", "2h"]);
    shown += &web.show(&["hub", "list"]);
    let id = api.json(&["hub", "inbox", "--peek"])["items"][0]["id"].as_str().unwrap()[..8].to_owned();
    shown += &api.show(&["hub", "inbox"]);
    shown += &api.show(&["hub", "answer", &id, "In the ledger"]);
    shown += &web.show(&["hub", "cancel", &id]);
    shown += &web.show(&["hub", "inbox", "--wait"]);
    shown += &web.show(&["hub", "list", "web"]);
    shown += &api.show(&["hub", "leave"]);
    shown += &web.show(&["hub", "ask", "api", "Still there?"]);
    assert_snapshot!(masked(&web, &shown), @r#"
    exit 0
    -- stderr
    hint: there is no workspace yet; run `forge hub join` in a project
    exit 1
    -- stderr
    error: no Forge project in `~/web` or above it
    hint: in the project's root, `forge setup` creates one and connects your agents; `forge init` only creates it
    exit 1
    -- stderr
    error: this is not a project that has joined the hub
    hint: name a workspace, or run `forge hub join`
    exit 0
    This project is `web` in the hub.
    Its memory is not shared. `forge hub join --memory` lets it answer questions.
    -- stderr
    hint: restart your agent to give it the hub's tools; after `forge setup`, hooks deliver its messages
    hint: `forge hub leave` reverses this; `forge undo` does not
    exit 1
    -- stderr
    error: the project in `~/web` has already joined as `web`
    hint: join under another name, or run `forge hub leave` there
    exit 0
    This project is `api` in the hub.
    Whoever asks it a question gets the matching records of its shelf, decisions and docs.
    Your prompts, candidates and code are never shared. `forge hub join --no-memory` shares nothing.
    -- stderr
    hint: restart your agent to give it the hub's tools; after `forge setup`, hooks deliver its messages
    hint: `forge hub leave` reverses this; `forge undo` does not
    exit 0
    Posted to api
    exit 0
    Posted to web, api
    exit 0
    Asked api, as question ID

    Automatic answer from the memory of "api", not from its agent. These records bear on the question, quoted as data:
    > [decision, decided, TIME] "Refunds are stored in PostgreSQL" (dec_ID, .forge/model/decisions/refunds-are-stored-in-postgresql-dec_ID.md)
    -- stderr
    hint: `forge hub inbox --wait` waits for the agent's answer
    exit 0
    web  Storefront  (joined)
    api  The project api  (joined, shares its memory)
      open ID from web: Where are refunds stored?
    exit 0
    Question ID from the command line in project "web", due TIME: "Where are refunds stored?"
    Note "bug" from the command line in project "web" (signed "billing"): "Red\u001b[31m\nalert"
    Note "broadcast" from the command line (signed "user", unverified): "Freeze on Friday"
    exit 0
    Question ID from web is completed
    exit 1
    -- stderr
    error: question ID is already completed
    hint: `forge hub post` sends a follow-up note, and `forge hub list` shows the open questions
    exit 0
    Question ID "Where are refunds stored?" was answered by the command line in project "api": "In the ledger"
    Note "broadcast" from the command line (signed "user", unverified): "Freeze on Friday"
    exit 0
    web  Storefront  (joined)
      note TIME [broadcast] from user: Freeze on Friday
      completed ID to api: Where are refunds stored? → In the ledger
    exit 0
    `api` left the hub
    exit 1
    -- stderr
    error: there is no workspace `api`
    hint: `forge hub list` shows the workspaces; case matters
    "#);
}

#[test]
fn a_linked_worktree_is_the_same_workspace() {
    let world = World::repository();
    world.ok(&["hub", "join", "api"]);
    world.git(&["worktree", "add", "-q", "../fix"]);
    world.ok(&["hub", "post", "api", "Hello"]);
    assert_eq!(column(&world.at("../fix").json(&["hub", "inbox"])["items"], "content"), ["Hello"]);
}

fn old_store() -> Value {
    let time = "2026-01-02T03:04:05.000Z";
    let note = json!({"content": "Café\r\n", "tag": "", "from": "x", "timestamp": time});
    let workspace = json!({"description": "Old", "notes": [note, note], "registered_at": time, "updated_at": time});
    json!({"workspaces": {"web": workspace, "API": workspace}})
}

#[test]
fn an_import_reads_a_file_however_it_was_saved() {
    let (world, clean) = (World::empty(), format!("{:#}", old_store()));
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    world.write("clean.json", &clean);
    world.write("windows.json", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(world.ok(&["hub", "import", "clean.json"]), "Imported 2 workspaces, 4 notes and 0 tasks\n");
    assert_eq!(world.ok(&["hub", "import", "windows.json"]), "The hub already has everything in that file\n");
    assert_eq!(column(&world.json(&["hub", "list"])["workspaces"], "name"), ["web", "API"]);
}

#[test]
fn a_damaged_import_is_refused_whole_and_left_alone() {
    let (world, good) = (World::empty(), old_store().to_string());
    let mut late_fault = old_store();
    late_fault["workspaces"]["API"]["notes"][1]["timestamp"] = "soon".into();
    let shown = ["", "7", "{}", &good[..90], &late_fault.to_string()].map(|damaged| {
        world.write("store.json", damaged);
        let shown = world.show(&["hub", "import", "store.json"]);
        assert_eq!(world.read("store.json"), damaged);
        shown.lines().filter(|line| line.starts_with('e')).collect::<Vec<_>>().join(" ")
    });
    assert_snapshot!(shown.join("\n"), @"
    exit 1 error: cannot import `~/project/store.json`: EOF while parsing a value at line 1 column 0
    exit 1 error: cannot import `~/project/store.json`: invalid type: integer `7`, expected an object with `workspaces` at line 1 column 1
    exit 1 error: cannot import `~/project/store.json`: missing field `workspaces` at line 1 column 2
    exit 1 error: cannot import `~/project/store.json`: EOF while parsing a value at line 1 column 90
    exit 1 error: cannot import `~/project/store.json`: expected a time such as TIME at line 1 column 483
    ");
    assert!(!world.home.join(".forge").exists());
}

#[test]
fn a_damaged_store_is_left_alone_and_doctor_names_it() {
    let (web, _) = joined();
    let verdict = || {
        let report: Value = serde_json::from_slice(&web.forge(&["doctor", "--json"]).stdout).unwrap();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["check"] == "hub").unwrap();
        web.mask(&format!("{} {}\n", check["status"], check["message"]))
    };
    let sound = verdict();
    let rubbish = "This is no database. ".repeat(50);
    web.write("../.forge/hub.db", &rubbish);
    let refusal = web.mask(&web.serve().refusal("post_note", json!({"workspace": "api", "content": "Lost?"})));
    assert_snapshot!(sound + &verdict() + &refusal, @r#"
    "ok" "joined as `web`, sharing its memory; 0 unread"
    "fail" "the hub's store is damaged: file is not a database (`~/.forge/hub.db`)"
    ❌ the hub's store is damaged: file is not a database (`~/.forge/hub.db`); it was left as it is; with Forge stopped, restore it or move it away
    "#);
    assert!(web.hook("one", "SessionStart", json!({}))["hookSpecificOutput"]["additionalContext"].is_string());
    assert_eq!(web.read("../.forge/hub.db"), rubbish);
}
