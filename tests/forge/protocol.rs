//! MCP on the wire.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::world::{FORGE, Server, World, column};

fn tools(world: &World, args: &[&str]) -> Value {
    Server::start(world.command(FORGE).args(args)).initialised().request("tools/list", json!({}))["result"]["tools"]
        .clone()
}

#[test]
fn each_legacy_revision_is_spoken() {
    let world = World::empty();
    for (asked, agreed) in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
        .map(|v| (v, v))
        .into_iter()
        .chain([("1999-01-01", "2025-11-25")])
    {
        let hello = Server::start(world.command(FORGE).arg("serve")).initialise(asked);
        assert_eq!(hello["protocolVersion"], agreed);
        let instructions = hello["instructions"].as_str().unwrap();
        assert!(instructions.len() < 2000 && instructions.contains("forge_load"));
    }
}

#[test]
fn a_modern_client_needs_no_handshake() {
    let world = World::empty();
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let mut server = Server::start(&mut world.command(env!("CARGO_BIN_EXE_forge-mcp")));
    let discovered = server.request("server/discover", json!({"_meta": meta}));
    assert!(
        discovered["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")),
        "{discovered}"
    );
    assert_eq!(std::fs::read_dir(&world.directory).unwrap().count(), 0);

    let result = server.request("tools/call", json!({"name": "forge_init", "_meta": meta}))["result"].clone();
    assert_eq!((&result["resultType"], &result["structuredContent"]["status"]), (&json!("complete"), &json!("ok")));
    assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "forge");
}

#[test]
fn the_tool_list_is_small_and_plain() {
    fn assert_plain(schema: &Value) {
        let known =
            ["type", "properties", "required", "items", "enum", "description", "maxItems", "minimum", "maximum"];
        assert!(
            schema["type"].is_string() && schema.as_object().unwrap().keys().all(|key| known.contains(&key.as_str())),
            "{schema}"
        );
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.values())
            .chain(schema.get("items"))
            .for_each(assert_plain);
    }
    let world = World::empty();
    let (shelf, all) = (tools(&world, &["serve", "--toolsets", "shelf"]), tools(&world, &["serve"]));
    assert_eq!(
        column(&shelf, "name"),
        ["forge_load", "forge_checkpoint", "forge_update", "forge_shape", "forge_update_shape", "forge_init"]
    );
    assert!(shelf.to_string().len() <= 11_100, "{}", shelf.to_string().len());
    assert!(all.to_string().len() <= 20_000);
    for tool in all.as_array().unwrap() {
        assert_plain(&tool["inputSchema"]);
        assert!(
            ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]
                .iter()
                .all(|hint| tool["annotations"][hint].is_boolean())
        );
    }
    for tool in shelf.as_array().unwrap() {
        for action in tool["inputSchema"]["properties"]["action"]["enum"].as_array().into_iter().flatten() {
            assert!(tool["description"].as_str().unwrap().contains(&format!("{}(", action.as_str().unwrap())));
        }
    }
}

#[test]
fn every_unusable_line_is_answered_and_the_server_carries_on() {
    let world = World::project();
    let mut server = world.serve();
    let huge = "x".repeat(17 << 20);
    let deep = "[".repeat(500) + &"]".repeat(500);
    for (line, id, code) in [
        (b"not json".to_vec(), json!(null), -32700),
        (b"\xff\xfe".to_vec(), json!(null), -32700),
        (br#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#.to_vec(), json!(null), -32600),
        (br#"{"id":7,"method":"ping"}"#.to_vec(), json!(7), -32600),
        (
            json!({"jsonrpc": "2.0", "id": 6, "method": "ping", "params": {"a": vec![0; 100_000]}}).to_string().into(),
            json!(6),
            -32600,
        ),
        (br#"{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"nothing"}}"#.to_vec(), json!(8), -32602),
        (
            br#"{"jsonrpc":"2.0","id":11,"method":"tools/call","params":{"name":"forge_load","arguments":1}}"#.to_vec(),
            json!(11),
            -32602,
        ),
        (
            format!(r#"{{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{{"x":"{huge}"}}}}"#).into_bytes(),
            json!(9),
            -32600,
        ),
        (
            format!(r#"{{"method":"tools/call","params":{{"x":{deep}}},"jsonrpc":"2.0","id":"a"}}"#).into_bytes(),
            json!("a"),
            -32700,
        ),
    ] {
        server.send_line(line);
        let reply = server.receive().unwrap();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{reply}");
    }
    server.send_line("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":10,\"method\":\"ping\"}\r\n");
    assert_eq!(server.receive().unwrap()["result"], json!({}));
}

#[test]
fn half_an_emoji_is_repaired() {
    let world = World::project();
    let mut server = world.serve();
    let note = r#"{"note":{"kind":"fact","text":"cut \ud83d"}}"#;
    server.send_line(format!(r#"{{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{{"name":"forge_checkpoint","arguments":{note}}}}}"#));
    assert_eq!(server.receive().unwrap()["result"]["isError"], false);
    assert_eq!(server.notes(), ["cut \u{fffd}"]);
}

#[test]
fn closing_stdin_ends_the_server_quietly() {
    let output = World::empty().command(FORGE).arg("serve").stdin(Stdio::null()).output().unwrap();
    assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
}

#[test]
fn a_server_that_waits_for_the_lock_answers_pings_and_ends_with_its_client() {
    let world = World::project();
    let lock = std::fs::File::open(world.path(".forge/local/lock")).unwrap();
    lock.lock().unwrap();
    let mut server = world.serve();
    server.send("tools/call", json!({"name": "forge_checkpoint", "arguments": {"closeSession": true}}));
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));

    drop(server.child.stdin.take());
    assert!(server.receive().unwrap()["result"]["content"][0]["text"].as_str().unwrap().contains("holds the lock"));
    assert!(server.child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_server_ends_when_its_parent_dies_though_stdin_stays_open() {
    let world = World::empty();
    let mut server = Server::start(world.command("sh").args(["-c", "\"$0\" serve; true", FORGE])).initialised();
    let _stdin = server.child.stdin.take();
    server.child.kill().unwrap();
    assert_eq!(server.receive(), None);
}
