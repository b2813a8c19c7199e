//! `forge import transcripts`.

use std::path::Path;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{World, column};

const DECISION: &str = "Final decision for this project: we use PostgreSQL for the orders database.";

fn claude_folder(world: &World) -> String {
    let name = world.directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("{}/.claude/projects/{name}", world.home.display())
}

fn write_conversation(world: &World, name: &str, messages: &[(&str, Value)]) {
    let line = |(at, (role, content)): (usize, &(&str, Value))| {
        let (uuid, time) = (format!("{name}-{at}"), "2026-03-01T10:00:00.000Z");
        let line = json!({"type": role, "uuid": uuid, "sessionId": name, "timestamp": time, "cwd": world.directory, "message": {"content": content}});
        format!("{line}\n")
    };
    world.write(
        &format!("{}/{name}.jsonl", claude_folder(world)),
        messages.iter().enumerate().map(line).collect::<String>(),
    );
}

#[test]
fn old_prompts_become_dated_candidates_once() {
    let world = World::repository();
    write_conversation(&world, "old", &[("user", json!("run the tests")), ("user", json!(DECISION))]);
    let file = format!("{}/old.jsonl", claude_folder(&world));
    world.write(&file, world.read(&file) + "{\"type\": \"user\", \"message\": {cut off\n");
    assert_eq!(world.json(&["import", "transcripts", "--dry-run"])["candidates"], 1);
    assert_snapshot!(world.show(&["import", "transcripts"]), @"
    exit 0
    Read 2 prompts in 1 transcript, and skipped 1 broken line
    Added 1 candidate
    -- stderr
    hint: `forge review` goes through them
    ");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert!(!world.ok(&["brief"]).contains("PostgreSQL"));
    assert_eq!(column(&world.json(&["review"])["items"], "created"), ["2026-03-01T10:00:00.000Z"]);
    assert_eq!(world.json(&["import", "transcripts"])["candidates"], 0);

    world.ok(&["approve", "PostgreSQL"]);
    assert_eq!(world.json(&["model"])["decisions"][0]["provenance"]["extractedAt"], "2026-03-01T10:00:00.000Z");
    world.ok(&["retire", "PostgreSQL"]);
    assert_eq!(world.json(&["import", "transcripts"])["candidates"], 0);
}

#[test]
fn what_a_hook_captured_or_injected_is_not_imported() {
    let world = World::project();
    world.prompt("live", DECISION);
    // Corrected, so that only the prompt itself can tell that it is known.
    let file = world.file_of(&column(&world.json(&["model"])["decisions"], "id")[0]);
    world.write(&file, world.read(&file).replace("PostgreSQL for the orders database", "SQLite"));
    write_conversation(&world, "live", &[("user", json!(DECISION)), ("user", json!(world.ok(&["brief"])))]);
    let imported = world.json(&["import", "transcripts"]);
    assert_eq!((&imported["turns"], &imported["candidates"]), (&json!(2), &json!(0)));
}

#[test]
fn a_transcript_whose_prompts_have_an_unknown_shape_is_named() {
    let world = World::project();
    write_conversation(
        &world,
        "odd",
        &[("human", json!(DECISION)), ("assistant", json!([{"type": "text", "text": "Done."}]))],
    );
    let shown = world.show(&["import", "transcripts"]);
    assert!(shown.contains("odd.jsonl") && shown.contains("no user turns"), "{shown}");
}

#[test]
fn each_sample_transcript_gives_its_prompts() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/agents/tests/samples/transcripts");
    for case in std::fs::read_dir(samples).unwrap().map(|entry| entry.unwrap().path()) {
        let world = World::project();
        let is_codex = case.file_name().unwrap().to_str().unwrap().starts_with("codex");
        let folder = if is_codex { "../.codex/sessions/2026/09/01".to_owned() } else { claude_folder(&world) };
        let mut files: Vec<_> = std::fs::read_dir(&case).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        for file in files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "jsonl")) {
            let text = String::from_utf8_lossy(&std::fs::read(file).unwrap())
                .replace("/home/dev/tide-app", world.directory.to_str().unwrap());
            world.write(&format!("{folder}/{}", file.file_name().unwrap().to_str().unwrap()), text);
        }
        let expected: Value = serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
        let count = |list: &str| expected[list].as_array().map_or(0, Vec::len);
        assert_eq!(world.json(&["import", "transcripts"])["turns"], count("turns") + count("answers"), "{case:?}");
    }
}

#[test]
fn every_worktree_is_read_from_any_and_a_nested_repository_is_not() {
    let world = World::repository();
    world.commit();
    world.git(&["worktree", "add", "-q", "../task"]);
    let (task, nested) = (world.at(world.home.join("task").to_str().unwrap()), world.at("vendor/lib"));
    nested.git(&["init", "-q"]);
    for (name, place) in [("main", &world), ("task", &task), ("below", &world.at("src")), ("nested", &nested)] {
        write_conversation(place, name, &[("user", json!("run the tests"))]);
    }
    for checkout in [&world, &task] {
        assert_eq!(checkout.json(&["import", "transcripts"])["turns"], 3);
    }
}
