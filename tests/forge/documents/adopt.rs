use serde_json::json;

use super::{remember, text};
use crate::world::World;

#[test]
fn pages_come_until_all_is_read_and_a_new_rule_brings_another() {
    let world = World::repository();
    let rules: String = (0..25).map(|number| format!("- Never touch part p{number}\n")).collect();
    world.write("AGENTS.md", &rules);
    world.write("CLAUDE.md", &rules);
    world.write("adr/1-nats.md", "# Use NATS\n\nIt is small.\n");
    let counts = |flags: &[&str]| {
        let page = world.json(&[&["adopt"], flags].concat());
        (page["items"].as_u64().unwrap(), page["left"].as_u64().unwrap())
    };
    assert_eq!(
        [&[][..], &[], &["--next"], &["--next"], &["--next"], &["--next"]].map(counts),
        [(20, 5), (20, 5), (5, 0), (1, 0), (0, 0), (0, 0)]
    );
    world.write("AGENTS.md", rules + "- Always rest\n");
    let prompt = world.serve().request("prompts/get", json!({"name": "adopt"}));
    let page = text(&prompt["result"]["messages"][0]["content"]["text"]).to_owned();
    assert!(page.starts_with("Forge adopt: 1 of 1 rules") && page.contains("AGENTS.md:26] Always rest"), "{page}");

    remember(&world, json!({"source": "AGENTS.md", "quote": "Never touch part p7", "cues": ["seventh"]}));
    assert_eq!(counts(&["--restart"]), (20, 5));
}

#[test]
fn what_the_past_said_becomes_a_candidate_and_a_rewound_prompt_nothing() {
    let world = World::repository();
    let slug = world.directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = world.home.join(".claude/projects").join(slug);
    std::fs::create_dir_all(folder.join("memory")).unwrap();
    std::fs::write(folder.join("memory/MEMORY.md"), "- [Tests](tests.md): how to test\n").unwrap();
    std::fs::write(folder.join("memory/tests.md"), "---\ntype: feedback\n---\nNever mock the database in tests.\n")
        .unwrap();
    let lines = [
        ("u1", None, "user", "Hello"),
        ("a1", Some("u1"), "assistant", "Which store?"),
        ("u2", Some("a1"), "user", "We're going with MongoDB for the orders."),
        ("a2", Some("u2"), "assistant", "Fine."),
        ("u3", Some("a2"), "user", "From now on, never use joins."),
        ("u4", Some("a1"), "user", "We're going with PostgreSQL for the orders."),
    ];
    let line = |(id, parent, role, said)| json!({"type": role, "uuid": id, "parentUuid": parent, "cwd": world.directory, "message": {"content": said}});
    std::fs::write(
        folder.join("s.jsonl"),
        lines.map(|it: (&str, Option<&str>, &str, &str)| line(it).to_string()).join("\n"),
    )
    .unwrap();

    let notes = world.ok(&["adopt"]);
    assert!(
        notes.contains("1 of 1 notes") && notes.contains("- [tests.md] Never mock the database in tests.\n"),
        "{notes}"
    );
    let prompts = world.ok(&["adopt", "--next"]);
    assert!(
        prompts.contains("1 of 1 earlier") && prompts.contains("Which store?\"] We're going with PostgreSQL"),
        "{prompts}"
    );
    // Without hooks the agent's word would be taken, and with them a client may send the page as a prompt.
    for quote in ["Never mock the database in tests", "We're going with PostgreSQL for the orders"] {
        let result = remember(&world, json!({"kind": "constraint", "statement": quote, "quote": quote}));
        assert!(
            text(&result["why"]).starts_with("only a candidate: it comes from an earlier conversation"),
            "{result}"
        );
        world.prompt("one", &prompts);
    }
    assert!(world.start("two").contains("Waiting for the user in `forge review`: 2 candidates."));
}
