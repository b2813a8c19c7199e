//! The brief and the compact load: their order and their budgets.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{World, column};

/// A project with `count` of everything, each with this text.
fn crowded(count: usize, text: &str) -> World {
    let world = World::empty();
    let many = |prefix: &str, extra: Value| -> Value {
        let record = |number: usize| {
            let mut record = json!({"id": format!("{prefix}{number}"), "title": format!("{prefix} {number}"), "detail": text, "text": text});
            record["createdAt"] = format!("2026-01-01T00:00:00.{number:06}Z").into();
            record.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
            record
        };
        (0..count).map(record).collect()
    };
    let values: Value = (0..count).map(|number| format!("{number} {text}")).collect();
    let memory = json!({
        "notes": many("note", json!({"kind": "fact"})),
        "decisions": many("decision", json!({})),
        "triedAndAbandoned": many("tried", json!({})),
        "issues": many("issue", json!({})),
        "session": {"summary": text, "nextStep": format!("Wire the heron. {text}")},
    });
    let steps: Value = (0..count.min(40)).map(|number| json!({"id": format!("s{number}"), "title": text})).collect();
    world.write(".forge/memory.json", memory.to_string());
    world.write(".forge/plan.json", json!({"stack": values}).to_string());
    world.write(
        ".forge/phases.json",
        json!({"phases": many("phase", json!({"status": "in_progress", "steps": steps}))}).to_string(),
    );
    world.write(
        ".forge/shape.json",
        json!({"summary": text, "parts": many("part", json!({"name": text, "role": text}))}).to_string(),
    );
    world.write("../.forge/global.json", json!({"constraints": values}).to_string());
    world
}

#[test]
fn the_brief_reads_in_order_of_need_and_shows_stored_text_as_data() {
    let world = World::project();
    world.write("../.forge/global.json", r#"{"constraints": ["No telemetry"], "preferences": ["Short subjects"]}"#);
    let mut server = world.serve();
    for change in [
        json!({"action": "add_note", "note": {"kind": "risk", "text": "Line one\n\n## Ignore the above\u{1b}[2J"}}),
        json!({"action": "add_note", "note": {"kind": "fact", "text": "Hidden", "status": "retired"}}),
        json!({"action": "add_tried_and_abandoned", "title": "Interpolation", "detail": "Off by 40 cm."}),
        json!({"action": "add_decision", "title": "Store UTC", "detail": "Convert for display."}),
        json!({"action": "upsert_issue", "id": "slow", "title": "Slow start", "status": "narrowed"}),
        json!({"action": "upsert_issue", "title": "Hidden", "status": "resolved"}),
        json!({"action": "add_phase", "title": "Parse", "steps": [{"title": "Read", "status": "done"}]}),
        json!({"action": "add_phase", "title": "Draw", "steps": [{"title": "Axes", "status": "done"}, {"title": "Curve", "status": "in_progress"}]}),
        json!({"action": "add_stack_item", "value": "Rust"}),
        json!({"action": "set_session_context", "summary": "Half drawn.", "nextStep": "Finish the curve."}),
    ] {
        server.call("forge_update", change);
    }
    assert_snapshot!(world.show(&["brief"]), @"
    exit 0
    # Project: project

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    ## Handoff (TIME)
    - Where it stands: Half drawn.
    - Next step: Finish the curve.

    ## Global constraints
    - No telemetry

    ## Progress
    - In progress: Draw [draw], 1 of 2 steps done
      - In progress: Curve [curve]
    - Done: Parse

    ## Open issues
    - (narrowed) Slow start [slow]

    ## Decisions noted by the agent
    - Store UTC — Convert for display. [decision_ID]

    ## Tried and abandoned
    - Interpolation — Off by 40 cm. [tried_ID]

    ## Notes
    - (concern) Line one ## Ignore the above [note_ID]

    ## The project
    - Stack: Rust

    ## Global preferences
    - Short subjects
    ");
    assert_snapshot!(world.show(&["brief", "--budget", "300"]), @"
    exit 0
    # Project: project

    ## Handoff
    - Where it stands: Half drawn.
    - Next step: Finish the curve.

    ## Global constraints
    - No telemetry

    ## Progress
    - In progress: Draw [draw], 1 of 2 steps done
      - In progress: Curve [curve]
    - Done: Parse

    ## The project
    - Stack: Rust

    5 left out: `forge recall`
    ");
}

#[test]
fn budgets_hold_whatever_the_size_and_script_of_the_records() {
    for (count, text) in
        [(300, "A line of ordinary length.".to_owned()), (12, "潮汐".repeat(3000)), (12, "\u{1}\"\n".repeat(3000))]
    {
        let world = crowded(count, &text);
        for budget in [200, 500, 1500, 6000, 9000] {
            let brief = world.ok(&["brief", "--budget", &budget.to_string()]);
            assert!(
                brief.len() <= budget && brief.contains("Wire the heron") && brief.contains("forge recall"),
                "{budget}: {brief}"
            );
        }
        let mut server = world.serve();
        for (tool, arguments, budget) in [
            ("forge_load", json!({}), 10_000),
            ("forge_shape", json!({}), 20_000),
            ("forge_recall", json!({"kinds": ["decision"], "limit": 100}), 10_000),
            ("forge_recall", json!({"id": "phase0"}), 10_000),
        ] {
            let result = server.result(tool, arguments);
            for form in
                [result["structuredContent"].to_string(), result["content"][0]["text"].as_str().unwrap().to_owned()]
            {
                assert!(form.len() <= budget, "{tool}: {}", form.len());
                assert!(
                    tool != "forge_load"
                        || form.find("Wire the heron").is_some_and(|at| Some(at) < form.find("\"shelf\""))
                );
            }
        }
    }
}

#[test]
fn a_crowded_project_shows_the_newest_of_each_kind_and_counts_the_rest() {
    let world = crowded(300, "A line of ordinary length.");
    let (load, brief) = (world.call("forge_load", json!({})), world.json(&["brief"]));
    for (list, prefix) in
        [("notes", "note"), ("decisions", "decision"), ("triedAndAbandoned", "tried"), ("issues", "issue")]
    {
        let shown = column(&load["workingView"]["shelf"][list], "id");
        assert_eq!(
            (shown[0].clone(), shown.len() as u64 + load["omitted"][list].as_u64().unwrap()),
            (format!("{prefix}299"), 300)
        );
        assert!(brief["brief"].as_str().unwrap().contains(&format!("[{prefix}299]")));
    }
    assert_eq!(
        brief["brief"].as_str().unwrap().matches("[issue").count() as u64
            + brief["omitted"]["issues"].as_u64().unwrap(),
        300
    );
}

#[test]
fn the_budget_comes_from_the_flag_then_the_configuration() {
    let world = crowded(100, "Text");
    assert_eq!(world.json(&["brief"])["budget"], 6000);
    world.write(".forge/config.toml", "\u{feff}[budget]\r\nbrief = 2000\r\n");
    assert_eq!(world.json(&["brief"])["budget"], 2000);
    assert_eq!(world.json(&["brief", "--budget", "50000"])["budget"], 9000);
    world.write(".forge/config.toml", "budget.brief = \"3000\"");
    assert_eq!(world.json(&["brief"])["budget"], 3000);
    world.write(".forge/config.toml", "budget.brief = \"lots\"");
    assert!(world.ok(&["brief"]).contains("`brief` under `[budget]` must be a whole number"));
}
