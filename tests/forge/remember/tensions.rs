//! Tensions that the agent names, that a rewording ends, and that a merge brings.

use serde_json::json;

use super::{Talk, brief, item};
use crate::world::{World, column};

fn statuses(world: &World) -> Vec<String> {
    column(&world.json(&["tensions"])["tensions"], "status")
}

#[test]
fn the_agent_names_a_clash_that_no_rule_sees() {
    let mut talk = Talk::new();
    let old = talk.world.add("The app must work offline", &[]);
    let said = "fetch the charts from the server on every view";
    talk.say(said);
    let mut new = item("decision", "Charts are fetched from the server on every view", said);
    new["conflictsWith"] = json!([old]);
    let result = talk.server.call("forge_remember", json!({"records": [new]}));
    assert_eq!(column(&result["tensions"], "nodeBId"), [old.as_str()]);
    talk.world.ok(&["edit", &old, "--statement", "The tide table must work offline"]);
    assert_eq!(statuses(&talk.world), ["resolved"]);
}

#[test]
fn a_tension_is_judged_again_when_a_side_is_reworded() {
    let world = World::repository();
    world.add("The cache is Redis", &[]);
    let id = world.add("The cache is Memcached", &[]);
    world.ok(&["edit", &id, "--statement", "Our cache is Memcached"]);
    assert_eq!(statuses(&world), ["active"]);
    assert!(world.ok(&["edit", &id, "--statement", "The cache holds only thumbnails"]).contains("Closed a tension"));
    assert_eq!(statuses(&world), ["resolved"]);
    let file = world.file_of(&id);
    world.write(&file, world.read(&file).replace("holds only thumbnails", "is Memcached"));
    assert_eq!(statuses(&world), ["active"]);
}

#[test]
fn a_merge_raises_a_tension_and_git_sees_it_only_once_it_is_closed() {
    let world = World::repository();
    world.commit();
    for (branch, statement) in [("one", "The cache is Redis"), ("two", "The cache is Memcached")] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.add(statement, &[]);
        world.commit();
    }
    world.git(&["merge", "-q", "--no-edit", "one"]);
    assert!(brief(&world).contains("## Active Tensions"));
    assert_eq!(statuses(&world), ["active"]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    let id = column(&world.json(&["tensions"])["tensions"], "id").remove(0);
    world.ok(&["resolve", &id, "--dismiss"]);
    world.commit();
    world.git(&["clone", "-q", ".", "../clone"]);
    assert_eq!(statuses(&world.at("../clone")), ["resolved"]);
}
