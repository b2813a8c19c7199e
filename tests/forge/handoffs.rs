//! Parallel work: a handoff for each branch, and a last exchange for each conversation.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::World;

const MEMORY: &str = ".forge/memory.json";

/// A repository whose shelf Git ignores, so that all branches write one file.
fn ignoring() -> World {
    ignoring_after(&["init", "-q"])
}

fn ignoring_after(init: &[&str]) -> World {
    let world = World::empty();
    world.git(init);
    world.ok(&["init", "--share", "decisions"]);
    world.commit();
    world
}

fn save(world: &World, next: &str) {
    world.call("forge_checkpoint", json!({"session": {"nextStep": next}}));
}

fn save_on(world: &World, branch: &str, next: &str) {
    world.git(&["checkout", "-qB", branch]);
    save(world, next);
}

/// This branch's next step, on which the brief and every form of the load must agree.
#[track_caller]
fn next(world: &World) -> String {
    let brief = world.ok(&["brief"]);
    let next = brief.lines().find_map(|line| line.strip_prefix("- Next step: ")).unwrap_or_default();
    let (compact, full) = (world.call("forge_load", json!({})), world.call("forge_load", json!({"mode": "full"})));
    for session in [&compact["workingView"]["session"], &full["workingView"]["session"], &full["memory"]["session"]] {
        assert_eq!(session["nextStep"].as_str().unwrap_or_default(), next, "{brief}");
    }
    next.to_owned()
}

#[track_caller]
fn next_on(world: &World, branch: &str) -> String {
    world.git(&["checkout", "-q", branch]);
    next(world)
}

fn edit_session(world: &World, edit: impl FnOnce(&mut Value)) {
    let mut memory = world.read_json(MEMORY);
    edit(&mut memory["session"]);
    world.write(MEMORY, memory.to_string());
}

fn exchange(world: &World, conversation: &str, prompt: &str, reply: &str) {
    world.prompt(conversation, prompt);
    world.hook(conversation, "Stop", json!({"last_assistant_message": reply}));
}

