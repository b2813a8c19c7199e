//! Branches, clones, worktrees and merges.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, Server, World, column, stdout};

/// Runs `ours` and `theirs` on two branches of the present commit, and leaves `ours` checked out.
fn diverge(world: &World, ours: impl Fn(), theirs: impl Fn()) {
    world.commit();
    for (branch, work) in [("theirs", &theirs as &dyn Fn()), ("ours", &ours)] {
        world.git(&["checkout", "-qb", branch, "main"]);
        work();
        world.commit();
    }
}

fn warnings(world: &World) -> Vec<String> {
    world.json(&["brief"])["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| format!("{}; {}", warning["message"].as_str().unwrap(), warning["hint"].as_str().unwrap()))
        .collect()
}

fn kinds(world: &World) -> Vec<String> {
    column(&world.json(&["log"])["operations"], "kind")
}

/// Every database under HOME, without its write-ahead log.
fn databases(world: &World) -> Vec<std::path::PathBuf> {
    let mut found = world.files_holding("SQLite format 3");
    found.retain(|path| !path.ends_with(".git/forge/journal.db-wal") && !path.ends_with(".git/forge/cache.db"));
    found
}

#[test]
fn git_merges_two_branches_by_record_and_keeps_the_losing_edit() {
    let world = World::repository();
    let id = world.note("Base");
    world.update(
        json!({"action": "add_phase", "phaseId": "p", "title": "P", "steps": [{"title": "a"}, {"title": "b"}]}),
    );
    let work = |side: &str, step: &str| {
        world.update(json!({"action": "update_note", "id": id, "text": format!("Edited by {side}")}));
        let checkpoint = json!({"summary": {"summary": side}, "completedSteps": [{"phaseId": "p", "stepId": step}], "shape": {"summary": side}, "session": {"nextStep": side}});
        world.call("forge_checkpoint", checkpoint);
    };
    diverge(&world, || work("ours", "a"), || work("theirs", "b"));
    world.git(&["merge", "-q", "--no-edit", "theirs"]);

    let load = world.call("forge_load", json!({"mode": "full"}));
    assert_snapshot!(world.mask(&column(&load["memory"]["notes"], "text").join("\n---\n")), @"
    Two branches changed summary in shape.json. This edit lost the merge: theirs

    Kept instead: ours
    ---
    Edited by ours
    ---
    ours
    ---
    theirs
    ---
    Two branches changed notes > note_ID > text in memory.json. This edit lost the merge: Edited by theirs

    Kept instead: Edited by ours
    ");
    assert_eq!([&load["memory"]["session"]["nextStep"], &load["phases"]["phases"][0]["status"]], ["ours", "done"]);
    assert_eq!((world.git(&["status", "--porcelain"]), load.get("warnings")), (String::new(), None));
}

#[test]
fn merged_lists_stay_within_what_forge_mcp_can_read() {
    let world = World::repository();
    let id = world.note("Base");
    let relate = |side: &str| {
        let files: Value = (0..7).map(|number| format!("{side}{number}")).collect();
        world.update(json!({"action": "update_note", "id": id, "relatedFiles": files}));
    };
    diverge(&world, || relate("a"), || relate("b"));
    world.git(&["merge", "-q", "--no-edit", "theirs"]);
    let notes = &world.read_json(".forge/memory.json")["notes"];
    assert_eq!(notes[0]["relatedFiles"].as_array().unwrap().len(), 10);
    assert!(notes[1]["text"].as_str().unwrap().contains(r#"["b3","b4","b5","b6"]"#));
}

#[cfg(unix)]
#[test]
fn without_the_binary_git_leaves_markers_and_forge_merge_resolves_them() {
    let world = World::empty();
    world.git(&["init", "-q"]);
    let copy = world.path("../it's 100% gone");
    stdout(world.command("cp").arg(FORGE).arg(&copy).output().unwrap());
    stdout(world.command(&copy).arg("init").output().unwrap());
    diverge(&world, || drop(world.note("Ours")), || drop(world.note("Theirs")));
    world.git(&["merge", "-q", "--no-edit", "theirs"]);
    world.git(&["reset", "-q", "--hard", "HEAD~"]);

    std::fs::remove_file(&copy).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let without_forge =
        std::env::join_paths(std::env::split_paths(&path).filter(|directory| !directory.join("forge-mcp").exists()))
            .unwrap();
    assert!(
        !world.command("git").env("PATH", without_forge).args(["merge", "theirs"]).output().unwrap().status.success()
    );
    assert!(world.read(".forge/memory.json").contains("<<<<<<< ours"));
    assert!(world.serve().refusal("forge_checkpoint", json!({"closeSession": true})).contains("run `forge merge`"));

    assert_snapshot!(world.show(&["merge"]), @"
    exit 0
    Merged `.forge/memory.json`
    ");
    world.git(&["commit", "-q", "--no-edit"]);
    assert_eq!(world.notes(), ["Ours", "Theirs"]);
}

#[test]
fn git_merges_record_files_in_a_project_that_was_set_up_for_the_shelf_alone() {
    let world = World::repository().at("web");
    world.ok(&["init"]);
    world.write("../.git/info/attributes", "**/.forge/memory.json merge=forge\n");
    let id = world.add("Use Vue", &["--leaning"]);
    let work = |criterion: &str, verb: &str| {
        world.add(criterion, &["--kind", "success"]);
        world.ok(&[verb, &id]);
    };
    diverge(&world, || work("Loads in a second", "approve"), || work("Works offline", "retire"));
    world.git(&["merge", "-q", "--no-edit", "theirs"]);
    assert!(world.ok(&["brief"]).contains("Loads in a second; Works offline"));
    let decision = &world.json(&["model"])["decisions"][0];
    assert_eq!([&decision["commitment"], &decision["status"]], ["decided", "retired"]);
}

#[test]
fn the_driver_drops_no_edit_of_a_record() {
    for (theirs, merges) in
        [("title: Use Solid", false), ("title: Use Vue\nowner: Ada", false), ("title: Use Vue", true)]
    {
        let world = World::repository();
        let file = world.file_of(&world.add("Use Vue", &[]));
        let edit =
            |title: &str, more: &str| world.write(&file, world.read(&file).replace("title: Use Vue", title) + more);
        diverge(&world, || edit("title: Use Svelte", ""), || edit(theirs, "It is small.\n"));
        assert_eq!(world.try_git(&["merge", "--no-edit", "theirs"]).status.success(), merges, "{theirs}");
        let text = world.read(&file);
        assert!(text.contains("Use Svelte") && text.contains("It is small.") && (merges || text.contains(theirs)));
        assert!(!world.show(&["merge"]).contains("could not be read"));
    }
}

#[test]
fn markers_that_were_committed_are_resolved_from_the_file() {
    let world = World::repository();
    diverge(&world, || drop(world.note("Ours")), || drop(world.note("Theirs")));
    std::fs::remove_file(world.path(".git/info/attributes")).unwrap();
    assert!(!world.try_git(&["merge", "theirs"]).status.success());
    world.commit();
    world.ok(&["merge"]);
    assert_eq!(world.notes(), ["Ours", "Theirs"]);
}

#[test]
fn a_clone_works_at_once_and_its_first_write_sets_up_the_driver() {
    let world = World::repository();
    world.note("Invoices are immutable");
    world.commit();
    world.git(&["clone", "-q", ".", "../clone"]);
    let clone = world.at("../clone");
    assert!(clone.ok(&["brief"]).contains("immutable") && clone.ok(&["recall", "invoice"]).contains("immutable"));
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
    assert!(!clone.read(".git/config").contains("forge\"]"));
    clone.note("Mine");
    assert!(clone.git(&["check-attr", "merge", ".forge/plan.json"]).ends_with("merge: forge\n"));
}

#[test]
fn a_running_server_keeps_what_a_pull_brought_in() {
    let world = World::repository();
    world.git(&["clone", "-q", ".", "../clone"]);
    let clone = world.at("../clone");
    let mut server = clone.serve();
    assert_eq!(server.notes().len(), 0);
    world.note("Invoices are immutable");
    world.commit();
    clone.git(&["pull", "-q"]);
    server.note("Amounts are integer cents");
    assert_eq!(server.notes(), ["Invoices are immutable", "Amounts are integer cents"]);
    assert!(clone.git(&["diff", "--numstat"]).contains("\t0\t"));
}

#[test]
fn worktrees_and_subfolders_share_the_journal_but_not_their_histories() {
    let world = World::repository();
    world.git(&["worktree", "add", "-q", "../tree"]);
    let (tree, nested) = (world.at("../tree"), world.at("web"));
    nested.ok(&["init"]);
    for (place, text) in [(&world, "main"), (&tree, "tree"), (&nested, "nested")] {
        place.note(text);
    }
    tree.ok(&["undo"]);
    assert_eq!([world.notes(), tree.notes(), nested.notes()], [vec!["main"], vec![], vec!["nested"]]);
    assert_eq!(databases(&world), [world.path(".git/forge/journal.db")]);
}

#[test]
fn history_follows_a_moved_folder_but_not_a_copy() {
    let world = World::repository();
    let old = world.at("old");
    old.ok(&["init"]);
    old.note("Kept");
    world.commit();
    world.git(&["mv", "old", "new"]);
    assert_eq!(kinds(&world.at("new")), ["write", "write"]);

    for file in ["memory.json", "local/history"] {
        world.write(&format!("copy/.forge/{file}"), world.read(&format!("new/.forge/{file}")));
    }
    assert_eq!(kinds(&world.at("copy")), ["external"]);
    std::fs::rename(&world.directory, world.home.join("renamed")).unwrap();
    let mut moved = world.clone();
    moved.directory = world.home.join("renamed/new");
    assert_eq!(kinds(&moved), ["write", "write"]);
}

#[test]
fn the_journal_moves_once_git_appears() {
    let world = World::project();
    world.note("Before Git");
    world.git(&["init", "-q"]);
    assert_eq!(kinds(&world), ["write", "write"]);
    assert_eq!(databases(&world), [world.path(".git/forge/journal.db")]);
    world.ok(&["undo"]);
    assert_eq!(world.notes().len(), 0);
}

#[test]
fn private_records_follow_a_new_repository_even_without_their_journal() {
    let world = World::project();
    world.ok(&["add", "Answers are short", "--scope", "me"]);
    for name in ["journal.db", "journal.db-wal", "journal.db-shm"] {
        let _ = std::fs::remove_file(world.path(&format!(".forge/local/{name}")));
    }
    world.git(&["init", "-q"]);
    assert!(world.ok(&["model"]).contains("Answers are short"));
    assert!(!world.path(".forge/local/model").exists());
}

#[test]
fn uncommitted_records_that_vanish_are_offered_and_never_restored_unasked() {
    for lose in [&["stash", "-q"][..], &["reset", "-q", "--hard"], &["checkout", "-q", "--", ".forge"]] {
        let world = World::repository();
        world.call("forge_checkpoint", json!({"summary": {"summary": "Committed"}, "session": {"nextStep": "Old"}}));
        world.commit();
        world.call("forge_checkpoint", json!({"summary": {"summary": "Uncommitted"}, "session": {"nextStep": "New"}}));
        world.git(lose);
        world.note("Later");

        let offer = "2 uncommitted records vanished from `.forge/memory.json` in an outside change; `forge restore 4` brings them back";
        assert!(world.ok(&["brief"]).contains(offer), "{}", world.ok(&["brief"]));
        assert_eq!(world.notes(), ["Committed", "Later"]);
        world.ok(&["restore", "4"]);
        assert_eq!(world.notes(), ["Committed", "Uncommitted", "Later"]);
        assert_eq!(world.read_json(".forge/memory.json")["session"]["nextStep"], "New");
        assert_eq!(warnings(&world).len(), 0);
    }
}

#[test]
fn a_stash_is_noticed_even_if_the_journal_never_saw_the_committed_version() {
    let world = World::repository();
    let handoff = |next: &str| world.call("forge_checkpoint", json!({"session": {"nextStep": next}}));
    handoff("Old");
    world.commit();
    handoff("New");
    std::fs::remove_dir_all(world.path(".git/forge")).unwrap();
    assert_eq!(warnings(&world).len(), 0);

    world.git(&["stash", "-q"]);
    assert!(world.ok(&["brief"]).contains("`forge restore 2` brings it back"));
    world.ok(&["restore", "2"]);
    assert_eq!(world.read_json(".forge/memory.json")["session"]["nextStep"], "New");

    world.write(".forge/memory.json", world.read(".forge/memory.json").replace("New", "By hand"));
    world.commit();
    assert_eq!(warnings(&world).len(), 0, "an edit that is committed at once is no loss");
}

#[test]
fn the_offer_ends_when_the_records_return_or_work_goes_on() {
    let world = World::repository();
    world.note("Stashed");
    world.git(&["stash", "-q"]);
    assert_eq!(warnings(&world).len(), 1);
    world.git(&["stash", "pop", "-q"]);
    assert_eq!(warnings(&world).len(), 0);
    world.git(&["stash", "-q"]);
    assert_eq!((warnings(&world).len(), warnings(&world).len()), (1, 1));
    world.note("Moving on");
    assert_eq!(warnings(&world).len(), 0);
}

#[test]
fn changing_branch_or_editing_by_hand_is_no_loss() {
    let world = World::repository();
    world.call("forge_checkpoint", json!({"summary": {"summary": "On a branch"}, "session": {"nextStep": "Go"}}));
    world.git(&["checkout", "-qb", "feature"]);
    world.commit();
    world.git(&["checkout", "-q", "main"]);
    assert_eq!((world.notes().len(), warnings(&world).len()), (0, 0));

    world.note("Tpyo");
    world.write(".forge/memory.json", world.read(".forge/memory.json").replace("Tpyo", "Typo"));
    assert_eq!((world.notes(), warnings(&world).len()), (vec!["Typo".to_owned()], 0));
}

#[cfg(unix)]
#[test]
fn with_a_read_only_git_directory_the_files_are_written_and_journaled_later() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    let world = World::repository();
    world.note("Before");
    let run = |args: &[&str]| stdout(world.command(args[0]).args(&args[1..]).output().unwrap());
    // Permissions do not bind root, so root hands the server to another user, who needs a copy within reach.
    run(&["cp", FORGE, "../forge"]);
    run(&["chmod", "-R", "a+rwX", "../.."]);
    run(&["chmod", "-R", "a-w", ".git"]);
    let is_root = world.home.metadata().unwrap().uid() == 0;
    let give_to = |user| is_root.then(|| run(&["chown", "-R", user, "."]));
    give_to("65534");
    let sandboxed = |args: &[&str]| {
        let mut command = world.command(world.path("../forge"));
        if is_root {
            command.uid(65534).gid(65534);
        }
        command.args(args);
        command
    };

    let mut server = Server::start(&mut sandboxed(&["serve"])).initialised();
    let result = server.call("forge_checkpoint", json!({"note": {"kind": "fact", "text": "Sandboxed"}}));
    assert_eq!((result.get("operation"), result.get("warnings")), (None, None));
    assert_eq!(column(&server.call("forge_recall", json!({"query": "sandbox"}))["results"], "text"), ["Sandboxed"]);
    assert!(stdout(sandboxed(&["log"]).output().unwrap()).contains("Before"));
    assert_eq!(sandboxed(&["undo"]).output().unwrap().status.code(), Some(1));

    give_to("0");
    run(&["chmod", "-R", "u+w", ".git"]);
    let newest = &world.json(&["log"])["operations"][0];
    assert_eq!([&newest["kind"], &newest["changes"][0]["after"]["text"]], ["external", "Sandboxed"]);
}

#[test]
fn share_decides_what_git_sees_and_keeps_the_users_lines() {
    let world = World::empty();
    world.git(&["init", "-q"]);
    world.write(".forge/.gitignore", "mine.txt\n");
    let seen = |share: &[&str]| {
        world.ok(&[&["init", "Sample"], share].concat());
        world.git(&["ls-files", "--others", "--exclude-standard"]).replace(".forge/", "").replace('\n', " ")
    };
    assert_eq!(seen(&["--share", "none"]), "");
    assert_eq!(seen(&["--share", "decisions"]), ".gitignore config.toml ");
    assert_eq!(seen(&[]), ".gitignore config.toml ");
    assert_eq!(seen(&["--share", "all"]), ".gitignore config.toml memory.json phases.json plan.json shape.json ");
    assert!(world.read(".forge/.gitignore").ends_with("mine.txt\n"));
}

#[test]
fn two_steps_that_got_one_id_on_two_branches_stay_two() {
    let world = World::repository();
    world.update(json!({"action": "add_phase", "title": "P"}));
    let add = |end: &str| {
        let title = format!("Write the integration tests for the payment {end}");
        world.update(json!({"action": "add_step", "phaseId": "p", "title": title}));
        world.update(json!({"action": "add_step", "phaseId": "p", "title": "Release"}));
    };
    diverge(&world, || add("webhooks"), || add("refunds"));
    world.git(&["merge", "-q", "--no-edit", "theirs"]);
    let mut titles = column(&world.read_json(".forge/phases.json")["phases"][0]["steps"], "title");
    titles.sort();
    assert_eq!(
        titles.iter().map(|title| title.rsplit(' ').next().unwrap()).collect::<Vec<_>>(),
        ["Release", "refunds", "webhooks"]
    );
}

#[test]
fn a_merge_keeps_the_newer_handoff_over_a_later_close_and_a_resolved_issue_resolved() {
    let world = World::repository();
    let id = world.update(json!({"action": "upsert_issue", "title": "Slow"}))["entityId"].clone();
    world.update(json!({"action": "set_session_context", "nextStep": "Old"}));
    let ours = || {
        world.call("forge_checkpoint", json!({"closeSession": true}));
        world.update(json!({"action": "upsert_issue", "id": id, "title": "Slow", "status": "narrowed"}));
    };
    let theirs = || {
        world.update(json!({"action": "set_session_context", "nextStep": "New"}));
        world.update(json!({"action": "upsert_issue", "id": id, "title": "Slow", "status": "resolved"}));
    };
    diverge(&world, ours, theirs);
    world.git(&["merge", "-q", "--no-edit", "theirs"]);
    let memory = world.read_json(".forge/memory.json");
    assert_eq!((&memory["session"]["nextStep"], &memory["issues"][0]["status"]), (&json!("New"), &json!("resolved")));
}
