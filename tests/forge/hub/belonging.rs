//! What a workspace is, and when a message counts as read.

use std::process::Stdio;

use crate::world::{FORGE, World};

fn name(world: &World) -> Option<String> {
    let shown = String::from_utf8(world.forge(&["doctor"]).stdout).unwrap();
    Some(shown.split_once("joined as `")?.1.split('`').next()?.to_owned())
}

#[test]
fn a_monorepos_folders_are_workspaces_of_their_own() {
    let world = World::repository();
    world.write("apps/web/package.json", "{}");
    world.at("apps/web").ok(&["hub", "join", "web"]);
    assert_eq!(name(&world), None);
    world.at("docs").ok(&["hub", "join", "shop"]);
    world.at("api").ok(&["hub", "join", "api"]);
    assert_eq!(
        ["apps/web/src", "api", "docs", "."].map(|folder| name(&world.at(folder)).unwrap()),
        ["web", "api", "shop", "shop"]
    );
    world.at("api").ok(&["hub", "post", "web", "A walrus"]);
    assert!(!world.start("a").contains("walrus") && world.at("apps/web/src").start("b").contains("walrus"));
}

#[test]
fn membership_follows_the_repository_and_not_its_path() {
    let world = World::empty();
    let create = || {
        let shop = world.at("shop");
        shop.git(&["init", "-q"]);
        shop.ok(&["init"]);
        shop
    };
    create().ok(&["hub", "join", "shop"]);
    std::fs::rename(world.path("shop"), world.path("moved")).unwrap();
    assert_eq!(name(&world.at("moved")).as_deref(), Some("shop"));
    let stranger = create();
    stranger.add("The walrus is secret", &[]);
    assert_eq!(name(&stranger), None);
    assert!(!world.ok(&["hub", "ask", "shop", "the walrus"]).contains("secret"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_message_that_could_not_be_written_stays_unread() {
    let world = World::repository();
    world.ok(&["hub", "join", "web"]);
    world.ok(&["hub", "post", "web", "A walrus", "--from", "api"]);
    world.write("start.json", r#"{"hook_event_name": "SessionStart", "session_id": "s"}"#);
    for arguments in [&["hub", "inbox"][..], &["hook"]] {
        let (input, full) = (std::fs::File::open(world.path("start.json")), std::fs::File::create("/dev/full"));
        world
            .command(FORGE)
            .args(arguments)
            .stdin(input.unwrap())
            .stdout(full.unwrap())
            .stderr(Stdio::null())
            .status()
            .unwrap();
    }
    assert!(world.ok(&["hub", "inbox"]).contains("walrus"));
}

#[test]
fn the_session_that_was_idle_longest_makes_room() {
    let world = World::empty();
    let hub = super::client::Hub::start(world.command(FORGE).args(super::client::SERVE));
    let client = hub.client();
    let params = serde_json::json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let body = serde_json::json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).to_string();
    let start = |_| {
        let request = client.agent.post(format!("{}/mcp", client.address)).content_type("application/json");
        let mut response = request.header("Accept", "application/json, text/event-stream").send(&body).unwrap();
        response.body_mut().read_to_string().unwrap();
        response.headers()["mcp-session-id"].to_str().unwrap().to_owned()
    };
    let sessions: Vec<String> = (0..501).map(start).collect();
    let ping = r#"{"jsonrpc": "2.0", "id": 2, "method": "ping"}"#;
    let status = |id: &str| client.post(&[("mcp-session-id", id)], ping).unwrap().0;
    assert_eq!([status(&sessions[0]), status(&sessions[1])], [404, 200]);
}
