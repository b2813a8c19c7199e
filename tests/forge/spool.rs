//! No prompt is dropped: what a hook cannot finish, the next call does.

use std::fs::{self, File};

use serde_json::json;

use crate::world::World;

const RULE: &str = "We've ruled out Couchbase for this product.";

fn locked<T>(world: &World, work: impl FnOnce() -> T) -> T {
    let lock = File::open(world.path(".forge/local/lock")).unwrap();
    lock.lock().unwrap();
    let value = work();
    lock.unlock().unwrap();
    value
}

fn spooled(world: &World) -> Vec<std::path::PathBuf> {
    fs::read_dir(world.path(".git/forge/spool")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_prompt_that_met_a_held_lock_is_taken_by_whoever_comes_next() {
    let next: [fn(&World) -> String; 3] =
        [|world| world.start("two"), |world| world.ok(&["model"]), |world| world.serve().resource("forge://brief")];
    for next in next {
        let world = World::repository();
        assert_eq!(locked(&world, || world.prompt("one", RULE)), json!({}));
        assert!(next(&world).contains("Couchbase"));
        assert_eq!(spooled(&world).len(), 0);
        let told = world.hook("one", "Stop", json!({"last_assistant_message": "Noted."}));
        assert!(told["systemMessage"].as_str().unwrap().contains("Couchbase"));
    }
}

#[test]
fn the_process_that_a_slow_hook_leaves_fills_the_cache_and_empties_the_spool() {
    let world = World::repository();
    locked(&world, || world.prompt("one", RULE));
    std::fs::remove_file(world.path(".git/forge/cache.db")).unwrap();
    world.ok(&["hook", "--catch-up"]);
    assert!(world.path(".git/forge/cache.db").exists() && spooled(&world).is_empty());
}

#[test]
fn what_waits_is_taken_in_order_and_can_be_quoted() {
    let world = World::repository();
    world.prompt("one", "look at the importer");
    locked(&world, || {
        world.hook("one", "Stop", json!({"last_assistant_message": "Shall every import run in one transaction?"}));
        world.prompt("one", "yes, always");
    });
    let item =
        json!({"kind": "constraint", "statement": "Every import runs in one transaction", "quote": "yes, always"});
    assert_eq!(world.call("forge_remember", json!({"records": [item]}))["records"][0]["state"], "recorded");
}

#[test]
fn a_waiting_prompt_holds_no_secret_and_outlives_its_worktree() {
    let world = World::repository();
    let tree = world.worktree("../feature");
    locked(&world, || tree.prompt("one", &format!("{RULE} Log in with DB_PASSWORD=hunter2hunter2")));
    assert_eq!((spooled(&world).len(), world.files_holding("hunter2").len()), (1, 0));
    world.git(&["worktree", "remove", "../feature"]);
    world.git(&["clean", "-qfdx"]);
    assert!(world.ok(&["model"]).contains("Couchbase"));
}

#[test]
fn an_entry_that_a_crash_left_counts_once_and_a_torn_one_stops_nothing() {
    let world = World::repository();
    locked(&world, || world.prompt("one", RULE));
    let path = spooled(&world).remove(0);
    let entry = fs::read_to_string(&path).unwrap();
    world.ok(&["brief"]);
    world.prompt("one", "carry on with the importer");

    fs::write(&path, &entry).unwrap();
    fs::write(path.with_file_name("0.json"), &entry[..entry.len() / 2]).unwrap();
    assert!(world.serve().resource("forge://diff").starts_with("# Turn 2 "));
    assert_eq!(spooled(&world).len(), 0);

    fs::write(&path, entry.replace("\"version\":1", "\"version\":99")).unwrap();
    assert!(world.show(&["doctor"]).contains("not yet in the journal: 1 message"));
}

#[test]
fn a_start_that_arrives_twice_is_answered_once_and_a_refusal_every_time() {
    let world = World::repository();
    world.add("No Firebase", &[]);
    world.write(".forge/config.toml", "[guard]\nmode = \"deny\"\n");
    let briefs = std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| world.start("one"))).map(|it| it.join()));
    assert_eq!(briefs.iter().flatten().filter(|brief| brief.contains("No Firebase")).count(), 1);
    assert!(world.start("two").contains("No Firebase"));

    let call = json!({"tool_use_id": "a", "tool_name": "Bash", "tool_input": {"command": "npm install firebase"}});
    for _ in 0..2 {
        assert_eq!(world.hook("one", "PreToolUse", call.clone())["hookSpecificOutput"]["permissionDecision"], "deny");
    }
}

#[test]
fn a_write_with_a_cold_cache_sees_every_record() {
    let world = World::repository();
    for number in 0..150 {
        let text = format!("---\ntype: Constraint\ntitle: Module m{number} has an owner\n---\n");
        world.write(&format!(".forge/model/constraints/m{number}.md"), text);
    }
    assert_eq!(world.add("Module m149 has an owner", &["--kind", "constraint"]), "m149");
}
