//! `forge hub serve`. Every request goes to 127.0.0.1.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::mpsc;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::client::{Client, Hub, SERVE};
use crate::world::{FORGE, World};

const INITIALIZE: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
    "protocolVersion": "2025-11-25", "capabilities": {},
    "clientInfo": {"name": "half an emoji \ud83d", "version": "1"}}}"#;
const PING: &str = r#"{"jsonrpc": "2.0", "id": 2, "method": "ping"}"#;

fn start(world: &World) -> Hub {
    Hub::start(world.command(FORGE).args(SERVE))
}

fn get(client: &Client, path: &str, host: &str) -> u16 {
    client.agent.get(format!("{}{path}", client.address)).header("Host", host).call().unwrap().status().as_u16()
}

#[test]
fn bad_requests_get_the_protocols_errors() {
    let world = World::empty();
    let hub = Hub::start(world.command(FORGE).args(SERVE).args(["--allow-host", "hub.test"]));
    let (client, huge) = (hub.client(), " ".repeat(4 << 20) + PING);
    let crowded = format!("[{}0]", "0,".repeat(100_001));
    let refusals = [
        (&[][..], "{\"jsonrpc\": "),
        (&[], &huge),
        (&[], &crowded),
        (&[], PING),
        (&[("Mcp-Session-Id", "gone")], PING),
        (&[("Host", "other.test")], INITIALIZE),
        (&[("Origin", "http://other.test")], INITIALIZE),
    ];
    let shown = refusals.map(|(headers, body)| {
        let (status, body) = client.post(headers, body).unwrap();
        let error = body.parse::<Value>().expect(&body)["error"].take();
        format!("{status} {} {}", error["code"], error["message"])
    });
    assert_snapshot!(shown.join("\n"), @r#"
    400 -32700 "Parse error: EOF while parsing a value at line 1 column 12"
    413 -32600 "the body is longer than the limit of 4 MiB"
    413 -32600 "the message has more than the limit of 100,000 values"
    400 -32000 "Bad Request: Session ID is required"
    404 -32001 "Not Found: Session not found"
    403 -32000 "Invalid Host: other.test; start the server with `--allow-host` to allow it"
    403 -32000 "Invalid Origin: http://other.test"
    "#);
    assert_eq!(client.post(&[("Host", "hub.test:1"), ("Origin", "http://localhost:3000")], INITIALIZE).unwrap().0, 200);
    let statuses = [("/health", "localhost"), ("/health", "other.test"), ("/mcp/x", "localhost"), ("/", "localhost")];
    assert_eq!(statuses.map(|(path, host)| get(&client, path, host)), [200, 403, 404, 404]);
}

#[test]
fn a_token_is_needed_for_all_but_the_health_route() {
    let world = World::empty().with([("FORGE_HUB_TOKEN", "sesame")]);
    let hub = start(&world);
    let client = hub.client();
    let status = |given: &str| client.post(&[("Authorization", given)], INITIALIZE).unwrap().0;
    assert_eq!(["Bearer sesame", "bearer sesame", "Bearer sesam", "Basic sesame"].map(status), [200, 200, 401, 401]);
    assert_eq!((client.post(&[], INITIALIZE).unwrap().0, get(&client, "/health", "localhost")), (401, 200));
}

#[test]
fn a_refusal_waits_for_a_late_body_and_keeps_the_connection() {
    let world = World::empty().with([("FORGE_HUB_TOKEN", "sesame")]);
    let hub = start(&world);
    let mut stream = TcpStream::connect(hub.client().address.trim_start_matches("http://")).unwrap();
    stream.write_all(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(200));
    stream.write_all(b"{}GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    let mut answers = String::new();
    stream.read_to_string(&mut answers).unwrap();
    assert_eq!(Vec::from_iter(answers.split("HTTP/1.1 ").skip(1).map(|answer| &answer[..3])), ["401", "200"]);
}

#[test]
fn an_address_beyond_loopback_is_refused_before_anything_listens() {
    // The address is reserved for documentation, so this machine does not have it.
    let shown = [("", " "), ("0", ""), ("x", ""), ("8080px", ""), ("70000", "")].map(|(port, token)| {
        let world = World::empty().with([("PORT", port), ("FORGE_HUB_TOKEN", token)]);
        world.show(&["hub", "serve", "--bind", "192.0.2.1"]).replace("\n-- stderr", "")
    });
    assert!(shown[1..3].iter().all(|other| *other == shown[0]));
    assert_snapshot!(shown[2..].concat(), @"
    exit 1
    error: other machines could read and write the hub at 192.0.2.1:4440
    hint: set FORGE_HUB_TOKEN to a secret that clients send, or pass `--no-token`
    exit 1
    error: other machines could read and write the hub at 192.0.2.1:8080
    hint: set FORGE_HUB_TOKEN to a secret that clients send, or pass `--no-token`
    exit 1
    error: PORT is not a port
    hint: set it to at most 65535
    ");
}

#[test]
fn the_port_flag_wins_and_a_busy_port_points_to_it() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let world = World::empty().with([("PORT", port.as_str())]);
    let shown = world.show(&["hub", "serve", "--bind", "127.0.0.1", "--port", &port]);
    assert!(shown.ends_with("or choose another with `--port`\n"), "{shown}");
    let hub = Hub::start(world.command(FORGE).args(["hub", "serve", "--bind", "127.0.0.1", "--port", "0"]));
    assert_eq!(get(&hub.client(), "/health", "localhost"), 200);
}

#[test]
fn the_containers_command_serves_the_old_client_entry() {
    let words = |file: &str, key: &str| -> Vec<String> {
        let list = file.lines().filter_map(|line| line.trim().strip_prefix(key)).next_back().unwrap();
        serde_json::from_str(list).unwrap()
    };
    let image = words(include_str!("../../../Dockerfile"), "CMD ");
    let compose = words(include_str!("../../../compose.yaml"), "command: ");
    assert_eq!([&image[..], &["--no-token".to_owned()]].concat(), compose);

    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let world = World::empty();
    let mut command = world.command(FORGE);
    command.args(compose).env_remove("HOME").env("FORGE_HOME", world.path("data")).env("PORT", port.to_string());
    let hub = Hub::start(&mut command);
    let client = hub.client();
    assert!(client.address.ends_with(&format!(":{port}")) && world.path("data/hub.db").exists());
    assert_eq!(client.post(&[("Host", "localhost:4440")], INITIALIZE).unwrap().0, 200);
    assert_eq!([get(&client, "/health", "127.0.0.1:4440"), get(&client, "/health", "other.test")], [200, 403]);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_server_cleanly() {
    let world = World::empty();
    for signal in ["INT", "TERM"] {
        let mut hub = start(&world);
        world.command("sh").args(["-c", &format!("kill -{signal} {}", hub.child.id())]).status().unwrap();
        assert_eq!(std::io::read_to_string(hub.child.stdout.take().unwrap()).unwrap(), "Shutting down...\n");
        assert!(hub.child.wait().unwrap().success());
    }
}

#[test]
fn killing_the_server_under_eight_writers_loses_no_acknowledged_note() {
    let (world, mut acknowledged) = (World::empty(), Vec::new());
    for (round, kill_after) in [20, 45, 70].into_iter().enumerate() {
        let (hub, (sender, receiver)) = (start(&world), mpsc::channel());
        hub.client().call("register_workspace", json!({"name": "api", "description": ""})).unwrap();
        for writer in 0..8 {
            let (client, sender) = (hub.client(), sender.clone());
            std::thread::spawn(move || {
                let post = |content: &String| {
                    client.call("post_note", json!({"workspace": "api", "content": content})).is_some()
                };
                let contents = (0..).map(|number| format!("<{round}.{writer}.{number}>"));
                contents.take_while(post).for_each(|content| sender.send(content).unwrap());
            });
        }
        drop(sender);
        acknowledged.extend(receiver.iter().take(kill_after));
        drop(hub);
        acknowledged.extend(receiver);
    }
    let feed = start(&world).client().call("get_notes", json!({"workspace": "api", "limit": 10_000})).unwrap();
    assert!(acknowledged.len() >= 135);
    acknowledged.retain(|content| feed.matches(content.as_str()).count() != 1);
    assert_eq!(acknowledged, [""; 0]);
}
