//! A project is a repository: its worktrees come and go, and its memory stays.

use std::fs;

use serde_json::json;

use crate::world::{World, column};

fn sharing(share: &str) -> World {
    let world = World::empty();
    world.git(&["init", "-q"]);
    world.write("README.md", "Shop");
    world.ok(&["init", "--share", share]);
    world.commit();
    world
}

#[test]
fn an_ignored_shelf_is_one_for_all_worktrees_and_outlives_them() {
    for share in ["decisions", "none"] {
        let world = sharing(share);
        world.note("From the main checkout");
        for path in ["../beside", ".claude/worktrees/nested"] {
            let tree = world.worktree(path);
            assert!(tree.notes().contains(&"From the main checkout".to_owned()), "{share} {path}");
            tree.note(path);
            assert_eq!(tree.git(&["status", "--porcelain"]), "");
            world.git(&["worktree", "remove", path]);
        }
        assert_eq!(world.notes(), ["From the main checkout", "../beside", ".claude/worktrees/nested"]);
    }
}

#[test]
fn what_git_carries_is_per_worktree_and_is_offered_when_one_is_removed_uncommitted() {
    let world = sharing("all");
    let tree = world.worktree("../feature");
    tree.add("No Firebase", &[]);
    tree.add("Answer in German", &["--scope", "me"]);
    let brief = world.ok(&["brief"]);
    assert!(brief.contains("Answer in German") && !brief.contains("Firebase"), "{brief}");

    world.git(&["worktree", "remove", "--force", "../feature"]);
    let shown = world.show(&["brief"]);
    let command = shown.split('`').find(|part| part.starts_with("forge restore") || part.starts_with("forge undo"));
    world.ok(&command.expect(&shown).split(' ').skip(1).collect::<Vec<_>>());
    assert!(world.ok(&["brief"]).contains("No Firebase"));
}

#[test]
fn private_memory_stays_private_after_git_clean() {
    let world = sharing("none");
    world.add("No Firebase", &[]);
    world.git(&["clean", "-qfdx"]);
    assert!(world.show(&["brief"]).contains("forge restore"));
    world.add("No Kafka", &[]);
    world.note("Still mine");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert!(world.start("one").contains("No Kafka"));
}

#[test]
fn hooks_work_in_a_bare_clones_worktrees_and_after_a_rename() {
    let world = sharing("decisions");
    world.add("No Firebase", &[]);
    world.commit();
    world.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    let bare = world.at("../bare.git");
    let (first, second) = (bare.worktree("../first"), bare.worktree("../second"));
    assert_eq!(first.start("one"), "");
    first.ok(&["setup", "--client", "claude-code"]);
    first.note("Shared");
    bare.git(&["worktree", "remove", "--force", "../first"]);
    assert!(second.start("two").contains("No Firebase"));
    assert_eq!(second.notes(), ["Shared"]);

    fs::rename(&world.directory, world.home.join("renamed")).unwrap();
    assert!(second.at("../renamed").start("three").contains("No Firebase"));
}

#[test]
fn a_repository_inside_a_project_is_not_part_of_it_but_a_submodule_is() {
    let world = World::repository();
    world.add("No Firebase", &[]);
    let inner = world.at("vendor/tool");
    inner.git(&["init", "-q"]);
    inner.prompt("one", "We've ruled out Couchbase for this product.");
    assert!(inner.show(&["add", "No Kafka"]).contains("no Forge project"));
    assert!(!world.ok(&["model"]).contains("Couchbase"));

    let library = world.at("../library");
    library.git(&["init", "-q"]);
    library.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    world.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", library.directory.to_str().unwrap()]);
    assert!(world.at("library").ok(&["brief"]).contains("No Firebase"));
}

#[test]
fn a_sparse_checkout_that_hides_the_memory_is_named_to_user_and_agent() {
    let world = World::repository();
    world.write("web/a.txt", "a");
    world.add("No Firebase", &[]);
    world.commit();
    world.git(&["sparse-checkout", "set", "web"]);
    for shown in [world.show(&["brief"]), world.show(&["init"]), world.start("one")] {
        assert!(shown.contains("git sparse-checkout add .forge"), "{shown}");
    }
    world.prompt("one", "We've ruled out Couchbase for this product.");
    world.git(&["sparse-checkout", "add", ".forge"]);
    let brief = world.ok(&["brief"]);
    assert!(brief.contains("No Firebase") && brief.contains("Couchbase"), "{brief}");
}

#[test]
fn check_and_why_answer_for_the_worktree_that_asks() {
    let world = World::repository();
    let id = world.add("No Firebase", &[]);
    world.commit();
    let tree = world.worktree(".claude/worktrees/nested");
    tree.write("app.js", "import firebase from 'firebase';\n");
    assert_eq!(tree.forge(&["check"]).status.code(), Some(1));
    assert_eq!(world.forge(&["check"]).status.code(), Some(0));
    assert_eq!(column(&tree.json(&["why", &id])["history"], "action"), ["add"]);
    assert_eq!(tree.call("forge_recall", json!({"query": "Firebase"}))["results"][0]["id"], id);
}
