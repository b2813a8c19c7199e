//! `docs init` and `docs doctor`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use forge_mocks::http::{self, Response};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::installed::Installed;
use crate::world::{Server, column};

fn site() -> http::Server {
    http::Server::start(|request| {
        let page = match request.path.as_str() {
            "/" => "<h1>Tides</h1><p>Start with <a href='/gauge'>the gauge</a>.</p>",
            "/gauge" => "<h1>Gauge</h1><p>Bolt the stilling well to the pile.</p>",
            _ => return Response::new(404, ""),
        };
        Response::new(200, page).header("Content-Type", "text/html")
    })
}

fn init(name: &str, site: &http::Server) -> String {
    format!("docs init {name} {}/ --allow-private-network --probe-timeout 1m", site.url())
}

/// The status, then each check as `id severity`.
fn verdicts(report: &Value) -> String {
    let checks = column(&report["checks"], "id").into_iter().zip(column(&report["checks"], "severity"));
    let checks: Vec<String> = checks.map(|(id, severity)| format!("{id} {severity}")).collect();
    format!("{}: {}", report["status"].as_str().unwrap(), checks.join(", "))
}

#[test]
fn init_crawls_checks_and_prints_the_configuration() {
    let (world, site) = (Installed::new(), site());
    let shown = world.shown(&format!("{} --client codex", init("tide.gauge", &site)));
    assert_snapshot!(shown, @r#"
    exit 0
    Setup status: ready
    ok    source       registered: `tide.gauge`
    ok    source_home  `~/.okfy`
    ok    bundle       valid, with 2 concepts and 0 warnings
    ok    freshness    fresh; refreshed TIME
    ok    launcher     `forge-mcp` is `~/bin/forge-mcp`
    ok    mcp_probe    the server answers, with 6 tools

    For Codex, add this to ~/.codex/config.toml:
    [mcp_servers.tide_gauge_okf]
    command = "forge-mcp"
    args = ["docs", "serve", "tide.gauge", "--mcp", "--auto-refresh"]
    startup_timeout_sec = 20
    tool_timeout_sec = 60
    enabled = true

    Or run:
    codex mcp add tide_gauge_okf -- forge-mcp docs serve tide.gauge --mcp --auto-refresh

    First prompt:
    Answer from the docs on the tide_gauge_okf MCP server. Call bundle_summary to see what they cover, then search_concepts. Read only the pages or sections that you need with read_concept, follow links with get_neighbors, and cite the source_resource of each page that you use.
    "#);
    assert!(!world.home.join(".codex").exists());

    let artifact = |client: &str| {
        world.report(&format!("docs doctor tide.gauge --client {client}"))["artifacts"][0]["body"].take()
    };
    let arguments = "docs serve tide.gauge --mcp --auto-refresh";
    assert_eq!(artifact("claude"), format!("claude mcp add --transport stdio tide-gauge-okf -- forge-mcp {arguments}"));
    for (client, program) in [("cursor", json!("forge-mcp")), ("desktop", json!(world.home.join("bin/forge-mcp")))] {
        let server = json!({"command": program, "args": arguments.split(' ').collect::<Value>()});
        assert_eq!(artifact(client), format!("{:#}", json!({"mcpServers": {"tide-gauge-okf": server}})));
    }
}

#[test]
fn the_printed_command_works_from_another_home_and_off_the_path() {
    let (plain, site) = (Installed::new(), site());
    fs::remove_file(plain.home.join("bin/forge-mcp")).unwrap();
    let report = Installed(plain.with([("OKFY_HOME", "my sources")])).report(&init("tides", &site));
    let expected = "ready: source pass, source_home pass, bundle pass, freshness pass, npx pass, mcp_probe pass";
    assert_eq!(verdicts(&report), expected);
    let launch = &report["command"];
    let mut command = plain.command(launch["command"].as_str().unwrap());
    command.args(launch["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    command.current_dir(&plain.home).env("OKFY_HOME", launch["env"]["OKFY_HOME"].as_str().unwrap());
    assert_eq!(Server::start(&mut command).initialised().find("stilling"), ["gauge"]);
}

#[test]
fn each_source_of_a_workspace_is_judged_without_fetching() {
    let (world, site) = (Installed::new(), site());
    assert!(world.shown("docs doctor").contains("no source is registered"));
    ["a", "b"].iter().for_each(|name| drop(world.must(&init(name, &site))));
    let requests = site.requests().len();
    let stale = world.report("docs doctor --all --max-age 0s --probe-timeout 1m");
    assert_eq!(
        verdicts(&stale),
        "warning: source pass, source_home pass, bundle:a pass, freshness:a warn, bundle:b pass, freshness:b warn, \
         npx pass, mcp_probe pass"
    );
    assert_eq!((&stale["serverName"], &stale["sourceName"]), (&json!("all-okf"), &json!("a, b")));

    fs::remove_dir_all(world.home.join(".okfy/sources/b/bundle")).unwrap();
    assert_snapshot!(world.shown("docs doctor b"), @"
    exit 1
    Setup status: failed
    ok    source       registered: `b`
    ok    source_home  `~/.okfy`
    fail  bundle       `~/.okfy/sources/b/bundle` holds no concept
                       fix: run `forge docs update b`
    fail  freshness    missing; refreshed TIME
                       fix: run `forge docs update b`
    ok    launcher     `forge-mcp` is `~/bin/forge-mcp`
    warn  mcp_probe    skipped, since `bundle` failed
    ");
    let map = world.report("docs map --all");
    assert_eq!(column(&map["sources"], "availabilityStatus"), ["available", "unavailable"]);
    assert_eq!(map["readiness"]["freshnessStatuses"], json!({"fresh": 1, "missing": 1}));
    let proof = &world.report("docs activate a")["proof"];
    assert_eq!((&proof["readRef"], &proof["citation"]), (&json!("a:gauge"), &json!(format!("{}/gauge", site.url()))));
    assert!(world.shown("docs activate a --out ../.okfy/sources/a/packet").contains("overlaps the docs"));
    assert_eq!(site.requests().len(), requests);
}

#[test]
fn a_failed_init_still_gives_the_report() {
    let (world, site) = (Installed::new(), site());
    world.must(&init("tides", &site));
    let refused = format!("docs init other {}/", site.url());
    let gone = format!("docs init tides {}/gone --allow-private-network --force", site.url());
    for (line, cause) in [(refused, "--allow-private-network"), (init("tides", &site), "--force"), (gone, "404")] {
        let output = world.run(&format!("{line} --json"));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(verdicts(&report).starts_with("failed: source fail"), "{report:#}");
        assert!(report["checks"][0].to_string().contains(cause), "{report:#}");
    }
}

#[test]
fn the_probe_says_how_a_server_fails() {
    let (world, site) = (Installed::new(), site());
    world.must(&init("tides", &site));
    let program = world.home.join("bin/forge-mcp");
    let answer = |id: u8| format!(r#"echo '{{"jsonrpc":"2.0","id":{id},"result":{{"tools":[]}}}}'"#);
    for (script, timeout, expected) in [
        ("echo 'Welcome!'; read -r line".to_owned(), "1m", "not JSON-RPC on stdout: Welcome!"),
        ("echo 'no such flag' >&2".to_owned(), "1m", "it ended before answering `initialize`: no such flag"),
        (format!("{}; {}", answer(1), answer(2)), "1m", "has no tool `search_concepts`"),
        ("while read -r line; do :; done".to_owned(), "0s", "it did not answer within 0 s"),
    ] {
        fs::remove_file(&program).unwrap();
        fs::write(&program, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
        let report = world.report(&format!("docs doctor tides --probe-timeout {timeout}"));
        assert!(verdicts(&report).ends_with("npx pass, mcp_probe fail"), "{report:#}");
        assert!(report["checks"][5]["message"].as_str().unwrap().contains(expected), "{report:#}");
    }
}
