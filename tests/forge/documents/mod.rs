//! ADRs and rule files, read in place.

mod adopt;
mod adrs;
mod rules;

use serde_json::{Value, json};

use crate::world::World;

/// The records of one list whose words are in an ADR or a rule file, by their source.
fn in_place(world: &World, list: &str) -> Vec<Value> {
    let mut records = world.json(&["model"])[list].as_array().unwrap().clone();
    records.retain(|record| record["source"].as_str().is_some_and(|source| source != "stated"));
    records.sort_by_key(|record| record["source"].to_string());
    records
}

fn remember(world: &World, item: Value) -> Value {
    world.call("forge_remember", json!({"records": [item]}))["records"][0].take()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
fn reading_writes_nothing_and_follows_each_change() {
    let world = World::repository();
    let deep = "a/b/c/d/e/f/docs/adr/0001-use-nats.md";
    for path in ["AGENTS.md", "node_modules/x/AGENTS.md", "ignored/AGENTS.md", "inner/AGENTS.md"] {
        world.write(path, "- Never log a token\n");
    }
    world.write(deep, "# Use NATS\n\nIt is small.\n");
    world.write(".gitignore", "ignored\n");
    world.commit();
    world.at("inner").git(&["init", "-q"]);
    let sources = || {
        ["constraints", "decisions"].map(|list| crate::world::column(&in_place(&world, list).into(), "source")).concat()
    };
    world.git(&["rm", "-rq", "--cached", "inner"]);
    world.git(&["commit", "-qm", "Apart"]);
    assert_eq!(sources(), ["AGENTS.md:1", deep]);
    assert_eq!(world.git(&["status", "--porcelain"]).trim(), "?? inner/");

    world.write("AGENTS.md", "\n\n- Never log a token\n");
    world.write("web/CLAUDE.md", "- Never fetch in a component\n");
    std::fs::remove_file(world.path(deep)).unwrap();
    assert_eq!(sources(), ["AGENTS.md:3", "web/CLAUDE.md:1"]);
}

#[test]
fn setup_says_what_it_found_and_its_own_block_is_no_rule() {
    let world = World::empty();
    world.git(&["init", "-q"]);
    world.write("CLAUDE.md", "- Never log a token\n- Always run the linter\n");
    world.write("docs/adr/1-use-nats.md", "# Use NATS\n\n## Decision\n\nEvents go through NATS.\n");
    assert!(world.ok(&["setup", "--client", "claude-code"]).contains("Found 1 ADR and 2 rules in `CLAUDE.md`"));
    assert!(world.read("CLAUDE.md").contains("forge_remember"));
    let brief = world.start("one");
    assert!(brief.contains("- Use NATS — Events go through NATS. (adr_") && !brief.contains("token"), "{brief}");
}

#[test]
fn doctor_names_what_it_cannot_understand_and_that_binds_nobody() {
    let world = World::repository();
    world.write("adr/1-latin.md", b"# Caf\xe9\n\nText.\n");
    world.write("adr/2-empty.md", "# Nothing\n");
    world.write("adr/3-odd.md", "# Odd\n\nStatus: simmering\n\n## Decision\n\nWe will not use Redis.\n");
    world.write("AGENTS.md", "<<<<<<< ours\n- Use tabs\n=======\n- Use spaces\n>>>>>>> theirs\n");
    world.write("GEMINI.md", "- Never repeat yourself\n".repeat(30_000));
    let shown = world.show(&["doctor"]);
    for cause in [
        "1-latin.md`: line 1",
        "2-empty.md`: it has no text",
        "3-odd.md`: its status \"simmering\"",
        "AGENTS.md`: line 1: it holds Git",
        "GEMINI.md`: it is larger",
    ] {
        assert!(shown.contains(cause), "{cause}\n{shown}");
    }
    assert_eq!((world.live("decisions"), world.live("constraints")), (vec!["leaning: Odd".to_owned()], vec![]));
}

#[test]
fn a_status_in_forges_own_file_is_read_the_same_way() {
    let world = World::project();
    for (status, wanted) in [
        ("Accepted", "decided"),
        ("proposed", "leaning"),
        ("simmering", "leaning"),
        ("superseded by 7", ""),
        ("rejected", ""),
    ] {
        world.write(
            ".forge/model/decisions/a.md",
            format!("---\ntype: Decision\ntitle: Use NATS\nstatus: {status}\n---\n"),
        );
        assert_eq!(world.live("decisions").concat().replace(": Use NATS", ""), wanted, "{status}");
    }
    world.write(".forge/model/rejections/b.md", "---\ntype: Rejection\ntitle: No Redis\nstatus: rejected\n---\n");
    assert_eq!(world.live("rejections"), ["decided: No Redis"]);
}