fn start(world: &World, conversation: &str, source: &str) -> String {
    let answer = world.hook(conversation, "SessionStart", json!({"source": source}));
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

#[test]
fn each_branch_gets_its_own_handoff_back_and_inherits_nothing() {
    let world = ignoring();
    world.git(&["checkout", "-qb", "charts"]);
    world.call("forge_checkpoint", json!({"session": {"summary": "Half done", "nextStep": "Wire the tooltip"}}));
    save_on(&world, "login", "Test the redirect");
    assert_eq!(world.read_json(MEMORY)["session"].get("summary"), None);

    assert_eq!(next_on(&world, "charts"), "Wire the tooltip");
    assert!(world.ok(&["recall", "--id", "handoff"]).contains("Wire the tooltip"));
    world.update(json!({"action": "set_session_context", "summary": "Nearly done"}));
    assert_snapshot!(world.mask(&world.ok(&["brief", "--budget", "1000"])), @r"
    # Project: project
    Branch: charts

    ## Handoff (TIME)
    - Where it stands: Nearly done
    - Next step: Wire the tooltip

    ## Other branches
    - On branch `login`, just now: next: Test the redirect
    ");
    assert_eq!(next_on(&world, "login"), "Test the redirect");
    world.call("forge_checkpoint", json!({"closeSession": true}));
    assert_eq!(next_on(&world, "charts"), "Wire the tooltip");
    assert!(!world.ok(&["brief"]).contains("session closed"));
}

#[test]
fn a_new_branch_is_told_whose_the_latest_handoff_is() {
    let world = ignoring();
    save(&world, "Release");
    world.git(&["checkout", "-qb", "new"]);
    assert_eq!(next(&world), "");
    assert_snapshot!(world.mask(&world.ok(&["brief", "--budget", "1000"])), @r"
    # Project: project
    Branch: new

    ## No handoff on this branch yet; the latest is from branch `main` (TIME)
    - Next step there: Release
    ");
    let load = world.call("forge_load", json!({}));
    assert_eq!((&load["branch"], &load["latestHandoff"]["from"]), (&json!("new"), &json!("branch `main`")));
}

#[test]
fn undo_restore_purge_and_reset_reach_every_branch() {
    let world = ignoring();
    save_on(&world, "a", "Call Acme");
    save_on(&world, "b", "First");
    save(&world, "Second");
    world.ok(&["undo"]);
    assert_eq!(next(&world), "First");
    world.ok(&["purge", "--text", "Acme"]);
    assert_eq!(next_on(&world, "a"), "Call [purged]");
    assert!(world.files_holding("Acme").is_empty());

    let old = world.call("forge_checkpoint", json!({"session": {"nextStep": "Old"}}))["operation"].to_string();
    save(&world, "New");
    world.ok(&["restore", &old]);
    save_on(&world, "b", "Third");
    assert_eq!(next_on(&world, "a"), "Old");

    world.call("forge_init", json!({"force": true}));
    assert!(world.ok(&["brief"]).contains("Nothing is recorded yet"));
    save_on(&world, "b", "Afresh");
    assert_eq!(next_on(&world, "a"), "");
    world.ok(&["undo"]);
    world.ok(&["undo"]);
    assert_eq!([next(&world), next_on(&world, "b")], ["Old", "Third"]);
}

#[test]
fn a_hand_edit_wins_and_stays_with_its_branch() {
    let world = ignoring();
    save_on(&world, "a", "Of a");
    save_on(&world, "b", "Of b");
    edit_session(&world, |session| session["nextStep"] = "Edited".into());
    assert_eq!([next(&world), next_on(&world, "a")], ["Edited", "Of a"]);
    save(&world, "Of a, later");
    assert_eq!(next_on(&world, "b"), "Edited");

    edit_session(&world, |session| *session = json!({}));
    assert_eq!([next_on(&world, "a"), next_on(&world, "b")], ["", "Edited"]);
    save(&world, "Of b, later");
    assert_eq!(next_on(&world, "a"), "");
}

#[test]
fn a_handoff_of_no_known_branch_shows_on_each() {
    for (days, is_recent) in [(6, true), (8, false)] {
        let world = ignoring();
        let time = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(days * 24)).to_string();
        edit_session(&world, |session| *session = json!({"nextStep": "From before", "updatedAt": time}));
        assert_eq!(next(&world), "From before");
        save_on(&world, "a", "Of a");
        assert!(!world.ok(&["brief"]).contains("From before"));
        world.git(&["checkout", "-q", "main"]);
        let line = format!("On an unknown branch, {days} days ago: next: From before");
        assert_eq!(world.ok(&["brief"]).contains(&line), is_recent);
    }
}

#[test]
fn a_shared_shelf_follows_pulls_and_merges() {
    let world = World::repository();
    save(&world, "Mine");
    world.commit();
    world.git(&["clone", "-q", ".", "../teammate"]);
    let teammate = world.at("../teammate");
    save(&teammate, "Theirs");
    teammate.commit();
    world.git(&["pull", "-q", "../teammate"]);
    assert_eq!(next(&world), "Theirs");

    save_on(&world, "feature", "Of the feature");
    world.commit();
    assert_eq!([next_on(&world, "main"), next_on(&world, "feature")], ["Theirs", "Of the feature"]);
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "feature"]);
    world.git(&["branch", "-qd", "feature"]);
    assert_eq!(next(&world), "Of the feature");
}

#[test]
fn a_handoff_outlives_its_worktree() {
    let world = World::repository();
    save(&world, "Of main");
    world.commit();
    world.git(&["worktree", "add", "-q", "../side"]);
    save(&world.at("../side"), "Of the side");
    world.git(&["worktree", "remove", "--force", "../side"]);
    assert_eq!([next_on(&world, "side"), next_on(&world, "main")], ["Of the side", "Of main"]);
    world.git(&["branch", "-qD", "side"]);
    assert!(world.ok(&["brief"]).contains("`side` (deleted, like its worktree), just now: next: Of the side"));
}

