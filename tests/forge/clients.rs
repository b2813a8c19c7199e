//! What is particular to one client's payloads and files.

use serde_json::{Value, json};

use crate::world::World;

fn hook(world: &World, payload: &Value) -> Value {
    world.hook_bytes(&["hook"], payload.to_string().as_bytes())
}

fn checks(world: &World, name: &str) -> String {
    let report: Value = serde_json::from_slice(&world.forge(&["doctor", "--json"]).stdout).unwrap();
    let own = report["checks"].as_array().unwrap().iter().filter(|check| check["check"] == name);
    own.map(|check| format!("{} {}\n", check["status"], check["message"])).collect()
}

fn with_rule() -> World {
    let world = World::repository();
    world.add("Code logs and never prints", &["--kind", "constraint", "--check", "code: print($$$A)"]);
    world
}

#[test]
fn copilot_gets_its_context_at_the_top_and_so_does_its_nameless_subagent() {
    let world = with_rule();
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "timestamp": "2031-01-01T00:00:00Z"});
    let subagent =
        json!({"sessionId": "s", "timestamp": 1, "transcriptPath": "x", "agentName": "explore", "agent_id": "a"});
    for payload in [start, subagent] {
        assert!(hook(&world, &payload)["additionalContext"].as_str().unwrap().contains("never prints"));
    }
}

#[test]
fn every_clients_edit_is_read() {
    let world = with_rule();
    world.write("a.py", "x = 1\n");
    let patch = "*** Begin Patch\n*** Add File: b.py\n+print(1)\n*** End Patch";
    for (tool, input) in [
        ("Write", json!({"path": "b.py", "file_text": "print(1)"})),
        ("Edit", json!({"path": "a.py", "old_str": "x = 1", "new_str": "print(1)"})),
        ("Edit", json!(patch)),
        ("insert_edit_into_file", json!({"filePath": "a.py", "code": "# ...existing code...\nprint(1)"})),
        ("write", json!({"filePath": "b.py", "content": "print(1)"})),
        ("apply_patch", json!({"patchText": patch})),
    ] {
        let answer = world.hook("s", "PreToolUse", json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny", "{tool} {input}");
    }
}

#[test]
fn each_of_cursors_folders_is_tried() {
    let world = with_rule();
    let (plain, other) = (world.at("../plain"), world.at("../other"));
    other.ok(&["init"]);
    let send = |roots: [&World; 2], mut payload: Value| {
        (payload["conversation_id"], payload["workspace_roots"]) = ("c".into(), json!(roots.map(|it| it.path(""))));
        hook(&plain, &payload).to_string()
    };
    assert!(send([&plain, &world], json!({"hook_event_name": "sessionStart"})).contains("never prints"));
    let input = json!({"file_path": world.path("b.py"), "content": "print(1)"});
    assert!(
        send([&other, &world], json!({"hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": input}))
            .contains("deny")
    );
}

#[test]
fn doctor_says_ok_only_for_what_it_has_seen_and_shows_an_unknown_event() {
    let world = World::repository();
    world.ok(&["setup", "--client", "copilot"]);
    assert!(
        checks(&world, "copilot").starts_with("\"warn\"")
            && (checks(&world, "vscode") + &checks(&world, "claude-code")).is_empty()
    );
    let mut server = crate::world::Server::start(world.command(crate::world::FORGE).arg("serve"));
    let client = json!({"name": "copilot-cli", "version": "1"});
    server.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    server.request("tools/list", json!({}));
    assert!(checks(&world, "copilot").contains("has run no hook"));
    hook(&world, &json!({"hook_event_name": "SessionStart", "session_id": "s", "timestamp": "2031-01-01T00:00:00Z"}));
    assert!(checks(&world, "copilot").starts_with("\"ok\""));

    assert_eq!(hook(&world, &json!({"hook_event_name": "agent.wakes", "text": "No Firebase"})), json!({}));
    assert!(checks(&world, "hooks").contains("the event `agent.wakes`, which Forge does not know"));
}

#[test]
fn doctor_names_a_variable_that_the_client_keeps_from_the_server() {
    let world = World::repository().with([("OPENAI_API_KEY", "unused")]);
    world.write(".codex/config.toml", "[mcp_servers.forge]\ncommand = 'forge-mcp'\n");
    world.write(".gemini/settings.json", r#"{"mcpServers": {"forge": {"command": "forge-mcp"}}}"#);
    let is_named = |client| checks(&world, client).contains("will not hand the server OPENAI_API_KEY");
    assert!(is_named("codex") && is_named("gemini"));
    // The second is as an earlier setup wrote it.
    world.ok(&["setup", "--client", "codex", "--client", "gemini"]);
    assert!(is_named("codex") && !is_named("gemini"));
}
