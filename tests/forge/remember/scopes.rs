//! Who gets a record of each scope.

use serde_json::json;

use super::{Talk, brief, item, why};
use crate::world::{World, column};

fn staged(world: &World, word: &str) -> bool {
    world.git(&["add", "-A"]);
    world.try_git(&["grep", "--cached", "-qi", word]).status.success() || world.git(&["ls-files"]).contains(word)
}

fn other_project(world: &World) -> World {
    let other = world.at("../other");
    other.ok(&["init"]);
    other
}

#[test]
fn each_scope_reaches_just_whom_it_names() {
    let mut talk = Talk::new();
    talk.rule("Never sort the heron list", json!({}));
    talk.rule("Always show the egret diff first", json!({"scope": "me"}));
    talk.rule("Never add plover trailers to commits", json!({"scope": "everywhere"}));
    talk.say("thanks");
    let (world, birds) = (&talk.world, ["heron", "egret", "plover"]);
    assert_eq!(birds.map(|bird| staged(world, bird)), [true, false, false]);
    assert_eq!(column(&world.json(&["model"])["constraints"], "scope"), ["team", "me", "everywhere"]);
    let here = brief(world);
    assert_eq!(birds.map(|bird| here.matches(bird).count()), [1, 1, 1]);

    world.commit();
    world.git(&["worktree", "add", "-q", "../task"]);
    assert_eq!(birds.map(|bird| world.at("../task").ok(&["recall", bird]).contains(bird)), [true; 3]);
    let other = other_project(world);
    let there = brief(&other);
    assert_eq!(birds.map(|bird| there.contains(bird)), [false, false, true]);
    assert_eq!(birds.map(|bird| other.ok(&["memory", bird]).contains("(con_")), [true, false, true]);
    // Another project's search must not have taken it out of this one's index.
    assert!(world.ok(&["recall", "egret"]).contains("egret diff"));
}

#[test]
fn nothing_of_a_private_record_gets_into_git_or_to_others() {
    let world = World::repository();
    world.add("The cache is Redis", &[]);
    world.add("Amounts are whole cents", &[]);
    let clash = world.json(&["add", "The cache is Memcached", "--scope", "me", "--reason", "egret"]);
    assert_eq!(clash["tensions"].as_array().unwrap().len(), 1);
    world.add("Amounts are whole cents", &["--scope", "me", "--reason", "egret"]);
    world.add("Which Memcached client?", &["--scope", "me", "--kind", "exploration"]);
    world.add("Sell egret feathers", &["--scope", "me", "--kind", "goal"]);
    world.ok(&["artifacts", "draft"]);
    assert!(!staged(&world, "egret") && !staged(&world, "memcached"));
    assert!(!world.show(&["actions"]).contains("Memcached"));

    world.ok(&["hub", "join", "shop"]);
    let other = other_project(&world);
    other.ok(&["hub", "join", "other"]);
    let answer = other.ok(&["hub", "ask", "shop", "which cache?"]);
    assert!(answer.contains("Redis") && !answer.contains("Memcached"), "{answer}");
}

#[test]
fn a_tension_follows_its_side_out_of_git() {
    let world = World::repository();
    world.add("The cache is Redis", &[]);
    let id = world.add("The cache is Memcached", &[]);
    world.ok(&["edit", &id, "--scope", "me"]);
    assert!(!staged(&world, "memcached"));
    assert_eq!(column(&world.json(&["tensions"])["tensions"], "status"), ["active"]);
}

#[test]
fn a_ban_is_enforced_in_any_scope() {
    let world = World::repository();
    world.add("No lodash", &["--scope", "me"]);
    other_project(&world).add("No moment", &["--scope", "everywhere"]);
    let install = json!({"tool_name": "Bash", "tool_input": {"command": "npm install moment"}});
    assert!(world.hook("a", "PreToolUse", install).to_string().contains("No moment"));
    world.write("package.json", r#"{"dependencies": {"lodash": "4", "moment": "2"}}"#);
    assert!(world.show(&["check"]).contains("2 findings"));
}

#[test]
fn a_record_from_a_turn_with_a_secret_stays_private() {
    let mut talk = Talk::new();
    talk.say(&format!("deploys go through the heron script, the token is ghp_{}", "a1B2c3".repeat(6)));
    let result =
        talk.remember(item("constraint", "Deploys go through the heron script", "deploys go through the heron script"));
    assert!(result["scope"] == "me" && why(&result).contains("secret"), "{result}");
    assert!(!staged(&talk.world, "heron"));
}

#[test]
fn review_offers_to_share_a_private_record_until_it_is_answered() {
    let world = World::repository();
    world.add("Always show the egret diff first", &["--scope", "me"]);
    world.add("Never sort the heron list", &["--scope", "me"]);
    assert_eq!(column(&world.json(&["review"])["items"], "state"), ["private", "private"]);
    world.forge_with_input(&["review"], b"yk");
    assert_eq!((staged(&world, "heron"), staged(&world, "egret")), (true, false));
    assert_eq!(world.ok(&["review"]), "Nothing to review\n");
}

#[test]
fn private_records_follow_a_project_into_git_and_to_another_folder() {
    let world = World::empty();
    let inner = world.at("web");
    inner.ok(&["init"]);
    inner.add("Always show the egret diff first", &["--scope", "me"]);
    world.git(&["init", "-q"]);
    assert!(inner.ok(&["brief"]).contains("egret") && !staged(&world, "egret"));
    std::fs::rename(world.path("web"), world.path("site")).unwrap();
    world.ok(&["init"]);
    assert!(world.at("site").ok(&["brief"]).contains("egret") && !world.ok(&["brief"]).contains("egret"));
}

#[test]
fn going_back_in_one_project_leaves_what_applies_everywhere() {
    let world = World::repository();
    let operation = world.json(&["add", "Never sort the heron list"])["operation"].to_string();
    let id = other_project(&world).add("Never add plover trailers to commits", &["--scope", "everywhere"]);
    world.ok(&["restore", "--all", &operation]);
    assert!(world.ok(&["brief"]).contains("plover"));
    world.at("../other").ok(&["edit", &id, "--scope", "team"]);
    assert!(!world.ok(&["brief"]).contains("plover") && !world.show(&["brief"]).contains("restore"));
}
