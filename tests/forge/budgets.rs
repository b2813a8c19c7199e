//! No result grows with what is wrong in a project, or with what it holds.

use serde_json::json;

use crate::world::World;

/// Of the whole message, which may hold the result twice.
const MOST_BYTES: usize = 25_000;

#[test]
fn many_unreadable_files_are_counted() {
    let world = World::project();
    (0..500).for_each(|number| world.write(&format!(".forge/model/decisions/adr-{number}.md"), "# ADR\n"));
    let mut server = world.serve();
    let item = json!({"kind": "constraint", "statement": "Never use tabs", "quote": "never use tabs"});
    for (tool, arguments) in [
        ("forge_checkpoint", json!({"note": {"kind": "fact", "text": "hello"}})),
        ("forge_update", json!({"action": "add_decision", "title": "Use Vue", "detail": "We know it"})),
        ("forge_update_shape", json!({"action": "upsert_part", "part": {"name": "Ledger", "role": "Books"}})),
        ("forge_init", json!({"projectName": "Shop"})),
        ("forge_remember", json!({"records": [item]})),
        ("forge_process_turn", json!({"text": "We will use Stripe for all payments."})),
        ("forge_bulk_resolve_tensions", json!({"filter": "all", "resolution": "Fine"})),
        ("forge_load", json!({})),
        ("forge_shape", json!({})),
        ("forge_recall", json!({"query": "Vue"})),
    ] {
        let result = server.result(tool, arguments).to_string();
        assert!(result.len() < MOST_BYTES, "{tool}: {} bytes", result.len());
        assert!(result.contains("and 497 more, which `forge doctor` lists"), "{tool}: {result}");
    }
    assert!(server.resource("forge://brief").contains("497 more"));
    assert_eq!(world.show(&["doctor"]).matches("/adr-").count(), 500);

    let note = json!({"note": {"kind": "fact", "text": format!("The token is ghp_{}", "a1B2c3".repeat(6))}});
    assert!(server.text("forge_checkpoint", note).contains("a secret was replaced"));
}

#[test]
fn long_lists_and_errors_are_cut() {
    let world = World::project();
    for number in 0..200 {
        let text = format!("---\ntype: Decision\ntitle: Use Firebase for job j{number}\ncommitment: decided\n---\n");
        world.write(&format!(".forge/model/decisions/j{number}.md"), text);
    }
    world.write(".forge/config.toml", format!("name = '{}'", "long ".repeat(20_000)));
    let (mut server, long) = (world.serve(), "x".repeat(50_000));
    let item = json!({"kind": "rejection", "statement": "No Firebase", "quote": "no Firebase"});
    for (tool, arguments) in [
        ("forge_update", json!({"action": "add_tried_and_abandoned", "title": "Firebase", "reason": "Too dear"})),
        ("forge_remember", json!({"records": [item]})),
        ("forge_remember", json!({"records": [{"id": long, "kind": long}]})),
        ("forge_update", json!({"action": long})),
        ("forge_recall", json!({"kinds": [long]})),
        ("forge_recall", json!({"query": long})),
        ("forge_load", json!({"cwd": long})),
        ("forge_load", json!({})),
        ("forge_shape", json!({})),
        ("forge_query_memory", json!({"query": "Firebase"})),
        ("forge_init", json!({"projectName": "Shop"})),
    ] {
        let result = server.result(tool, arguments).to_string();
        assert!(result.len() < MOST_BYTES, "{tool}: {} bytes: {result:.500}", result.len());
    }
}
