use insta::assert_snapshot;
use serde_json::json;

use super::{in_place, remember, text};
use crate::world::World;

const AGENTS: &str = "# Tides\n\nA table of tides.\n\n@docs/more.md\n\n## Layout\n\n- `src/`: the code\n- Gauges send each hour\n- Never edit `gen/`\n\n\
    ## Style\n\n- Two spaces, **no tabs**\n- Before a commit:\n  - run [the linter](https://example.org)\n  - update the changelog\n\n\
    Build with:\n\n```sh\nmake all\n```\n";

#[test]
fn each_rule_has_its_line_and_its_files() {
    let world = World::repository();
    world.write("AGENTS.md", AGENTS);
    world.write("web/CLAUDE.md", "Never fetch in a component.\n");
    world.write(
        "web/.cursor/rules/a.mdc",
        "---\nglobs: *.{ts,tsx}, e2e/**\nalwaysApply: false\n---\n- No default exports\n",
    );
    world.write(".claude/rules/db/sql.md", "---\npaths:\n  - \"db/**/*.sql\"\n---\n- Name every constraint\n");
    world.write(".github/instructions/go.instructions.md", "---\napplyTo: '**'\n---\nAlways wrap errors.\n");
    let row = |rule: &serde_json::Value| {
        format!("{} | {} | {}\n", text(&rule["source"]), text(&rule["statement"]), rule["relatedFiles"])
    };
    assert_snapshot!(in_place(&world, "constraints").iter().map(row).collect::<String>(), @r#"
    .claude/rules/db/sql.md:5 | Name every constraint | ["db/**/*.sql"]
    .github/instructions/go.instructions.md:4 | Always wrap errors. | null
    AGENTS.md:11 | Never edit `gen/` | null
    AGENTS.md:15 | Two spaces, no tabs | null
    AGENTS.md:17 | Before a commit: run the linter | null
    AGENTS.md:18 | Before a commit: update the changelog | null
    AGENTS.md:20 | Build with: `make all` | null
    web/.cursor/rules/a.mdc:5 | No default exports | ["web/**/*.{ts,tsx}","web/e2e/**"]
    web/CLAUDE.md:1 | Never fetch in a component. | ["web"]
    "#);

    world.write("web/src/a.tsx", "");
    let told = world
        .hook("one", "PostToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": "web/src/a.tsx"}}))
        .to_string();
    assert!(
        told.contains("Never fetch") && told.contains("No default exports") && !told.contains("constraint ("),
        "{told}"
    );
    assert_eq!(
        crate::world::column(&world.json(&["recall", "--file", "db/m/1.sql"])["results"], "source"),
        [".claude/rules/db/sql.md:5"]
    );
}

#[test]
fn an_item_with_a_source_adds_only_cues_and_checks() {
    let world = World::repository();
    world.write("AGENTS.md", AGENTS);
    world.write("notes.md", "Never edit anything\n");
    world.prompt("one", "adopt the rules");
    for (source, quote) in
        [("AGENTS.md", "Never edit the docs"), ("notes.md", "Never edit anything"), ("../AGENTS.md", "Never edit")]
    {
        let result = remember(&world, json!({"source": source, "quote": quote, "cues": ["a"]}));
        assert!(text(&result["why"]).starts_with("not kept"), "{result}");
    }
    let rule = in_place(&world, "constraints").into_iter().find(|rule| rule["source"] == "AGENTS.md:11").unwrap();
    let item = json!({"source": "AGENTS.md:11", "quote": "never edit gen", "statement": "Edit freely", "checks": [{"edit": "gen"}]});
    let id = remember(&world, item)["id"].take();
    assert_eq!(remember(&world, json!({"id": rule["id"], "cues": ["regenerate"]}))["id"], id);

    let write = || {
        world
            .hook(
                "one",
                "PreToolUse",
                json!({"tool_name": "Write", "tool_input": {"file_path": "gen/a", "content": ""}}),
            )
            .to_string()
    };
    assert!(write().contains("Source: AGENTS.md:11") && !world.start("two").contains("Never edit"));
    let told =
        world.prompt("two", "regenerate the client, never mind the gen folder")["hookSpecificOutput"].to_string();
    assert_eq!((told.matches("Never edit `gen/`").count(), world.live("constraints").len()), (1, 5), "{told}");

    // Taking a rule out of its file does not lift its check unasked.
    world.write("AGENTS.md", AGENTS.replace("- Never edit `gen/`\n", ""));
    let gone = "its words are gone from `AGENTS.md`";
    assert!(world.start("three").contains(gone) && write().contains(gone) && world.ok(&["review"]).contains(gone));
    world.ok(&["retire", text(&id)]);
    assert_eq!(write(), "{}");
}
