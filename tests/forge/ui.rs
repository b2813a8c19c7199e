//! `forge ui` over plain HTTP. What the page does with the answers is tested in `tests/browser/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::world::{FORGE, World, column};

pub(crate) struct Page {
    child: Child,
    host: String,
    token: String,
}

impl Page {
    pub(crate) fn of(world: &World) -> Self {
        Self::start(world, &["ui", "--no-open"])
    }

    fn start(world: &World, args: &[&str]) -> Self {
        let mut child = world.command(FORGE).args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/#token=").unwrap();
        Self { child, host: host.to_owned(), token: token.to_owned() }
    }

    /// The status, and the whole response.
    fn send(&self, request: &str, headers: &[String], body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let length = body.len();
        let message =
            format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}");
        // A refusal may come before the body is read, and the connection is then reset.
        let (mut response, _) = (String::new(), stream.write_all(message.as_bytes()));
        let _ = stream.read_to_string(&mut response);
        (response[9..12].parse().unwrap(), response)
    }

    fn headers(&self, secret: &str) -> Vec<String> {
        vec![format!("Host: {}", self.host), format!("Authorization: Bearer {secret}")]
    }

    pub(crate) fn post(&self, name: &str, arguments: &Value) -> (u16, Value) {
        let (status, response) =
            self.send(&format!("POST /api/{name}"), &self.headers(&self.token), &arguments.to_string());
        (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    #[track_caller]
    pub(crate) fn call(&self, name: &str, arguments: Value) -> Value {
        let (status, answer) = self.post(name, &arguments);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    #[track_caller]
    pub(crate) fn view(&self, name: &str, arguments: Value) -> Value {
        self.call(name, arguments)["view"].take()
    }

    #[track_caller]
    pub(crate) fn refusal(&self, name: &str, arguments: Value) -> String {
        let (status, answer) = self.post(name, &arguments);
        assert_eq!(status, 400, "{answer}");
        answer["error"]["message"].as_str().unwrap().to_owned()
    }

    /// The arguments, with the version of the record that they name.
    #[track_caller]
    pub(crate) fn seen(&self, mut arguments: Value) -> Value {
        arguments["version"] = self.view("record", json!({"id": arguments["id"]}))["card"]["version"].take();
        arguments
    }

    #[track_caller]
    fn take_back(&self, done: &Value) {
        self.call(done["undo"]["call"].as_str().unwrap(), done["undo"]["arguments"].clone());
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) fn add_candidate(world: &World) -> String {
    world
        .serve()
        .text("forge_process_turn", json!({"text": "We will use Stripe for all payments.", "speaker": "system"}));
    column(&world.json(&["review"])["items"], "id").remove(0)
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let world = World::project();
    let id = world.add("Use Vue for the front end", &["--leaning"]);
    let page = Page::of(&world);
    let port = page.host.strip_prefix("127.0.0.1:").unwrap();
    let body = page.seen(json!({"id": id})).to_string();
    let approve = |headers: &[String]| page.send("POST /api/approve", headers, &body).0;
    let [host, token] = <[String; 2]>::try_from(page.headers(&page.token)).unwrap();

    for other in [format!("example.test:{port}"), format!("localhost.example.test:{port}"), "127.0.0.1".to_owned()] {
        assert_eq!(approve(&[format!("Host: {other}"), token.clone()]), 403, "{other}");
        assert_eq!(page.send("GET /", &[format!("Host: {other}")], "").0, 403, "{other}");
    }
    for origin in ["http://example.test", "null", "http://127.0.0.1", &format!("https://{}", page.host)] {
        assert_eq!(approve(&[host.clone(), token.clone(), format!("Origin: {origin}")]), 403, "{origin}");
    }
    assert_eq!(approve(std::slice::from_ref(&host)), 401);
    assert_eq!(approve(&page.headers(&page.token[1..])), 401);
    assert_eq!(page.send("POST /api/enter", &page.headers(""), "{}").0, 401);
    assert_eq!(page.send("GET /api/now", &page.headers(&page.token), "{}").0, 405);
    assert_eq!(world.live("decisions"), ["leaning: Use Vue for the front end"]);

    assert_eq!(approve(&[format!("Host: localhost:{port}"), token, format!("Origin: http://localhost:{port}")]), 200);
    let (status, shell) = page.send("GET /", std::slice::from_ref(&host), "");
    assert_eq!(status, 200);
    assert!(shell.contains("content-security-policy: default-src 'none'; script-src 'self';"));
    assert!(shell.contains("referrer-policy: no-referrer") && !shell.contains(&page.token) && !shell.contains("Vue"));
    assert_eq!(page.send("GET /server/web/../Cargo.toml", &[host], "").0, 404);
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_gets_a_link_that_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::project();
    let (launcher, pipe) = (world.path("bin/xdg-open"), world.path("opened"));
    world.write("bin/xdg-open", format!("#!/bin/sh\necho \"$1\" >'{}'\n", pipe.display()));
    std::fs::set_permissions(launcher, std::fs::Permissions::from_mode(0o755)).unwrap();
    let page = Page::start(&world.with([("PATH", world.path("bin").to_str().unwrap())]), &["ui"]);
    let opened = (0..1_000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::read_to_string(&pipe).ok().filter(|text| text.ends_with('\n'))
    });
    let opened = opened.expect("a browser was started");
    let ticket = opened.trim().strip_prefix(&format!("http://{}/#token=", page.host)).unwrap();

    assert_eq!(page.send("POST /api/now", &page.headers(ticket), "{}").0, 401);
    assert!(page.send("POST /api/enter", &page.headers(ticket), "{}").1.contains(&page.token));
    assert_eq!(page.send("POST /api/enter", &page.headers(ticket), "{}").0, 401);
}

#[test]
fn it_says_why_it_cannot_start() {
    assert!(World::empty().show(&["ui", "--no-open"]).contains("error: no Forge project"));
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let shown = World::project().show(&["ui", "--no-open", "--port", &taken.local_addr().unwrap().port().to_string()]);
    assert!(shown.starts_with("exit 1") && shown.contains("choose another with `--port`"), "{shown}");
}

#[test]
fn the_briefs_are_those_of_the_hook_and_the_command() {
    let world = World::project();
    world.add("Store orders in PostgreSQL", &[]);
    let then = world.json(&["log"])["operations"][0]["operation"].clone();
    world.hook("one", "Stop", json!({"last_assistant_message": "The schema is written."}));
    world.add("No Firebase", &["--kind", "rejection"]);
    let page = Page::of(&world);

    let started = world.hook("two", "SessionStart", json!({"source": "startup"}));
    let now = page.view("now", json!({}));
    assert_eq!(now["brief"]["text"], started["hookSpecificOutput"]["additionalContext"]);
    assert_eq!(now["lastExchange"]["reply"], "The schema is written.");
    let past = page.view("history", json!({"operation": then}));
    assert_eq!(past["chosen"]["brief"]["text"], world.ok(&["brief", "--at", &then.to_string()]));
}

#[test]
fn now_shows_the_handoff_of_the_branch() {
    let world = World::repository();
    let page = Page::of(&world);
    world.update(json!({"action": "set_session_context", "nextStep": "Release"}));
    world.git(&["checkout", "-qb", "new"]);
    let now = page.view("now", json!({}));
    assert_eq!(
        [&now["branch"], &now["handoff"]["nextStep"], &now["latestHandoff"]["nextStep"]],
        ["new", "", "Release"]
    );

    world.update(json!({"action": "set_session_context", "nextStep": "Begin"}));
    world.git(&["checkout", "-q", "main"]);
    let now = page.view("now", json!({}));
    assert_eq!(now["handoff"]["nextStep"], "Release");
    assert_eq!(now["otherBranches"], json!(["On branch `new`, just now: next: Begin"]));
}

#[test]
fn an_edit_keeps_the_commitment_and_is_one_operation() {
    let world = World::project();
    let id = world.add("Use Vue for the front end", &["--leaning", "--reason", "We know it"]);
    let (page, file) = (Page::of(&world), world.file_of(&id));
    let before = world.read(&file);

    page.call("edit", page.seen(json!({"id": id, "statement": "Use Svelte for the front end", "reason": ""})));
    assert_eq!(world.live("decisions"), ["leaning: Use Svelte for the front end"]);
    assert!(!world.read(&file).contains("We know it"));
    world.ok(&["undo"]);
    assert_eq!(world.read(&file), before);

    let done = page
        .call("edit", page.seen(json!({"id": id, "statement": "Use Vue for the front end", "reason": "It is small"})));
    assert_eq!(world.read(&file), before.replace("We know it", "It is small"));
    page.take_back(&done);
    assert_eq!(world.read(&file), before);
    let unchanged = page
        .call("edit", page.seen(json!({"id": id, "statement": "Use Vue for the front end", "reason": "We know it"})));
    assert_eq!(unchanged["undo"], Value::Null);
}

#[test]
fn every_verdict_on_a_candidate_can_be_taken_back() {
    let world = World::project();
    let (id, page) = (add_candidate(&world), Page::of(&world));
    let state = || (world.json(&["review"]), world.json(&["trust"])["captures"].take(), world.live("decisions"));
    let waiting = state();

    let edited =
        page.call("edit", page.seen(json!({"id": id, "statement": "Use Adyen for all payments", "reason": "Fees"})));
    assert_eq!(world.live("decisions"), ["decided: Use Adyen for all payments"]);
    page.take_back(&edited);
    assert_eq!(state(), waiting);
    for verdict in ["retire", "approve", "retire"] {
        let done = page.call(verdict, page.seen(json!({"id": id})));
        assert!(!world.ok(&["review"]).contains("candidate"));
        page.take_back(&done);
        assert_eq!(state(), waiting, "{verdict}");
    }
}

#[test]
fn bad_arguments_are_refused_and_change_nothing() {
    let world = World::project();
    let id = world.add("Use Vue for the front end", &["--leaning"]);
    let (page, log) = (Page::of(&world), world.ok(&["log"]));
    for (name, arguments, expected) in [
        ("approve", json!({}), "`id` is missing"),
        ("approve", json!({"id": 7}), "cannot read the arguments"),
        ("approve", json!({"id": id}), "`version` is missing"),
        ("undo", json!({}), "`operation` is missing"),
        ("edit", json!({"id": id, "statement": " "}), "the text is empty"),
        ("edit", json!({"id": id, "statement": "x".repeat(1_001)}), "longer than the limit"),
        ("reopen", json!({"id": id}), "no record's id matches"),
        ("decisions", json!({"group": "other"}), "no such group"),
        ("record", json!({"id": "nothing"}), "no record has the id"),
        ("history", json!({"operation": 99}), "99"),
    ] {
        let message = page.refusal(name, arguments);
        assert!(message.contains(expected), "{name}: {message}");
    }
    assert_eq!(page.post("edit", &json!({"id": id, "reason": "x".repeat(128 << 10)})).0, 413);
    assert_eq!(world.ok(&["log"]), log);
}

#[test]
fn the_revision_follows_files_and_candidates_but_not_reading() {
    let world = World::repository();
    let id = world.add("Store orders in PostgreSQL", &[]);
    let (page, file) = (Page::of(&world), world.file_of(&id));
    let revision = || page.call("revision", json!({}))["revision"].take();
    // A read may note a file's stamp once, or fold the journal's log.
    assert!((0..4).any(|_| page.call("now", json!({}))["revision"] == revision()));

    let before = revision();
    world.write(&file, world.read(&file).replace("PostgreSQL", "MySQL"));
    assert_ne!(revision(), before);
    assert_eq!(page.view("record", json!({"id": id}))["card"]["statement"], "Store orders in MySQL");
    let before = revision();
    add_candidate(&world);
    assert_ne!(revision(), before);
}

#[test]
fn long_lists_come_in_pages() {
    let world = World::project();
    for number in 0..60 {
        let text = format!("---\ntype: Decision\ntitle: Queue q{number} is durable\ncommitment: leaning\n---\n");
        world.write(&format!(".forge/model/decisions/q{number}.md"), text);
    }
    let page = Page::of(&world);
    let ids = |offset: usize| column(&page.view("review", json!({"offset": offset}))["items"], "id");
    assert_eq!([ids(0), ids(50)].concat(), column(&world.json(&["review"])["items"], "id"));
    assert_eq!((ids(0).len(), ids(900)), (50, ids(50)));
    let found = page.view("search", json!({"words": "durable", "offset": 40}));
    assert_eq!((column(&found["results"]["items"], "id").len(), &found["results"]["total"]), (20, &json!(60)));
}

#[test]
fn a_tension_between_files_without_ids_keeps_the_named_side() {
    let world = World::project();
    for (name, fields) in [
        ("decisions/first", "type: Decision\ntitle: Use Vue\ncommitment: decided"),
        ("decisions/second", "type: Decision\ntitle: Use React\ncommitment: decided"),
        ("tensions/clash", "type: Tension\ntitle: They are rivals\nbetween: [first, second]"),
    ] {
        world.write(&format!(".forge/model/{name}.md"), format!("---\n{fields}\n---\n"));
    }
    let page = Page::of(&world);
    page.call("resolve", page.seen(json!({"id": "clash", "keep": "second"})));
    assert_eq!(world.live("decisions"), ["decided: Use React"]);
}

#[test]
fn the_shape_links_entries_by_id_or_name_once() {
    let world = World::project();
    let shape = json!({
        "shape_version": 1,
        "surfaces": [{"id": "cart", "name": "Cart", "purpose": "Buying", "connectedCapabilities": ["pay", "unknown"]}],
        "capabilities": [{"id": "pay", "name": "Take payment", "purpose": "Charging", "solves": "Money", "surfacedIn": ["Cart"]}],
        "parts": [{"id": "ledger", "name": "Ledger", "role": "Books", "supports": ["take payment"]}],
    });
    world.write(".forge/shape.json", shape.to_string());
    let links = Page::of(&world).view("shape", json!({}))["links"].take();
    assert_eq!(
        links,
        json!([{"from": "surface cart", "to": "capability pay"}, {"from": "capability pay", "to": "part ledger"}])
    );
}
