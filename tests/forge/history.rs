//! `log`, `undo`, `restore`, `purge` and `brief --at`.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

#[test]
fn the_log_tells_who_changed_what_and_keeps_every_handoff() {
    let world = World::project();
    world.update(json!({"action": "add_phase", "title": "Auth", "steps": [{"title": "Login"}]}));
    let step = json!([{"phaseId": "auth", "stepId": "login"}]);
    world.call(
        "forge_checkpoint",
        json!({"summary": {"summary": "Login works"}, "completedSteps": step, "session": {"nextStep": "Tokens"}}),
    );
    world.write(".forge/plan.json", r#"{"stack": ["Go"]}"#);
    world.update(json!({"action": "set_session_context", "nextStep": "Log out"}));
    assert_snapshot!(world.show(&["log"]), @"
    exit 0
    5   TIME  set_session_context
        changed the handoff: Log out
    4   TIME  outside change
        added stack item: Go
    3   TIME  checkpoint
        changed the handoff: Tokens
        added note: Login works [note_ID]
        changed phase: Auth [auth]
    2   TIME  add_phase
        added phase: Auth [auth]
    1   TIME  init
    ");
    assert_snapshot!(world.show(&["log", "3"]), @"
    exit 0
    3   TIME  checkpoint
        changed the handoff: Tokens
            + nextStep: Tokens
            + updatedAt: TIME
        added note: Login works [note_ID]
            + kind: milestone
            + text: Login works
            + scope: session
            + confidence: medium
            + source: checkpoint
            + createdAt: TIME
            + status: active
        changed phase: Auth [auth]
            - status: todo
            + status: done
            - steps.login.status: todo
            + steps.login.status: done
    ");
    assert_snapshot!(world.show(&["log", "--id", "session", "-n", "1"]), @"
    exit 0
    5   TIME  set_session_context
        changed the handoff: Log out
            - nextStep: Tokens
            + nextStep: Log out
            - updatedAt: TIME
            + updatedAt: TIME
            + previousUpdatedAt: TIME
    -- stderr
    hint: there are older operations; raise `--limit` to see them
    ");
    assert!(world.ok(&["brief", "--at", "3"]).contains("Next step: Tokens"));
    assert!(world.ok(&["brief", "--at", "2999-01-01"]).contains("Next step: Log out"));
    assert_eq!(world.forge(&["brief", "--at", "1999-01-01"]).status.code(), Some(1));
}

#[test]
fn a_change_that_alters_no_record_journals_nothing() {
    let world = World::project();
    world.note("Größe");
    let text = world.read(".forge/memory.json");
    for same in [text.replace('\n', "\r\n"), text.replace("  ", "\t"), text.replace('ö', "\\u00f6")] {
        world.write(".forge/memory.json", same);
        assert_eq!(column(&world.json(&["log"])["operations"], "action"), ["checkpoint", "init"]);
    }
}

#[test]
fn undo_walks_back_past_outside_changes_and_can_itself_be_undone() {
    let world = World::project();
    let pristine = world.read(".forge/memory.json");
    world.note("One");
    world.note("Two");
    world.write(".forge/plan.json", r#"{"stack": ["By hand"]}"#);
    assert_snapshot!(world.show(&["undo"]), @"
    exit 0
    Undid operation 3 (checkpoint)
        removed note: Two [note_ID]
    -- stderr
    hint: `forge undo 5` brings back what this removed
    ");
    world.ok(&["undo"]);
    assert_eq!(world.read(".forge/memory.json"), pristine);
    world.ok(&["undo", "6"]);
    assert_eq!(world.notes(), ["One"]);
    assert!(world.read(".forge/plan.json").contains("By hand"));
}

#[test]
fn undo_refuses_when_the_record_has_changed_since() {
    let world = World::project();
    world.note("Mine");
    world.write(".forge/memory.json", world.read(".forge/memory.json").replace("Mine", "Edited by hand"));
    assert_snapshot!(world.show(&["undo"]), @"
    exit 1
    -- stderr
    error: cannot undo operation 2 (checkpoint): a checkout, a pull or a hand edit has changed `note_ID` since
    hint: nothing was changed; `forge log 3` shows what happened. After a checkout, undo on the branch that you left
    ");
    assert_eq!(world.notes(), ["Edited by hand"]);
}

#[test]
fn a_refused_undo_tells_a_checkout_from_a_later_change_of_forges() {
    let world = World::repository();
    world.git(&["checkout", "-qb", "a"]);
    let id = world.add("Use Vite", &[]);
    world.commit();
    world.git(&["checkout", "-q", "main"]);
    assert!(world.show(&["undo"]).contains("a checkout, a pull or a hand edit has changed"));
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    world.git(&["checkout", "-q", "a"]);
    world.ok(&["retire", &id]);
    assert!(world.show(&["undo", "2"]).contains("undo the later change first; `forge log 5` shows it"));
    (0..2).for_each(|_| drop(world.ok(&["undo"])));
    assert_eq!(world.live("decisions").len(), 0);
}

#[test]
fn a_dismissal_says_how_to_reverse_it() {
    let world = World::project();
    let claim = json!({"kind": "decision", "statement": "Use Redis", "quote": "not what was said"});
    world.call("forge_process_turn", json!({"text": "Run the tests", "records": [claim]}));
    let id = column(&world.json(&["review"])["items"], "id").remove(0);
    assert!(world.show(&["retire", &id]).contains(&world.mask(&format!("hint: `forge approve {id}` records it"))));
    world.ok(&["approve", &id]);
    assert_eq!(world.live("decisions").len(), 1);
}

#[test]
fn the_log_finds_a_record_by_words() {
    let world = World::project();
    let id = world.add("Use Redis for the cache", &[]);
    world.add("Use Vite", &[]);
    assert_eq!(world.ok(&["log", "--id", "redis"]), world.ok(&["log", "--id", &id]));
    assert!(world.show(&["log", "--id", "zebra"]).starts_with("exit 1\n-- stderr\nerror: no record matches"));
}

#[test]
fn a_forced_init_loses_nothing() {
    let world = World::project();
    world.call("forge_checkpoint", json!({"summary": {"summary": "Old"}, "session": {"nextStep": "Old step"}}));
    world.write(".forge/plan.json", "{broken by hand");
    let result = world.call("forge_init", json!({"force": true}));
    assert_snapshot!(world.mask(&format!("{}\n{}", result["message"], result["warnings"])), @r#"
    "Reset the project; `forge undo 3` brings back what it held."
    ["the old `.forge/plan.json`, which could not be read, is kept as `.forge/local/damaged/HASH-plan.json`"]
    "#);
    assert_eq!(world.files_holding("broken by hand").len(), 1);

    world.call("forge_checkpoint", json!({"summary": {"summary": "New"}, "session": {"nextStep": "New step"}}));
    world.ok(&["restore", "3"]);
    assert_eq!(world.notes(), ["Old", "New"]);
    assert_eq!(world.read_json(".forge/memory.json")["session"]["nextStep"], "New step");
}

#[test]
fn restore_brings_back_one_operations_records_or_the_whole_state() {
    let world = World::project();
    let id = world.note("First wording");
    world.update(json!({"action": "update_note", "id": id, "text": "Second wording"}));
    world.update(json!({"action": "remove_record", "id": id}));
    world.note("Other");
    world.ok(&["restore", "4"]);
    assert_eq!(world.notes(), ["Second wording", "Other"]);
    world.ok(&["restore", "2"]);
    assert_eq!(world.notes(), ["First wording", "Other"]);

    world.write(".forge/memory.json", "{broken");
    world.ok(&["restore", "3", "--all"]);
    assert_eq!(world.notes(), ["Second wording"]);
}

#[test]
fn purging_a_record_leaves_no_trace_of_any_version() {
    let world = World::repository();
    let id = world.note("zebrafish one");
    world.update(json!({"action": "update_note", "id": id, "text": "zebrafish two"}));
    world.note("Innocent");
    world.ok(&["recall", "zebrafish"]);
    assert_snapshot!(world.show(&["purge", &id[..10]]), @"
    exit 0
    Purged `note_ID`: 1 record in the files, 2 changes in the journal
    -- stderr
    hint: Git commits and stashes keep their own copies
    ");
    assert_eq!(world.files_holding("zebrafish").len(), 0);
    assert_eq!(world.notes(), ["Innocent"]);
    assert_eq!(world.json(&["brief"])["warnings"], json!([]));
    assert_eq!(world.ok(&["brief", "--at", "5"]), world.ok(&["brief"]).replace("Branch: main\n", ""));
}

#[test]
fn purging_a_text_reaches_past_versions_values_and_kept_copies() {
    let world = World::project();
    let text = "room \"42\" 密码";
    world.update(json!({"action": "add_stack_item", "value": format!("A {text}")}));
    world.update(json!({"action": "set_session_context", "summary": format!("B {text}")}));
    world.write(".forge/shape.json", format!("{{broken {text}"));
    assert!(world.show(&["purge", "--text", text]).contains("cannot read `.forge/shape.json`"));
    world.ok(&["restore", "3", "--all"]);
    world.update(json!({"action": "set_session_context", "summary": "Overwritten"}));

    assert!(world.forge_with_input(&["purge", "--text", "-"], format!("{text}\n").as_bytes()).status.success());
    assert_eq!(world.files_holding("密码").len(), 0);
    assert_eq!(world.read_json(".forge/plan.json")["stack"], json!(["A [purged]"]));
    assert!(world.ok(&["brief", "--at", "3"]).contains("B [purged]"));
    assert!(!column(&world.json(&["log"])["operations"], "kind").contains(&"external".to_owned()));
}

#[test]
fn a_purge_that_is_unclear_or_harmful_changes_nothing() {
    let world = World::project();
    world.note("A fact");
    world.note("Another");
    let said = [
        &["purge", "nothing"][..],
        &["purge", "note_"],
        &["purge", "--text", "fact"],
        &["purge", "--text", "a"],
        &["purge", "--text", "absent"],
        &["purge", "notes"],
    ];
    assert_snapshot!(said.map(|args| world.show(args)).concat(), @"
    exit 1
    -- stderr
    error: no record, past or present, has the id `nothing`
    hint: `forge recall` finds a record's id; `--text` purges a step, a handoff or any other text
    exit 1
    -- stderr
    error: 2 ids start with `note_`
    hint: give more of it, such as `note_ID` or `note_ID`
    exit 1
    -- stderr
    error: purging this text would damage `.forge/memory.json`, where it is part of a record's structure
    hint: nothing was changed; give a longer text, or purge the record by its id
    exit 1
    -- stderr
    error: the text must have at least 4 bytes
    hint: give more of it
    exit 1
    -- stderr
    error: neither the files nor the journal hold that
    hint: case and spacing must match exactly; the search caches were emptied all the same
    exit 1
    -- stderr
    error: no record, past or present, has the id `notes`
    hint: `forge recall` finds a record's id; `--text` purges a step, a handoff or any other text
    ");
    assert_eq!(world.notes(), ["A fact", "Another"]);
}

fn steps(world: &World) -> Vec<String> {
    let phases = world.read_json(".forge/phases.json");
    let steps = phases["phases"][0]["steps"].as_array().unwrap();
    steps.iter().map(|step| format!("{} {}", step["id"].as_str().unwrap(), step["status"].as_str().unwrap())).collect()
}

#[test]
fn restore_brings_back_a_step_and_keeps_later_progress() {
    let world = World::project();
    let added =
        world.update(json!({"action": "add_phase", "title": "Auth", "steps": [{"title": "a"}, {"title": "b"}]}));
    let removed = world.update(json!({"action": "remove_step", "phaseId": "auth", "stepId": "a"}));
    world.update(json!({"action": "add_step", "phaseId": "auth", "title": "c"}));
    world.update(json!({"action": "update_step", "phaseId": "auth", "stepId": "b", "status": "done"}));
    for operation in [removed, added] {
        world.ok(&["restore", &operation["operation"].to_string()]);
        assert_eq!(steps(&world), ["a todo", "b done", "c todo"]);
    }
}

#[test]
fn a_purged_text_leaves_no_id_made_from_it_and_no_change_in_the_log() {
    let world = World::project();
    world.update(
        json!({"action": "add_phase", "title": "Win Initech Holdings", "steps": [{"title": "Call Initech Holdings"}]}),
    );
    world.ok(&["purge", "--text", "Initech Holdings"]);
    assert_eq!(world.files_holding("nitech"), [] as [std::path::PathBuf; 0]);
    assert_eq!(steps(&world), ["call-purged todo"]);
    assert_snapshot!(world.show(&["log"]), @"
    exit 0
    3   TIME  purge
    2   TIME  add_phase
        added phase: Win [purged] [win-purged]
    1   TIME  init
    ");
}

#[test]
fn an_id_or_a_time_that_one_command_prints_works_in_the_others() {
    let world = World::project();
    world.update(json!({"action": "add_phase", "title": "Billing", "steps": [{"title": "Invoices"}]}));
    world.update(json!({"action": "set_session_context", "nextStep": "Refunds"}));
    for (id, found, action) in
        [("invoices", "billing/invoices", "add_phase"), ("session", "handoff/nextStep", "set_session_context")]
    {
        assert_eq!(column(&world.json(&["recall", "--id", id])["results"], "id"), [found]);
        assert_eq!(world.json(&["log", "--id", found])["operations"][0]["action"], action);
    }
    let log = world.ok(&["log"]);
    assert!(world.ok(&["brief", "--at", &log[4..27]]).contains("Refunds"));
    assert!(world.show(&["purge", "not"]).contains("no record, past or present, has the id `not`"));
}

#[test]
fn a_repeated_id_is_named() {
    let world = World::project();
    let note = |text| json!({"id": "n", "kind": "fact", "text": text});
    world.write(".forge/memory.json", json!({"notes": [note("One"), note("Two")]}).to_string());
    assert!(world.ok(&["brief"]).contains("`notes[1]` repeats the id `n`"));
    assert!(world.ok(&["log"]).contains("added note: Two [n]"));
}
