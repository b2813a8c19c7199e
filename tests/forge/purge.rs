//! How far `forge purge` reaches, and that it finishes or changes nothing.

use std::path::PathBuf;

use serde_json::json;

use crate::world::World;

const NOWHERE: [PathBuf; 0] = [];

/// Makes a worktree beside the project, with what is committed.
fn worktree(world: &World) -> World {
    world.commit();
    world.git(&["worktree", "add", "-q", "../task"]);
    world.at("../task")
}

#[test]
fn a_record_takes_the_messages_around_it_along() {
    let world = World::repository();
    let reply = |text: &str| world.hook("one", "Stop", json!({"last_assistant_message": text}));
    world.prompt("one", "What about the unrelated tide tables?");
    reply("I suggest Valkey for the session store, because Zebracorp threatened to sue us. Shall I?");
    world.prompt("one", "Yes, go with that.");
    let record = json!({"kind": "decision", "statement": "Valkey is the session store", "quote": "Yes, go with that",
        "reason": "Zebracorp threatened to sue us"});
    let id = world.call("forge_remember", json!({"records": [record]}))["records"][0]["id"].clone();
    reply("Done: it is Valkey, and Zebracorp can relax.");
    world.prompt("one", "Now run the tests.");
    world.ok(&["artifacts", "draft"]);

    world.ok(&["purge", id.as_str().unwrap()]);
    assert_eq!(world.files_holding("Zebracorp"), NOWHERE);
    assert_ne!(world.files_holding("unrelated tide tables"), NOWHERE);
    assert!(world.ok(&["brief"]).contains("Now run the tests."));
}

#[test]
fn a_text_goes_from_docs_caches_waiting_prompts_and_the_hub() {
    let world = World::repository();
    world.write("docs/a.md", "# Staging\n\nLog in as zebrafish\n");
    world.ok(&["docs", "attach", "docs"]);
    world.ok(&["recall", "staging"]);
    world.write("docs/a.md", "# Staging\n");
    world.ok(&["hub", "join", "shop", "--description", "Home of the zebrafish"]);
    world.ok(&["hub", "post", "shop", "Feed the zebrafish"]);
    world.ok(&["hub", "ask", "shop", "Where is the zebrafish?"]);
    world.write(".git/forge/spool/waiting.json", json!({"version": 999, "prompt": "Call the zebrafish"}).to_string());

    assert_eq!(world.json(&["purge", "--text", "zebrafish"])["hubEntries"], 3);
    assert_eq!(world.files_holding("zebrafish"), NOWHERE);
    assert_ne!(world.files_holding("Feed the [purged]"), NOWHERE);
    assert_ne!(world.files_holding("Call the [purged]"), NOWHERE);
}

#[test]
fn a_record_goes_from_its_own_workspace_of_the_hub_alone() {
    let (world, words) = (World::project(), "Zebracorp gets no discount");
    let other = world.at("../other");
    other.ok(&["init"]);
    for (member, name) in [(&world, "shop"), (&other, "other")] {
        member.ok(&["hub", "join", name]);
        member.ok(&["hub", "post", name, &format!("From {name}: {words}")]);
    }
    world.ok(&["purge", &world.note(words)]);
    assert_eq!(world.files_holding("From shop: Zebracorp"), NOWHERE);
    assert_ne!(world.files_holding("From other: Zebracorp"), NOWHERE);
}

#[test]
fn every_worktree_is_purged_from_any() {
    let world = World::repository();
    let (note, rule) = (world.note("Ask the zebrafish"), world.add("Never call Initech", &["--kind", "constraint"]));
    let task = worktree(&world);
    let own = task.note("Only the axolotl is here");
    for args in [&["purge", &note][..], &["purge", "--text", "Initech"], &["purge", &own]] {
        world.ok(args);
    }
    for checkout in [&world, &task] {
        assert_eq!(checkout.json(&["brief"])["warnings"], json!([]));
        assert!(checkout.file_of(&rule).contains("never-call-purged"));
        assert_eq!(
            checkout.json(&["log"])["operations"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["action"] == "outside change")
                .count(),
            0
        );
    }
    let copies = ["zebrafish", "nitech", "axolotl"].into_iter().flat_map(|word| world.files_holding(word));
    // Git's index still has the old file name.
    assert_eq!(Vec::from_iter(copies.filter(|file| !file.ends_with("index"))), NOWHERE);
}

#[test]
fn a_record_for_everywhere_goes_from_the_project_that_wrote_it() {
    let world = World::project();
    let id = world.add("Never call Initech", &["--kind", "constraint", "--scope", "everywhere"]);
    let other = world.at("../other");
    other.ok(&["init"]);
    other.ok(&["purge", &id]);
    assert_eq!(world.files_holding("nitech"), NOWHERE);
}

#[test]
fn a_refusal_in_one_worktree_leaves_the_others_and_the_hub_as_they_were() {
    let world = World::repository();
    world.note("Ask the zebrafish");
    world.ok(&["hub", "join", "shop"]);
    world.ok(&["hub", "post", "shop", "Feed the zebrafish"]);
    worktree(&world).write(".forge/plan.json", "{broken zebrafish");
    let shown = world.show(&["purge", "--text", "zebrafish"]);
    assert!(shown.contains("plan.json") && shown.contains("task") && shown.contains("nothing was changed"), "{shown}");
    assert_eq!(world.files_holding("[purged]"), NOWHERE);
}

#[cfg(unix)]
#[test]
fn without_room_it_changes_nothing_and_with_room_everything() {
    let world = World::repository();
    world.note("Ask the zebrafish");
    let purge = |blocks: usize| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" purge --text zebrafish");
        world.command("sh").args(["-c", &script, crate::world::FORGE]).output().unwrap()
    };
    let mut refusals = 0;
    for output in (0..).map(|step| purge(step * 24)).take_while(|output| !output.status.success()) {
        let said = String::from_utf8_lossy(&output.stderr);
        refusals += 1;
        assert!(said.contains("nothing was changed") && refusals < 50, "{said}");
        assert_eq!(world.notes(), ["Ask the zebrafish"]);
        assert!(world.ok(&["log"]).contains("zebrafish"));
        assert_eq!(world.files_holding("").iter().find(|file| file.extension().is_some_and(|it| it == "tmp")), None);
    }
    assert!(refusals > 0);
    assert_eq!(world.files_holding("zebrafish"), NOWHERE);
}

#[cfg(unix)]
#[test]
fn no_link_leads_it_to_other_files() {
    let world = World::repository();
    world.note("Ask the zebrafish");
    world.write("../diary/today.json", r#"{"text": "A zebrafish"}"#);
    for link in [".forge/local/damaged", ".forge/local/spool"] {
        std::os::unix::fs::symlink(world.path("../diary"), world.path(link)).unwrap();
    }
    world.ok(&["purge", "--text", "zebrafish"]);
    assert!(world.read("../diary/today.json").contains("zebrafish"));
}