#[test]
fn only_a_few_other_branches_are_told_of_and_no_deleted_one() {
    let world = ignoring();
    for branch in ["a", "b", "c", "d", "deleted", "main", "e"] {
        save_on(&world, branch, "Go on");
    }
    edit_session(&world, |session| session["nextStep"] = "Edited".into());
    world.git(&["checkout", "-qb", "talk"]);
    exchange(&world, "one", "drop the items table", "Shall I?");
    world.git(&["checkout", "-q", "main"]);
    world.git(&["branch", "-qD", "deleted"]);
    world.git(&["pack-refs", "--all"]);
    let expected = [
        "On branch `talk`, just now: work with no checkpoint",
        "On branch `e`, just now: next: Edited",
        "On branch `d`, just now: next: Go on",
        "and 3 more; `forge log --id handoff` has every handoff",
    ];
    assert_eq!(world.call("forge_load", json!({}))["otherBranches"], json!(expected));
    assert!(world.ok(&["brief", "--budget", "200"]).len() <= 200);
}

#[test]
fn the_branch_is_known_however_git_keeps_it() {
    let mut worlds = vec![ignoring()];
    let reftable = ["init", "-q", "--ref-format=reftable"];
    // Git has this backend from 2.45.
    worlds.extend(World::empty().try_git(&reftable).status.success().then(|| ignoring_after(&reftable)));
    for world in worlds {
        let odd = "fix/#1-größe\u{a0}";
        save(&world, "Of main");
        save_on(&world, odd, "Odd");
        world.commit();
        assert!(world.ok(&["brief"]).contains("On branch `main`"));

        world.try_git(&["rebase", "--exec", "false", "main"]);
        assert_eq!((world.git(&["branch", "--show-current"]), next(&world)), (String::new(), "Odd".to_owned()));
        world.git(&["rebase", "--abort"]);
        world.git(&["branch", "-m", "renamed"]);
        assert_eq!(next(&world), "Odd");

        world.git(&["checkout", "-q", "--detach"]);
        assert_eq!(next(&world), "");
        save(&world, "Detached");
        assert!(world.ok(&["brief"]).contains("Branch: a detached HEAD"));
        assert_eq!([next(&world), next_on(&world, "main")], ["Detached", "Of main"]);

        world.git(&["checkout", "-q", "--orphan", "unborn"]);
        save(&world, "Unborn");
        world.commit();
        assert_eq!([next_on(&world, "renamed"), next_on(&world, "unborn")], ["Odd", "Unborn"]);
    }
}

#[test]
fn a_conversation_resumes_from_its_own_last_exchange() {
    for world in [ignoring(), World::project()] {
        exchange(&world, "a", "refactor the export service", "Halfway through.");
        exchange(&world, "b", "delete the items table", "Confirm?");
        save(&world, "Of another conversation");
        for source in ["compact", "resume"] {
            let brief = start(&world, "a", source);
            assert!(brief.contains("export service") && brief.contains("Halfway"), "{brief}");
            assert!(!brief.contains("items table") && !brief.contains("no checkpoint followed"), "{brief}");
        }
        world.prompt("b", "go on with the table");
        assert!(!start(&world, "unheard", "compact").contains("table"));
    }
}

#[test]
fn a_conversation_is_found_behind_a_busy_one() {
    let world = World::project();
    exchange(&world, "a", "refactor the export service", "Halfway through.");
    (0..101).for_each(|number| drop(world.prompt("b", &format!("step {number}"))));
    assert!(start(&world, "a", "compact").contains("export service"));
}

#[test]
fn a_fresh_start_gets_the_last_exchange_of_its_branch() {
    let world = ignoring();
    exchange(&world, "a", "tidy the readme", "Tidied.");
    world.prompt("a", "start on the charts");
    world.git(&["checkout", "-qb", "charts"]);
    world.hook("a", "Stop", json!({"last_assistant_message": "Begun."}));
    save_on(&world, "login", "Test the redirect");
    assert!(!start(&world, "b", "startup").contains("Last prompt"));
    for (branch, prompt, reply) in [("charts", "start on the charts", "Begun."), ("main", "tidy the readme", "Tidied.")]
    {
        world.git(&["checkout", "-q", branch]);
        assert!(start(&world, branch, "startup").contains(&format!("\"{prompt}\"\n- Last reply: \"{reply}\"")));
        assert_eq!(world.call("forge_load", json!({}))["automaticHandoff"]["lastPrompt"], prompt);
    }
}
