//! The six tools.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{World, column};

fn full(world: &World) -> Value {
    world.call("forge_load", json!({"mode": "full"}))
}

fn progress(world: &World) -> String {
    let phase = |phase: &Value| {
        let steps: Vec<String> = phase["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| format!("{}={}", step["id"], step["status"]))
            .collect();
        format!("{}={} [{}]", phase["id"], phase["status"], steps.join(" ")).replace('"', "")
    };
    full(world)["phases"]["phases"].as_array().unwrap().iter().map(phase).collect::<Vec<_>>().join("; ")
}

#[test]
fn the_files_are_laid_out_as_forge_mcp_lays_them_out() {
    let world = World::project();
    world.call(
        "forge_checkpoint",
        json!({"summary": {"summary": "Done", "detail": "Why"}, "session": {"nextStep": "Go on"}}),
    );
    world.update(json!({"action": "set_session_context", "summary": "Half way"}));
    assert_snapshot!(world.mask(&world.read(".forge/memory.json")), @r#"
    {
      "version": 1,
      "decisions": [],
      "triedAndAbandoned": [],
      "interpretations": [],
      "supersededConclusions": [],
      "notes": [
        {
          "id": "note_ID",
          "kind": "milestone",
          "text": "Done\n\nWhy",
          "keywords": [],
          "scope": "session",
          "confidence": "medium",
          "source": "checkpoint",
          "createdAt": "TIME",
          "relatedFiles": [],
          "status": "active"
        }
      ],
      "issues": [],
      "session": {
        "summary": "Half way",
        "nextStep": "Go on",
        "updatedAt": "TIME",
        "previousUpdatedAt": "TIME"
      }
    }
    "#);
}

#[test]
fn phases_and_steps_can_be_made_changed_and_removed() {
    let world = World::project();
    let add = json!({"action": "add_phase", "title": "Sign-in & sessions", "steps": [{"title": "Log in"}, {"id": "t", "title": "Tokens"}]});
    assert_eq!(world.update(add.clone())["stepIds"], json!(["log-in", "t"]));
    assert_eq!(world.update(add).get("operation"), None);
    for (change, expected) in [
        (
            json!({"action": "update_step", "stepId": "t", "status": "in_progress", "position": 1}),
            "in_progress [t=in_progress log-in=todo]",
        ),
        (json!({"action": "remove_step", "stepId": "log-in"}), "in_progress [t=in_progress]"),
        (json!({"action": "update_step", "stepId": "t", "status": "done"}), "done [t=done]"),
        (json!({"action": "add_step", "title": "登出"}), "in_progress [t=done 登出=todo]"),
        (json!({"action": "set_phase_status", "status": "done"}), "done [t=done 登出=todo]"),
        (json!({"action": "update_step", "stepId": "t", "title": "Refresh tokens"}), "done [t=done 登出=todo]"),
        (json!({"action": "update_step", "stepId": "t", "status": "todo"}), "in_progress [t=todo 登出=todo]"),
    ] {
        let mut change = change;
        change["phaseId"] = "sign-in-sessions".into();
        world.update(change);
        assert_eq!(progress(&world), format!("sign-in-sessions={expected}"));
    }
    world.update(json!({"action": "add_phase", "phaseId": "ship", "title": "Ship"}));
    world.update(json!({"action": "update_phase", "phaseId": "ship", "position": 1, "status": "in_progress"}));
    assert!(progress(&world).starts_with("ship=in_progress []; sign-in"));
    world.update(json!({"action": "remove_phase", "phaseId": "sign-in-sessions"}));
    assert_eq!(progress(&world), "ship=in_progress []");
}

#[test]
fn records_and_plan_values_can_be_edited_and_removed() {
    let world = World::project();
    let add = json!({"action": "add_architecture_decision", "title": "Offline", "detail": "No signal", "relatedFiles": ["a.rs"]});
    let id = world.update(add.clone())["entityId"].as_str().unwrap().to_owned();
    assert_eq!(world.update(add)["entityId"], id);

    // The brief shows ids in this short form.
    assert_eq!(
        world.update(json!({"action": "update_record", "id": id[..13], "title": "Work offline"}))["updatedFile"],
        "plan"
    );
    let stored = &full(&world)["plan"]["architectureDecisions"][0];
    assert_eq!(
        [&stored["title"], &stored["detail"], &stored["relatedFiles"]],
        [&json!("Work offline"), &json!("No signal"), &json!(["a.rs"])]
    );
    world.update(json!({"action": "remove_record", "id": id}));

    ["Rust", "MySQL", "Redis"]
        .iter()
        .for_each(|value| drop(world.update(json!({"action": "add_stack_item", "value": value}))));
    world.update(json!({"action": "update_plan_value", "value": "MySQL", "newValue": "SQLite"}));
    world.update(json!({"action": "remove_plan_value", "value": "Rust"}));
    let plan = &full(&world)["plan"];
    assert_eq!((&plan["stack"], &plan["architectureDecisions"]), (&json!(["SQLite", "Redis"]), &json!([])));
}

#[test]
fn an_issue_keeps_what_an_edit_leaves_out() {
    let world = World::project();
    world.update(json!({"action": "upsert_issue", "id": "i", "title": "Old", "detail": "Kept", "status": "resolved", "nextCheck": "2031-01-01"}));
    let before = full(&world)["memory"]["issues"][0].clone();
    world.update(json!({"action": "upsert_issue", "id": "i", "title": "New"}));
    let after = full(&world)["memory"]["issues"][0].clone();
    assert!(
        ["detail", "status", "resolvedAt", "nextCheck", "createdAt"]
            .iter()
            .all(|key| after[key].is_string() && after[key] == before[key])
    );

    world.update(json!({"action": "update_record", "id": "i", "status": "open", "clear": ["nextCheck"]}));
    let reopened = &full(&world)["memory"]["issues"][0];
    assert_eq!((reopened.get("resolvedAt"), reopened.get("nextCheck")), (None, None));
}

#[test]
fn a_blank_detail_leaves_a_record_as_it_is() {
    let world = World::project();
    world.update(json!({"action": "upsert_issue", "id": "i", "title": "Old", "detail": "Kept"}));
    world.update(json!({"action": "update_record", "id": "i", "title": "New", "detail": ""}));
    let issue = &full(&world)["memory"]["issues"][0];
    assert_eq!([&issue["title"], &issue["detail"]], ["New", "Kept"]);
}

#[test]
fn every_write_tells_of_a_secret_that_it_left_out() {
    let secret = format!("ghp_{}", "q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk");
    let world = World::project();
    let mut server = world.serve();
    for (tool, arguments) in [
        ("forge_update_shape", json!({"action": "set_summary", "summary": secret})),
        ("forge_process_turn", json!({"text": secret})),
        ("forge_bulk_resolve_tensions", json!({"filter": "all", "resolution": secret})),
    ] {
        assert!(server.text(tool, arguments).contains("a secret was replaced"), "{tool}");
    }
}

#[test]
fn a_checkpoint_sent_twice_counts_once_but_a_milestone_can_recur() {
    let world = World::project();
    for summary in ["Tests pass", "Tests pass", "Released", "Tests pass"] {
        world.call(
            "forge_checkpoint",
            json!({"summary": {"summary": summary}, "note": {"kind": "fact", "text": "潮汐"}}),
        );
    }
    assert_eq!(world.notes(), ["Tests pass", "潮汐", "Released", "Tests pass"]);
}

#[test]
fn closing_a_session_is_recorded_until_the_next_handoff() {
    let world = World::project();
    assert_eq!(
        world.call("forge_checkpoint", json!({"summary": {"summary": "Done"}, "closeSession": true}))["sessionClosed"],
        true
    );
    assert!(full(&world)["memory"]["session"]["closedAt"].is_string());
    world.call("forge_checkpoint", json!({"session": {"summary": "Back"}}));
    assert_eq!(full(&world)["memory"]["session"].get("closedAt"), None);
}

#[test]
fn shape_lists_merge_unless_replaced_and_cuts_are_reported() {
    let world = World::project();
    let upsert = |files: std::ops::Range<u8>, replace: bool| {
        let part =
            json!({"name": "Store", "role": "Keeps", "relatedFiles": files.map(|n| n.to_string()).collect::<Value>()});
        world.call("forge_update_shape", json!({"action": "upsert_part", "part": part, "replaceLists": replace}))
    };
    upsert(0..8, false);
    assert!(upsert(7..13, false)["message"].as_str().unwrap().contains("3 did not fit"));
    assert_eq!(world.call("forge_shape", json!({}))["shape"]["parts"][0]["omitted"], json!({"relatedFiles": 6}));
    upsert(1..2, true);
    assert_eq!(world.call("forge_shape", json!({}))["shape"]["parts"][0]["relatedFiles"], json!(["1"]));
}

#[test]
fn a_bad_call_gets_one_line_and_changes_nothing() {
    let world = World::project();
    world.update(json!({"action": "add_phase", "phaseId": "auth", "title": "Auth", "steps": [{"title": "Login"}, {"title": "Tokens"}]}));
    world.update(json!({"action": "upsert_issue", "id": "i", "title": "Slow"}));
    world.write("file/.forge", "");
    let (mut server, before) = (world.serve(), full(&world));
    let refusals = [
        ("forge_update", json!({"action": "add_decision", "title": "T"})),
        ("forge_update", json!({"action": "add_note", "note": {"kind": "limerick", "text": "x"}})),
        ("forge_update", json!({"action": "add_note", "note": {"kind": "fact", "text": "x".repeat(5 << 20)}})),
        ("forge_update", json!({"domain": "plan", "action": "set_session_context", "summary": "x"})),
        ("forge_update", json!({"action": "update_record", "id": "i", "text": "x"})),
        ("forge_update", json!({"action": "update_record", "id": "i", "status": "done"})),
        ("forge_update", json!({"action": "update_record", "id": "i", "clear": ["title"]})),
        ("forge_update", json!({"action": "remove_record", "id": "absent"})),
        ("forge_update", json!({"action": "add_phase", "phaseId": "auth", "title": "Other"})),
        (
            "forge_checkpoint",
            json!({"summary": {"summary": "x"}, "completedSteps": [{"phaseId": "auth", "stepId": "tokns"}]}),
        ),
        ("forge_checkpoint", json!({"summary": "x"})),
        ("forge_checkpoint", json!({})),
        ("forge_init", json!({})),
        ("forge_init", json!({"cwd": ".."})),
        ("forge_load", json!({"cwd": "nowhere"})),
        ("forge_load", json!({"cwd": "file"})),
        ("forge_recall", json!({})),
    ];
    let lines = refusals.map(|(tool, arguments)| server.refusal(tool, arguments));
    assert_snapshot!(world.mask(&lines.join("\n")), @"
    add_decision: `detail` is missing: it must be a string that is not blank
    add_note: `note.kind` must be one of fact, milestone, concern, ambiguity, interpretation, superseded_read, reference, snippet, revision_focus, preference, dislike, work_style
    add_note: `note.text` has 5242880 bytes, and the limit is 262144
    `domain` must be memory for the action set_session_context
    update_record: this issue takes one or more of title, status, detail, resolutionNote, transformedInto, nextCheck, relatedFiles
    `status` must be one of open, narrowed, transformed, resolved, dormant
    update_record: `clear` cannot unset `title`, which is required
    the project has no note, decision, interpretation or issue `absent`; forge_recall finds a record and its id
    phase `auth` exists already, with another title; choose another id, or change it with update_phase
    phase `auth` has no step `tokns`; it has `login`, `tokens`
    `summary` must be an object {summary, detail?, relatedFiles?}
    a checkpoint needs at least one of summary, note, completedSteps, shape, session
    memory.json, plan.json, phases.json, shape.json already in `~/project/.forge`; use the project as it is, or pass `force` to reset all four files
    `~` is the home directory, which cannot be a project; name a project's directory
    `~/project/nowhere` is not an existing directory; name a project's directory
    `~/project/file/.forge` is not a directory; move it away: Forge needs a directory of that name
    forge_recall needs at least one of query, id, kinds, file
    ");
    assert_eq!(full(&world), before);
}

#[cfg(unix)]
#[test]
fn home_is_no_project_even_through_a_link() {
    let world = World::empty();
    world.write("../.forge/global.json", "{}");
    std::os::unix::fs::symlink(&world.home, world.path("link")).unwrap();
    assert_eq!(world.call("forge_load", json!({"cwd": "link"}))["managedProject"], false);
    assert!(world.serve().refusal("forge_init", json!({"cwd": "link"})).contains("home directory"));
}

#[test]
fn with_a_name_an_existing_project_is_no_error() {
    let world = World::project();
    world.note("Kept");
    world.call("forge_init", json!({"projectName": "Tides"}));
    assert!(world.ok(&["brief"]).starts_with("# Project: Tides\n"));
    assert_eq!(world.notes(), ["Kept"]);
}

#[test]
fn legacy_records_are_notes_and_become_real_ones_when_edited() {
    let world = World::empty();
    let at = "2026-02-05T09:00:00Z";
    let legacy = json!({
        "observations": [{"id": "o", "kind": "bug", "summary": "Counts twice", "detail": "It bounces.", "createdAt": at, "mine": 1}],
        "habits": [{"id": "h", "description": "Squash", "status": "declined", "createdAt": at}],
    });
    world.write(".forge/memory.json", legacy.to_string());
    let notes = &full(&world)["memory"]["notes"];
    assert_eq!(
        [column(notes, "text"), column(notes, "kind"), column(notes, "status")],
        [["Counts twice\n\nIt bounces.", "Squash"], ["concern", "work_style"], ["active", "retired"]]
    );

    world.update(json!({"action": "set_note_status", "id": "o", "status": "retired"}));
    let stored = world.read_json(".forge/memory.json");
    assert_eq!((&stored["observations"], &stored["habits"]), (&json!([]), &legacy["habits"]));
    assert_eq!([&stored["notes"][0]["mine"], &stored["notes"][0]["source"]], [&json!(1), &json!("migration")]);
}

#[test]
fn both_forms_of_a_load_carry_the_global_file_and_in_full_mode_everything() {
    let world = World::project();
    world.write("../.forge/global.json", r#"{"constraints": ["No telemetry"]}"#);
    world.update(
        json!({"action": "add_superseded_conclusion", "title": "Old", "oldStatus": "agreed", "reason": "Wrong"}),
    );
    let result = world.serve().result("forge_load", json!({"mode": "full"}));
    let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(text["global"]["constraints"], json!(["No telemetry"]));
    assert!(["global", "memory", "plan", "phases"].iter().all(|key| text[key] == result["structuredContent"][key]));
}

#[test]
fn secrets_reach_no_file_journal_or_cache() {
    let world = World::repository();
    let secret = "q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk";
    let result = world
        .call("forge_checkpoint", json!({"note": {"kind": "fact", "text": format!("CI uses ghp_{secret} to push")}}));
    assert!(result["warnings"][0].as_str().unwrap().contains("REDACTED"));
    assert_eq!(world.notes(), ["CI uses [REDACTED] to push"]);

    world.write(".forge/plan.json", json!({"stack": [format!("postgres://app:{secret}@db")]}).to_string());
    world.ok(&["recall", "postgres"]);
    world.update(json!({"action": "add_stack_item", "value": "Rust"}));
    assert_eq!(world.files_holding(secret), [world.path(".forge/plan.json")]);
    assert_eq!(world.files_holding(&secret.to_lowercase()), [] as [std::path::PathBuf; 0]);
    assert_eq!(column(&world.json(&["log"])["operations"], "kind"), ["write", "external", "write", "write"]);
}
