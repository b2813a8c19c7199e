//! Crawls and registered sources, against a site on loopback.

use std::process::Stdio;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use forge_mocks::http::{self, Response};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, World, column};

const SOURCE: &str = "../.okfy/sources/tides";

/// A manual of two pages, whose answers can be held back.
struct Manual {
    server: http::Server,
    shared: Arc<(Mutex<Edition>, Condvar)>,
}

struct Edition {
    /// What the gauge is bolted to. Without it, the site is down.
    word: Option<&'static str>,
    is_held: bool,
}

impl Manual {
    fn start() -> Self {
        let shared = Arc::new((Mutex::new(Edition { word: Some("pile"), is_held: false }), Condvar::new()));
        let served = shared.clone();
        let server = http::Server::start(move |request| {
            let edition = served.1.wait_while(served.0.lock().unwrap(), |edition| edition.is_held).unwrap();
            let html = match (request.path.as_str(), edition.word) {
                (_, None) => return Response::new(501, ""),
                ("/", _) => "<h1>Tides</h1><p>See <a href=mounting.html>mounting</a> and <a href=lost>more</a>.".into(),
                ("/mounting.html", Some(word)) => format!("<h1>Mounting</h1><p>Bolt the gauge to the {word}."),
                _ => return Response::new(404, ""),
            };
            Response::new(200, html).header("content-type", "text/html")
        });
        Self { server, shared }
    }

    fn set(&self, word: Option<&'static str>, is_held: bool) {
        *self.shared.0.lock().unwrap() = Edition { word, is_held };
        self.shared.1.notify_all();
    }

    fn add(&self, world: &World, name: &str, flags: &[&str]) -> Value {
        world.json(&[&["docs", "add", name, &self.server.url(), "--allow-private-network"], flags].concat())
    }

    /// Registers `tides` so that it is stale at once, and may be refreshed at any time.
    fn add_stale(&self, world: &World, mode: &str) {
        self.add(world, "tides", &["--refresh-mode", mode, "--max-age", "0s", "--min-refresh-interval", "0s"]);
    }

    fn show(&self, world: &World, arguments: &[&str]) -> String {
        world.show(arguments).replace(&self.server.url(), "SITE")
    }
}

impl Drop for Manual {
    fn drop(&mut self) {
        self.set(None, false);
    }
}

#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

fn status(world: &World) -> Value {
    world.json(&["docs", "sources"])[0]["status"].take()
}

