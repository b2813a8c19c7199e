//! `docs map` and `docs activate`. What the Inspector shows is tested in a browser, in tests/browser.

use serde_json::{Value, json};

use crate::world::{Server, World, column};

fn manual() -> World {
    let world = World::empty();
    world.write_all(&[
        ("in/Gauge.md", "# Gauge\n\nSee [[Pump]], [[Valve]] and [[Lost]]. `</script><!--` & so on."),
        ("in/Pump.md", "# Pump\n\nPrime the impeller, then read the [[Gauge]]."),
        ("in/Valve.md", "# Valve\n\nKeep it shut."),
        ("in/Winter.md", "---\nstatus: deprecated\n---\n# Winter\n\nDrain the [pipes](pipes.md)."),
    ]);
    world.import(&[]);
    world
}

fn embedded_report(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"<script id="okfy-inspector-report" type="application/json">"#).unwrap();
    let (json, _) = rest.split_once("</script>").unwrap();
    assert!(!json.contains(['<', '>', '&']), "{json}");
    serde_json::from_str(json).unwrap()
}

fn failure(world: &World, arguments: &[&str]) -> String {
    let output = world.forge(arguments);
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_report_of_a_bundle_has_okfys_shape_and_is_the_one_in_the_file() {
    let world = manual();
    let report = world.json(&["docs", "map", "out"]);
    assert!(!world.path("okfy-inspector.html").exists());
    assert_eq!(report["target"], json!({"kind": "bundle", "bundleDir": world.path("out")}));
    assert_eq!(column(&report["concepts"], "ref"), ["gauge", "pump", "valve", "winter"]);
    let gauge = &report["concepts"][0];
    assert_eq!((&gauge["outbound"], &gauge["backlinks"]), (&json!(["pump", "valve"]), &json!(["pump"])));
    assert_eq!(gauge["citation"], json!({"ref": "gauge", "conceptPath": "gauge.md", "sourceResource": "Gauge.md"}));
    assert_eq!((&gauge["status"], &report["concepts"][3]["status"]), (&Value::Null, &json!("deprecated")));
    assert_eq!(column(&report["edges"], "to"), ["pump", "valve"]);
    let readiness = &report["readiness"];
    let figures = ["validationStatus", "conceptCount", "warningCount", "brokenLinkCount", "orphanConcepts"];
    assert_eq!(json!(figures.map(|key| &readiness[key])), json!(["valid", 4, 2, 1, ["winter"]]));
    let codes = column(&report["sources"][0]["validationIssues"], "code");
    assert_eq!(codes, ["unresolved_wikilink", "broken_internal_link"]);

    world.write("okfy-inspector.html", "older");
    world.ok(&["docs", "map", "out"]);
    world.ok(&["docs", "map", "out", "--out", "new/folder/docs.html"]);
    assert_eq!(embedded_report(&world.read("okfy-inspector.html")), report);
    assert!(world.read("new/folder/docs.html") == world.read("okfy-inspector.html"));
    assert!(failure(&world, &["docs", "map", "out", "--out", "in"]).contains("it is not a regular file"));
}

#[test]
fn the_examples_of_a_workspace_are_calls_that_its_server_answers() {
    let world = manual();
    world.write("out/bad.md", "---\ntype: [\n---\n");
    let report = world.json(&["docs", "map", "in", "out"]);
    assert_eq!(report["target"], json!({"kind": "workspace", "sourceNames": ["in", "out"]}));
    assert_eq!(column(&report["sources"], "validationStatus"), ["valid", "invalid"]);
    assert_eq!(report["concepts"][0]["outbound"], json!(["in:Pump", "in:Valve"]));
    assert_eq!(column(&report["edges"], "sourceName"), ["in", "in", "out", "out"]);
    let mut server = world.serve_docs(&["in", "out"]);
    let answers = column(&report["agentPreview"]["sequence"], "example").into_iter().map(|example| {
        let (tool, arguments) = example.trim_end_matches(')').split_once('(').unwrap();
        server.call(tool, serde_json::from_str(arguments).unwrap())
    });
    assert_eq!(answers.last().unwrap()["ref"], "in:Gauge");
}

#[test]
fn a_packet_proves_a_task_and_holds_a_command_that_serves() {
    let world = manual();
    let activate = ["docs", "activate", "out", "--client", "codex", "--task", "prime the impeller"];
    let manifest = world.json(&activate);
    let expected =
        json!({"query": "prime the impeller", "searchResultCount": 1, "readRef": "pump", "citation": "Pump.md"});
    assert_eq!(manifest["proof"], expected);
    let proof = world.read_json("okfy-activation/okfy-proof.json");
    assert!(proof["read"]["result"]["bodyPreview"].as_str().unwrap().contains("Prime the impeller"));
    assert_eq!(proof["neighbors"]["result"], json!({"outbound": ["gauge"], "backlinks": ["gauge"]}));
    let activation = &embedded_report(&world.read("okfy-activation/okfy-inspector.html"))["activation"];
    assert_eq!(activation["files"], manifest["files"]);
    let page = world.read("okfy-activation/okfy-setup.md");
    assert!(page.contains("```toml\n[mcp_servers.out_okf]\n") && page.contains("which cites \"Pump.md\""), "{page}");

    let arguments = manifest["command"]["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let mut launch = world.at("in").command(env!("CARGO_BIN_EXE_forge-mcp"));
    assert_eq!(Server::start(launch.args(arguments)).initialised().find("shut"), ["valve"]);

    let proof_of =
        |more: &[&str]| world.json(&[&["docs", "activate", "--force", "out"], more].concat())["proof"].take();
    assert_eq!(proof_of(&["in"])["readRef"], "out:gauge");
    assert_eq!(proof_of(&["--task", "zeppelin"])["readRef"], Value::Null);
    assert_eq!(world.read_json("okfy-activation/okfy-proof.json")["neighbors"], Value::Null);
}

#[test]
fn a_packet_never_replaces_docs_or_unasked_files() {
    let world = manual();
    world.write("mine/notes.txt", "kept");
    assert!(failure(&world, &["docs", "activate", "out", "--out", "mine"]).contains("is not empty"));
    for out in ["out", "out/packet", "in/../out/packet", "."] {
        assert!(failure(&world, &["docs", "activate", "out", "--force", "--out", out]).contains("overlaps the docs"));
    }
    let below = world.at("mine");
    assert!(failure(&below, &["docs", "activate", "../out", "--force", "--out", "."]).contains("working directory"));
    assert_eq!(world.read("mine/notes.txt"), "kept");
    assert!(world.path("out/gauge.md").exists() && !world.path("out/packet").exists());
}
