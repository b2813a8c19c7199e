//! The bridge to Cortex.

use std::sync::{Arc, Mutex};

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::stand_in::{Graph, install};
use super::{SWITCH, eventually, shop};
use crate::world::{World, column};

fn id(number: u8) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

fn with_cortex() -> (World, Arc<Mutex<Graph>>) {
    let world = shop();
    world.write("../project-two/db.ts", "");
    let project = |number, name, folder: &str| json!({"id": id(number), "name": name, "rootPath": world.home.join(folder), "privacyLevel": "standard", "fileCount": 1, "entityCount": 3});
    let entity = |number, name, summary, file: &str, links: &[u8]| {
        let link = |other: &u8| json!({"id": id(90 + other), "type": "uses", "direction": "outgoing", "otherEntityId": id(*other), "confidence": 0.9});
        json!({
            "id": id(number), "type": "Pattern", "name": name, "summary": summary, "content": summary,
            "sourceFile": world.home.join(file), "sourceRange": {"startLine": 2, "endLine": 3}, "confidence": 0.8,
            "tags": [], "relationships": links.iter().map(link).collect::<Value>(),
        })
    };
    let entities = vec![
        entity(1, "Connection pool", "One shared MySQL pool", "project/src/pool.ts", &[2, 3]),
        entity(2, "Colours", "Output is styled by chalk", "project/src/theme.ts", &[]),
        entity(3, "Ledger", "Another project's MySQL", "project-two/db.ts", &[]),
        entity(4, "Old driver", "MySQL in a file that is gone", "project/src/gone.ts", &[]),
    ];
    let projects = vec![project(50, "two", "project-two"), project(51, "shop", "project")];
    install(&world, Graph { projects, entities, calls: Vec::new() })
}

fn from_cortex(world: &World, args: &[&str]) -> Vec<Value> {
    let matches = world.json(&[&["code"], args].concat())["matches"].take();
    assert!(column(&matches, "name").contains(&"mysql2".to_owned()));
    matches.as_array().unwrap().iter().filter(|found| found["source"] == "cortex").cloned().collect()
}

fn verdict(world: &World) -> String {
    let report: Value = serde_json::from_slice(&world.forge(&["doctor", "--json"]).stdout).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["check"] == "cortex").unwrap();
    format!("{}: {}", check["status"].as_str().unwrap(), check["message"].as_str().unwrap())
}

#[test]
fn its_matches_in_this_project_join_in_without_a_model_call() {
    let (world, graph) = with_cortex();
    assert_snapshot!(json!(from_cortex(&world, &["We will switch to PostgreSQL AND (maybe) NOT"])), @r#"[{"entityType":"Pattern","name":"Connection pool","description":"One shared MySQL pool","filePath":"src/pool.ts","line":2,"confidence":0.8,"relationships":["uses Colours"],"source":"cortex"}]"#);
    let mut tools: Vec<String> = graph.lock().unwrap().calls.iter().map(|(tool, _)| tool.clone()).collect();
    tools.dedup();
    assert_eq!(tools, ["get_status", "list_projects", "search_entities", "find_entity"]);

    // Neither these nor a hook start it, and it never runs in the repository.
    assert_eq!(from_cortex(&world, &["PostgreSQL", "--no-cortex"]), [] as [Value; 0]);
    world.prompt("one", SWITCH);
    world.ok(&["turn", "We will use Valkey for the cache."]);
    world.ok(&["recall", "MySQL"]);
    assert_eq!(world.read("../bin/starts").trim(), world.home.to_str().unwrap());
}

#[test]
fn the_server_starts_it_once_and_shows_its_matches_without_storing_them() {
    let (world, _) = with_cortex();
    let mut server = world.serve();
    eventually(|| server.call("forge_recall", json!({"query": "MySQL"})).to_string().contains("(from Cortex)"));
    let result = server.text("forge_process_turn", json!({"text": SWITCH}));
    assert!(
        result.contains("[PATTERN] Connection pool: One shared MySQL pool (from Cortex) (src/pool.ts:2)"),
        "{result}"
    );
    assert_eq!(world.read("../bin/starts").lines().count(), 1);
    assert!(!world.ok(&["model", "--json"]).contains("Connection pool"));
}

#[test]
fn doctor_says_why_it_is_not_connected_and_the_index_still_answers() {
    let (world, graph) = with_cortex();
    let mut verdicts = vec![verdict(&world)];
    let changes: [&dyn Fn(&mut Graph); 4] = [
        &|graph| graph.projects[1]["privacyLevel"] = "sensitive".into(),
        &|graph| graph.projects.truncate(1),
        &|graph| graph.entities.clear(),
        &|_| world.write("../bin/broken", "Error: the database is locked\n"),
    ];
    for change in changes {
        change(&mut graph.lock().unwrap());
        verdicts.push(verdict(&world));
        assert_eq!(from_cortex(&world, &["PostgreSQL"]), [] as [Value; 0]);
    }
    // A repository cannot bring its own.
    std::fs::copy(world.path("../bin/cortex"), world.path("cortex")).unwrap();
    verdicts.push(verdict(&world.with([("PATH", ".:bin:/usr/bin:/bin")])));
    assert_snapshot!(verdicts.join("\n"), @r"
    ok: connected to its project `shop` (entities: 3)
    warn: not connected: Cortex marks `shop` as sensitive, so its text is kept from agents
    warn: not connected: Cortex has no project that holds this folder
    warn: not connected: Cortex's graph is empty
    warn: not connected: Cortex ended before answering `initialize`: Error: the database is locked
    ok: not on PATH, so code context comes from the built-in index alone
    ");
    assert!(
        world
            .show(&["code", "PostgreSQL"])
            .contains("warning: Cortex ended before answering `initialize`: Error: the database is locked")
    );
}