/// The JSON of a command that must fail with this exit code.
#[track_caller]
fn failure(world: &World, code: i32, arguments: &[&str]) -> Value {
    let output = world.forge(&[&["--json", "docs"], arguments].concat());
    assert_eq!(output.status.code(), Some(code), "{}", String::from_utf8_lossy(&output.stdout));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_crawl_writes_a_valid_bundle_and_says_why_a_page_is_missing() {
    let (world, manual) = (World::empty(), Manual::start());
    let url = manual.server.url();
    assert_snapshot!(manual.show(&world, &["docs", "crawl", &url, "--out", "out"]), @r"
    exit 1
    -- stderr
    error: cannot crawl `SITE/`: `127.0.0.1` is a private address
    hint: if you trust the site, `--allow-private-network` permits it
    ");
    assert!(manual.server.requests().is_empty());
    let crawl = |more: &[&str]| {
        manual.show(&world, &[&["docs", "crawl", &url, "--out", "out", "--allow-private-network"], more].concat())
    };
    assert!(crawl(&["--dry-run"]).contains("written\nSITE/\nSITE/mounting.html\n") && !world.path("out").exists());
    assert_snapshot!(crawl(&["--stable-timestamps"]), @r"
    exit 0
    Pages: 2 fetched, 0 skipped, 1 failed
    Concepts: 2 written
    Output: out
    -- stderr
    warning: failed SITE/lost: the server answered 404 Not Found
    hint: try it with `forge docs search QUERY out`
    ");
    assert_snapshot!(world.read("out/mounting.md").replace(&url, "SITE"), @r#"
    ---
    type: "Concept"
    title: "Mounting"
    description: "Bolt the gauge to the pile."
    resource: "SITE/mounting.html"
    tags:
      - "mounting"
    timestamp: "2026-06-14T00:00:00.000Z"
    generated:
      at: "2026-06-14T00:00:00.000Z"
      by: "process:forge"
    ---
    # Mounting

    Bolt the gauge to the pile.
    "#);
    assert_eq!(world.json(&["docs", "check", "out"])["status"], "fresh");
    assert!(crawl(&[]).contains("error: `out` is not empty"));
}

#[test]
fn a_source_is_added_checked_updated_and_removed() {
    let (world, manual) = (World::empty(), Manual::start());
    assert_eq!(manual.add(&world, "tides", &[])["conceptCount"], 2);
    assert_eq!(
        world.read_json(&format!("{SOURCE}/source.json"))["refresh"],
        json!({"mode": "stale-while-refresh", "maxAgeSeconds": 86400, "minIntervalSeconds": 900})
    );
    assert_eq!(world.json(&["docs", "check", "tides"])["status"], "fresh");
    assert_eq!(failure(&world, 1, &["check", "tides", "--max-age", "0s"])["status"], "stale");
    assert_eq!(failure(&world, 2, &["check", "waves"])["error"]["hint"], "the sources are `tides`");

    manual.set(Some("quay"), false);
    assert_eq!(world.json(&["docs", "update", "tides", "--dry-run"])["dryRunPages"].as_array().unwrap().len(), 2);
    assert_snapshot!(manual.show(&world, &["docs", "update", "tides"]), @r"
    exit 0
    Source: tides
    Status: fresh
    Pages: 2 fetched, 0 skipped, 1 failed
    Concepts: 2, from 2
    Changes: 0 added, 1 changed, 0 removed
      changed SITE/mounting.html
    -- stderr
    warning: failed SITE/lost: the server answered 404 Not Found
    ");
    assert_eq!(world.json(&["docs", "search", "quay", "tides"])["results"][0]["id"], "mounting");
    world.write(&format!("{SOURCE}/bundle/home.md"), "No frontmatter.");
    assert_eq!(failure(&world, 1, &["check", "tides"])["valid"], false);

    assert!(!world.forge(&["docs", "remove", "tides"]).status.success());
    assert_eq!(failure(&world, 1, &["remove", ".."])["removed"], false);
    (0..2)
        .for_each(|_| assert_eq!(world.json(&["docs", "remove", "tides"]), json!({"removed": true, "name": "tides"})));
    assert_eq!(world.json(&["docs", "sources"]), json!([]));
}

#[test]
fn a_failed_add_registers_a_new_name_and_leaves_an_old_one_as_it_was() {
    let (world, manual) = (World::empty().with([("OKFY_HOME", "elsewhere")]), Manual::start());
    let add = |name: &str, more: &[&str]| {
        failure(&world, 1, &[&["add", name, &manual.server.url(), "--allow-private-network"], more].concat())
    };
    world.write("mine/notes.txt", "Keep me.");
    assert_eq!(add("tides", &["--out", "mine"])["error"]["message"], "`mine` is not empty");
    manual.add(&world, "tides", &["--out", "vendor"]);
    let files = || ["source.json", "state.json"].map(|name| world.read(&format!("elsewhere/sources/tides/{name}")));
    let before = files();
    assert_eq!(add("tides", &[])["error"]["message"], "there is already a source `tides`");

    manual.set(None, false);
    assert_eq!(add("tides", &["--force", "--max-pages", "1"])["status"], "failed");
    assert_eq!(files(), before);
    add("waves", &["--out", "later"]);
    assert_eq!(column(&world.json(&["docs", "sources"]), "status"), ["fresh", "missing"]);

    manual.set(Some("pile"), false);
    world.write("later/notes.txt", "Keep me too.");
    assert!(failure(&world, 1, &["update", "waves"])["error"]["message"].as_str().unwrap().contains("not the bundle"));
    world.ok(&["docs", "remove", "tides", "-y"]);
    assert!(world.path("vendor/mounting.md").exists() && world.path("later/notes.txt").exists());
}

#[test]
fn the_hints_after_a_failed_add_lead_to_one_that_works() {
    let (world, manual) = (World::empty(), Manual::start());
    let url = manual.server.url();
    let add = |more: &[&str]| manual.show(&world, &[&["docs", "add", "tides", &url], more].concat());
    assert_snapshot!(add(&[]) + &add(&["--allow-private-network"]), @"
    exit 1
    -- stderr
    error: cannot crawl `SITE/`: `127.0.0.1` is a private address
    hint: if you trust the site, `--allow-private-network` permits it
    hint: the source is registered without pages, so add `--force` when you run this again
    exit 1
    -- stderr
    error: there is already a source `tides`
    hint: it has no pages; add `--force` to replace it
    ");
    assert!(world.show(&["docs", "update", "tides"]).contains("`forge docs add NAME URL --force`"));
    assert_eq!(manual.add(&world, "tides", &["--force"])["status"], "fresh");
}

#[test]
fn validate_and_inspect_take_a_source_unless_a_folder_has_its_name() {
    let (world, manual) = (World::empty(), Manual::start());
    manual.add(&world, "tides", &[]);
    let counts = || ["validate", "inspect"].map(|verb| world.json(&["docs", verb, "tides"])["conceptCount"].take());
    assert_eq!(counts(), [2, 2]);
    world.write("tides/a.md", "---\ntype: Note\n---\nOne.");
    assert_eq!(counts(), [1, 1]);
}

#[test]
fn importing_a_web_page_points_to_add() {
    let (world, manual) = (World::empty(), Manual::start());
    let page = format!("{}/index.html", manual.server.url());
    assert!(world.show(&["docs", "import", &page, "--out", "out"]).contains("`forge docs add NAME URL`"));
}

#[test]
fn a_folder_that_okfy_left_after_a_crash_is_served_and_refreshed() {
    let (world, manual) = (World::empty(), Manual::start());
    let (url, long_ago) = (manual.server.url(), "2026-06-14T00:00:00.000Z");
    let manifest = json!({
        "schemaVersion": 1, "okfyVersion": "0.3.4", "name": "tides", "kind": "website",
        "createdAt": long_ago, "updatedAt": long_ago, "source": {"seedUrl": url},
        "crawl": {"maxPages": 100, "maxDepth": 4, "include": [], "exclude": [], "sameOrigin": true,
                  "respectRobots": true, "concurrency": 4, "allowPrivateNetwork": true},
        "refresh": {"mode": "blocking", "maxAgeSeconds": 86400, "minIntervalSeconds": 900},
        "bundle": {"dir": "bundle"},
    });
    let state = json!({
        "schemaVersion": 1, "status": "refreshing", "lastCheckedAt": null, "lastRefreshStartedAt": long_ago,
        "lastRefreshCompletedAt": null, "lastSuccessfulRefreshAt": long_ago, "nextRefreshAllowedAt": null,
        "refreshInProgress": true, "lastError": null, "bundle": null,
    });
    let write = |path: &str, text: &str| world.write(&format!("{SOURCE}/{path}"), text);
    write("source.json", &format!("\u{feff}{manifest:#}\n").replace('\n', "\r\n"));
    write("state.json", &state.to_string());
    write(".refresh.lock", &json!({"pid": 1, "createdAt": long_ago}).to_string());
    write("bundle.tmp-1/half.md", "");
    write("bundle/é.md", "---\ntype: Guide\n---\nBolt the gauge to the jetty.\n");
    write("bundle/index.md", "# Tides\n");
    assert_eq!(failure(&world, 1, &["check", "tides"])["status"], "stale");
    assert_eq!(
        world.read_json(&format!("{SOURCE}/state.json"))["bundle"]["contentHash"],
        "sha256:c789c748b64ea05a484a9858f4b1c00a9778508372dfa45e8b7483d2a6187b41"
    );
    assert_eq!(column(&world.json(&["docs", "sources"]), "name"), ["tides"]);

    assert_eq!(world.serve_docs(&["tides"]).find("jetty"), ["é"]);
    let mut server = world.serve_docs(&["tides", "--auto-refresh"]);
    let summary = server.call("bundle_summary", json!({}));
    assert_eq!([&summary["freshnessStatus"], &summary["sourceKind"], &summary["seedUrl"]], ["stale", "website", &url]);
    assert!(manual.server.requests().is_empty());
    assert_eq!(server.find("pile"), ["mounting"]);
    assert_eq!(server.call("bundle_summary", json!({}))["freshnessStatus"], "fresh");

    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&world.read_json(&format!("{SOURCE}/state.json"))), keys(&state));
    manual.add(&world, "tides", &["--force"]);
    let written = world.read_json(&format!("{SOURCE}/source.json"));
    assert_eq!((keys(&written), &written["crawl"]), (keys(&manifest), &manifest["crawl"]));
}

#[test]
fn stale_while_refresh_answers_from_the_old_bundle_until_the_new_one_is_there() {
    let (world, manual) = (World::empty(), Manual::start());
    manual.add_stale(&world, "stale-while-refresh");
    manual.set(Some("quay"), true);
    let mut server = world.serve_docs(&["tides", "--auto-refresh"]);
    assert_eq!(server.find("pile"), ["mounting"]);
    assert_eq!(server.call("bundle_summary", json!({}))["freshnessStatus"], "refreshing");
    manual.set(Some("quay"), false);
    eventually(|| server.call("bundle_summary", json!({}))["refreshInProgress"] == false);
    assert_eq!(server.find("quay"), ["mounting"]);
}

#[test]
fn the_flags_of_serve_override_the_mode_and_the_age_for_a_whole_workspace() {
    let (world, manual) = (World::empty(), Manual::start());
    for name in ["tides", "waves"] {
        manual.add(&world, name, &["--refresh-mode", "off", "--min-refresh-interval", "0s"]);
    }
    manual.set(Some("quay"), false);
    let find = |flags: &[&str]| world.serve_docs(&[&["--all", "--auto-refresh"], flags].concat()).find("quay").len();
    let asked = manual.server.requests().len();
    assert_eq!((find(&["--max-age", "0s"]), find(&["--refresh-mode", "blocking"])), (0, 0));
    assert_eq!(manual.server.requests().len(), asked);
    assert_eq!(find(&["--refresh-mode", "blocking", "--max-age", "0s"]), 2);
}

#[test]
fn a_source_without_a_bundle_is_waited_for_and_its_failure_is_told_once_in_an_interval() {
    let (world, manual) = (World::empty(), Manual::start());
    manual.add_stale(&world, "stale-while-refresh");
    std::fs::remove_dir_all(world.path(&format!("{SOURCE}/bundle"))).unwrap();
    assert_eq!(world.serve_docs(&["tides", "--auto-refresh"]).find("pile"), ["mounting"]);

    manual.set(None, false);
    failure(&world, 1, &["add", "waves", &manual.server.url(), "--allow-private-network"]);
    let asked = manual.server.requests().len();
    let error = world.serve_docs(&["waves", "--auto-refresh"]).docs_error("list_tags", json!({}));
    assert_eq!([&error["code"], &error["lastRefreshError"]["sourceName"]], ["bundle_unavailable", "waves"]);
    assert_eq!(manual.server.requests().len(), asked);

    world.write("../.okfy/sources/broken/source.json", "{");
    let mut server = world.serve_docs(&["tides", "broken"]);
    let hit = server.call("search_concepts", json!({"query": "pile"}))["results"][0].take();
    assert_eq!([&hit["ref"], &hit["sourceKind"]], ["tides:mounting", "website"]);
    assert_eq!(column(&server.call("bundle_summary", json!({}))["sources"], "freshnessStatus"), ["stale", "failed"]);
    assert_eq!(server.docs_error("list_tags", json!({"source": "waves"}))["code"], "source_not_in_workspace");
    failure(&world, 2, &["check", "broken"]);
}

#[test]
fn a_second_refresh_is_skipped_and_a_killed_one_leaves_the_bundle_and_no_lock() {
    let (world, manual) = (World::empty(), Manual::start());
    manual.add(&world, "tides", &[]);
    manual.set(Some("quay"), true);
    let mut first = world.command(FORGE).args(["docs", "update", "tides"]).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| world.read_json(&format!("{SOURCE}/state.json"))["refreshInProgress"] == true);
    assert_eq!(status(&world), "refreshing");
    let second = world.json(&["docs", "update", "tides"]);
    assert_eq!((&second["status"], &second["reason"]), (&"refreshing".into(), &"locked".into()));
    assert_eq!(failure(&world, 1, &["remove", "tides"])["removed"], false);

    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(status(&world), "fresh");
    assert_eq!(world.serve_docs(&["tides"]).find("pile"), ["mounting"]);
    manual.set(Some("quay"), false);
    assert_eq!(world.json(&["docs", "update", "tides"])["changes"]["changed"].as_array().unwrap().len(), 1);
}

#[test]
fn an_attached_source_is_a_name_that_only_the_users_own_list_gives_a_host() {
    let (world, manual) = (World::project(), Manual::start());
    manual.add_stale(&world, "blocking");
    assert_eq!(world.json(&["docs", "attach", "tides"])["attached"], "tides");
    manual.set(Some("quay"), false);
    let found = world.json(&["recall", "bolt the gauge to the pile"])["results"][0].take();
    assert_eq!([&found["id"], &found["source"]], ["tides:mounting", &format!("{}/mounting.html", manual.server.url())]);
    assert_eq!(world.json(&["docs", "search", "pile"])["total"], 1);
    assert_eq!(world.serve().find("quay"), ["mounting"]);

    assert!(world.show(&["docs", "remove", "tides"]).contains("this project has it attached"));
    assert!(world.show(&["docs", "remove", "tides", "--yes"]).contains("hint: `forge docs detach tides`"));
    assert!(world.show(&["recall", "gauge"]).contains("`tides` are left out: you have no source of that name"));
    world.ok(&["docs", "detach", "tides"]);
    let asked = manual.server.requests().len();
    world.write(".forge/config.toml", format!("[docs]\nattached = [\"{}\"]\n", manual.server.url()));
    assert_eq!(world.serve().docs_error("list_tags", json!({}))["code"], "bundle_unavailable");
    assert_eq!(manual.server.requests().len(), asked);
}
