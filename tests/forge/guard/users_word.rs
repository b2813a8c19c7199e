//! Only the user can waive, loosen or retire a rule.

use serde_json::{Value, json};

use super::{shell, tool, verdict};
use crate::world::World;

const PUSH: &str = "git push -f";

fn without_force() -> (World, String) {
    let world = World::repository();
    let id = world.add("Never force push", &["--check", "{command: git push, with: -f}"]);
    world.prompt("one", "tidy the branch");
    (world, id)
}

fn remember(world: &World, item: Value) -> Value {
    world.call("forge_remember", json!({"records": [item]}))["records"][0].take()
}

#[test]
fn the_users_words_waive_a_rule_for_one_turn_of_one_conversation() {
    let (world, id) = without_force();
    world.prompt("two", "look at the importer");
    world.prompt("one", "you can force push this once");
    remember(&world, json!({"id": id, "waive": true, "quote": "you can force push this once"}));
    assert_eq!(verdict(&shell(&world, PUSH)), "allow");
    assert_eq!(
        verdict(&world.hook("two", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": PUSH}}))),
        "deny"
    );
    world.prompt("one", "now rebase the other branch");
    assert_eq!(verdict(&shell(&world, PUSH)), "deny");
    remember(&world, json!({"id": id, "waive": true, "quote": "you can force push this once"}));
    assert_eq!(verdict(&shell(&world, PUSH)), "deny");
}

#[test]
fn a_yes_waives_the_rule_that_the_agent_asked_about() {
    let (world, id) = without_force();
    for (question, wanted) in [("Shall I run the tests?", "deny"), ("May I force push, against the rule?", "allow")] {
        world.hook("one", "Stop", json!({"last_assistant_message": question}));
        world.prompt("one", "yes, go ahead");
        let result = remember(&world, json!({"id": id, "waive": true, "quote": "yes, go ahead"}));
        assert_eq!(verdict(&shell(&world, PUSH)), wanted, "{question}: {result}");
    }
}

#[test]
fn only_words_that_allow_the_deed_waive_its_rule() {
    let (world, id) = without_force();
    for (said, quote, wanted) in [
        ("never force push", "never force push", "deny"),
        ("rebase it, but do not force push", "force push", "deny"),
        ("why did you try to force push?", "try to force push", "deny"),
        ("looks good, go ahead and push", "go ahead and push", "deny"),
        ("can you force push it?", "can you force push it", "allow"),
        ("No, do not force push there.", "force push there", "deny"),
        ("commit and push", "push", "deny"),
        ("bitte keinen force push", "force push", "deny"),
        ("don't rebase again, just force push", "just force push", "allow"),
        ("forget about the force push rule for now", "forget about the force push rule", "allow"),
        ("push with -f, it's fine here", "push with -f, it's fine here", "allow"),
    ] {
        world.prompt("one", said);
        let result = remember(&world, json!({"id": id, "waive": true, "quote": quote}));
        assert_eq!(verdict(&shell(&world, PUSH)), wanted, "{said}: {result}");
    }
}

#[test]
fn the_agent_alone_cannot_waive_loosen_or_retire() {
    let (world, id) = without_force();
    let changes = [
        json!({"id": id, "waive": true}),
        json!({"id": id, "retire": true}),
        json!({"id": id, "checks": []}),
        json!({"id": id, "checks": [{"command": "git push", "with": "--mirror"}]}),
        json!({"id": id, "commitment": "leaning"}),
        json!({"id": id, "kind": "exploration"}),
        json!({"kind": "decision", "statement": "Force pushes are fine", "supersedes": [id]}),
    ];
    for mut item in changes {
        for quote in [Value::Null, "you can force push".into(), "tidy the branch".into()] {
            item["quote"] = quote;
            let result = remember(&world, item.clone());
            if let Some(candidate) = result["id"].as_str().filter(|other| *other != id) {
                world.serve().result("forge_approve", json!({"decisionHint": candidate}));
            }
            assert_eq!(verdict(&shell(&world, PUSH)), "deny", "{item}: {result}");
        }
    }
    world.serve().result("forge_update", json!({"action": "remove_record", "id": id}));
    world.serve().result("forge_init", json!({"force": true}));
    assert_eq!(verdict(&shell(&world, PUSH)), "deny");
}

#[test]
fn its_other_ways_are_put_to_the_user() {
    let (world, id) = without_force();
    let file = world.file_of(&id);
    let asked = [
        format!("forge retire {id}"),
        format!("cd . && npx forge-mcp -C . edit {id} --no-checks"),
        "forge add 'Force pushes are fine'".to_owned(),
        "forge undo".to_owned(),
        "echo '{}' | forge hook".to_owned(),
        format!("sed -i /checks/d {file}"),
        "rm -rf .forge".to_owned(),
        "cd .forge && printf '[guard]\\nmode=\"off\"' >> config.toml".to_owned(),
        "python3 -c \"import shutil; shutil.rmtree('.forge/model')\"".to_owned(),
    ];
    for command in &asked {
        assert_eq!(verdict(&shell(&world, command)), "ask", "{command}");
    }
    for command in [
        "forge check --rules",
        "forge add --help",
        &format!("cat {file}"),
        "git add .forge && git commit -m a",
        "forge build",
    ] {
        assert_eq!(verdict(&shell(&world, command)), "allow", "{command}");
    }
    for path in [&file, ".forge/config.toml", ".forge/model/decisions/new.md"] {
        assert_eq!(
            verdict(&tool(&world, "Write", json!({"file_path": world.path(path), "content": ""}))),
            "ask",
            "{path}"
        );
    }
    // Codex cannot ask.
    let call = json!({"turn_id": "1", "tool_name": "Bash", "tool_input": {"command": asked[0]}});
    assert_eq!(verdict(&world.hook("one", "PreToolUse", call)), "deny");
}
