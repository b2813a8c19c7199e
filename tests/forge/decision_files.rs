//! Record files: what Git gets, edits by hand, damage and merges.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

#[test]
fn git_gets_the_statement_reason_and_relations_and_no_more() {
    let world = World::repository();
    let quote = "We will use PostgreSQL for the orders, because refunds need transactions.";
    world.prompt("first", &format!("ugh, Dana broke CI again. {quote}"));
    let statement = "We will use PostgreSQL for the orders";
    let item =
        json!({"kind": "decision", "statement": statement, "reason": "refunds need transactions", "quote": quote});
    world.call("forge_remember", json!({"records": [item]}));
    let id = column(&world.json(&["model"])["decisions"], "id").remove(0);
    let flags = ["--depends-on", &id, "--file", "orders", "--forbid", "/f(32|64)/", "--kind", "constraint"];
    let rule = world.at("src").add("Money: integer cents, never \"floats\"", &flags);
    let shown = [id.clone(), rule].map(|id| world.file_of(&id)).map(|path| format!("{path}\n{}", world.read(&path)));
    assert_snapshot!(world.mask(&shown.concat()), @r#"
    .forge/model/decisions/we-will-use-postgresql-for-the-orders-dec_ID.md
    ---
    type: Decision
    id: dec_ID
    title: We will use PostgreSQL for the orders
    commitment: decided
    category: technical
    certainty: evidenced
    evidence: user-words
    created: TIME
    ---
    refunds need transactions
    .forge/model/constraints/money-integer-cents-never-floats-con_ID.md
    ---
    type: Constraint
    id: con_ID
    title: "Money: integer cents, never \"floats\""
    commitment: decided
    category: technical
    certainty: assumed
    hardness: hard
    evidence: command
    created: TIME
    dependsOn: [dec_ID]
    relatedFiles: [src/orders]
    forbids: ["/f(32|64)/"]
    ---
    "#);
    assert!(world.files_holding("Dana").iter().all(|path| path.starts_with(world.path(".git/forge"))));
    assert!(world.ok(&["why", &id]).contains("We will use PostgreSQL for the orders, because"));
}

#[test]
fn a_file_written_or_edited_by_hand_counts() {
    let world = World::project();
    let file = world.file_of(&world.add("Use Redis for the cache", &["--leaning"]));
    world.write(&file, world.read(&file).replace("commitment: leaning", "commitment: Decided\nowner: platform"));
    let by_hand = "\u{feff}---\r\nType: rejection\r\nrelated_files: src\r\n---\r\n# No Firebase\r\n\r\nLock-in.\r\n";
    world.write(".forge/model/rejections/Firebase.MD", by_hand);
    world.write(".forge/model/README.md", "How we keep decisions.\n");
    world.write(".forge/model/glossary.md", "---\ntype: Glossary\n---\n");
    assert_snapshot!(world.show(&["brief"]), @r"
    exit 0
    # Project: project

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    Waiting for the user in `forge review`: 1 doubtful record.

    ## Decided
    - Use Redis for the cache [technical] (dec_ID)

    ## Rejections
    - No Firebase (categorical) — Lock-in. [in src] [`src` is gone] (Firebase)
    ");
    assert_eq!(world.json(&["model"])["rejections"][0]["evidence"], "file");

    world.ok(&["retire", "Redis"]);
    world.ok(&["retire", "Firebase"]);
    assert!(world.read(&file).contains("owner: platform\n"));
    assert!(world.read(".forge/model/rejections/Firebase.MD").contains("state: retired\r\n"));
    assert_eq!(world.live("rejections"), [""; 0]);
}

#[test]
fn a_broken_file_is_named_and_never_overwritten_and_the_rest_loads() {
    let world = World::project();
    let id = world.add("Use Redis for the cache", &["--leaning"]);
    world.add("No Firebase", &["--kind", "rejection"]);
    let file = world.file_of(&id);
    let broken = world.read(&file).replace("title: Use", "title: [Use");
    world.write(&file, &broken);
    let others = [
        ("open", "---\ntype: Decision\ntitle: Never closed\n"),
        ("newer", "---\ntype: Decision\nforgeFormat: 2\ntitle: From the future\n---\n"),
        ("typo", "---\ntype: Decision\ntitle: A typo\ncommitment: leanign\n---\n"),
    ];
    others.iter().for_each(|(name, text)| world.write(&format!(".forge/model/decisions/{name}.md"), text));
    assert_snapshot!(world.show(&["model"]), @"
    exit 0
    Decisions
      dec_ID  leaning     Use Redis for the cache

    Rejections
      rej_ID  decided     No Firebase
    -- stderr
    warning: cannot read `.forge/model/decisions/newer.md`: it has version 2, and this Forge knows version 1
    hint: upgrade Forge; this one will not write to the file
    warning: cannot read `.forge/model/decisions/open.md`: line 1: the frontmatter is not closed by `---`
    hint: mend the file; Forge will not write to it until then
    warning: cannot read `.forge/model/decisions/typo.md`: `commitment` must be one of exploring, leaning, decided, locked
    hint: mend the file; Forge will not write to it until then
    warning: cannot read `.forge/model/decisions/use-redis-for-the-cache-dec_ID.md`: line 5: the frontmatter is not valid YAML: illegal placement of ':' indicator (reads give its last good state)
    hint: mend the file; Forge will not write to it until then
    ");

    assert!(world.show(&["approve", &id]).contains("exit 1"));
    let turn = world.json(&["turn", "Final decision: we use Redis for the cache."]);
    assert_eq!(column(&turn["records"], "state"), ["candidate"]);
    assert_eq!(world.read(&file), broken);
}

#[test]
fn a_copied_file_is_a_record_of_its_own() {
    let world = World::project();
    let file = world.file_of(&world.add("Use Redis for the cache", &[]));
    world.write(".forge/model/decisions/a-copy.md", world.read(&file).replace("Redis for the cache", "Vue"));
    assert!(world.show(&["brief"]).contains("`.forge/model/decisions/a-copy.md` repeats the id"));
    world.ok(&["retire", "a-copy"]);
    assert_eq!(world.live("decisions"), ["decided: Use Redis for the cache"]);
}

#[test]
fn two_branches_that_each_add_decisions_merge_with_plain_git() {
    let world = World::repository();
    let base = world.add("Use MySQL for the orders", &[]);
    world.commit();
    for (branch, rival, own) in
        [("left", "PostgreSQL", "Use Vue for the front end"), ("right", "MongoDB", "Use Stripe for payments")]
    {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.add(&format!("Use {rival} for the orders"), &["--supersedes", &base]);
        world.add(own, &[]);
        world.commit();
    }
    // A clone has no merge driver and no journal, like a Git host.
    world.git(&["clone", "-q", ".", "../clone"]);
    let clone = world.at("../clone");
    clone.git(&["merge", "-q", "--no-edit", "origin/left"]);
    assert_eq!(clone.live("decisions").len(), 4);
    assert_eq!(clone.git(&["status", "--porcelain"]), "");

    let tensions = clone.json(&["tensions", "--scan"])["tensions"].take();
    assert_eq!(column(&tensions, "nodeAStatement"), ["Use MongoDB for the orders"]);
    assert_eq!(clone.json(&["tensions", "--scan"])["tensions"], tensions);
}

#[test]
fn parallel_turns_are_all_kept_and_numbered_apart() {
    let world = World::project();
    std::thread::scope(|scope| {
        for name in ["Stripe for payments", "Vue for the front end", "Redis for the cache", "Sentry for errors"] {
            let world = &world;
            scope.spawn(move || {
                (0..2).for_each(|_| drop(world.ok(&["turn", &format!("Final decision: we use {name}.")])))
            });
        }
    });
    assert_eq!(world.live("decisions").len(), 4);
    assert_eq!(world.json(&["trust"])["conversation"]["turns"], json!(8));
}

#[test]
fn a_secret_or_a_purged_record_is_left_nowhere() {
    let world = World::repository();
    let secret = format!("ghp_{}", "a1B2c3D4e5".repeat(4));
    world.ok(&["turn", &format!("Final decision: we use GitHub Actions for CI, with the token {secret}.")]);
    world.add(&format!("{secret} is the deploy key"), &["--reason", &secret]);
    assert_eq!(world.live("decisions").len() + world.live("constraints").len(), 2);
    assert_eq!(world.files_holding("a1B2c3D4e5"), [""; 0].map(std::path::PathBuf::from));

    world.add("No Firebase", &["--kind", "rejection"]);
    let turn = world.json(&["turn", "We will use Firestore for the chat."]);
    assert_eq!(turn["tensions"].as_array().unwrap().len(), 1);
    world.ok(&["purge", turn["records"][0]["id"].as_str().unwrap()]);
    assert_eq!(world.files_holding("irestore"), [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn a_slip_of_the_hand_neither_decides_nor_cuts_a_title() {
    let world = World::project();
    let file = world.file_of(&world.add("Use Redis for the cache", &["--leaning"]));
    let text = world.read(&file);
    for slip in ["comitment: leaning", "commitment:", ""] {
        world.write(&file, text.replace("commitment: leaning", slip));
        assert_eq!(world.live("decisions"), ["leaning: Use Redis for the cache"], "{slip}");
    }
    world.write(&file, text.replace("title: Use Redis", "title: Cache #2: Redis"));
    assert_eq!(world.live("decisions"), ["leaning: Cache #2: Redis for the cache"]);
}

#[test]
fn paths_of_this_machine_stay_out_of_the_files() {
    let world = World::project();
    world.add(
        &format!("Logs go to {}/logs", world.directory.display()),
        &["--reason", "/home/someone/tmp fills up, unlike /var/log"],
    );
    assert!(
        world.ok(&["brief"]).contains("Logs go to logs")
            && world.ok(&["brief"]).contains("~/tmp fills up, unlike /var/log")
    );
}

#[test]
fn forge_merge_joins_two_changes_to_one_record() {
    let world = World::repository();
    world.add("Sell passes online", &["--kind", "goal"]);
    let id = world.add("Use Vue", &["--leaning"]);
    world.commit();
    for (branch, scope, verb) in [("left", "Payroll", "approve"), ("right", "Native apps", "retire")] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.add(scope, &["--kind", "out-of-scope"]);
        world.ok(&[verb, &id]);
        world.commit();
    }
    std::fs::remove_file(world.path(".git/info/attributes")).unwrap();
    assert!(!world.try_git(&["merge", "left"]).status.success());
    world.ok(&["merge"]);
    world.git(&["commit", "-q", "--no-edit"]);
    assert!(world.ok(&["brief"]).contains("Out of scope: Native apps; Payroll"));
    let decision = &world.json(&["model"])["decisions"][0];
    assert_eq!((&decision["commitment"], &decision["status"]), (&json!("decided"), &json!("retired")));
}

#[test]
fn forge_merge_finishes_a_record_that_a_failed_driver_left_without_markers() {
    let world = World::repository();
    let id = world.add("Use Vue", &["--leaning"]);
    world.commit();
    for (branch, verb) in [("left", "approve"), ("right", "retire")] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.ok(&[verb, &id]);
        world.commit();
    }
    assert!(!world.try_git(&["-c", "merge.forge.driver=exit 1", "merge", "left"]).status.success());
    world.ok(&["merge"]);
    world.git(&["commit", "-q", "--no-edit"]);
    let decision = &world.json(&["model"])["decisions"][0];
    assert_eq!([&decision["commitment"], &decision["status"]], ["decided", "retired"]);
}
