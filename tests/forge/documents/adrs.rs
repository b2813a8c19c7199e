use insta::assert_snapshot;
use serde_json::json;

use super::{in_place, remember, text};
use crate::world::{World, column};

const NYGARD: &str = "# 2. Keep tides in SQLite\n\nDate: 2031-05-01\n\n## Status\n\nAccepted\n\n## Context\n\nGauges are offline for weeks.\n\n\
    ## Decision\n\nEach gauge has one file.\n\n## Consequences\n\nNo server.\n";

#[test]
fn each_form_gives_its_title_status_reason_and_rejected_options() {
    let world = World::repository();
    for (path, text) in [
        (
            "doc/adr/0001-keep-tides-in-csv.md",
            "# 1. keep-tides-in-csv\n\n## Status\n\n~~Accepted~~\n\nSuperceded by [2](0002-sqlite.md)\n\n## Decision\n\nFlat files.\n",
        ),
        ("doc/adr/0002-sqlite.md", NYGARD),
        (
            "doc/adr/0003-map.md",
            "---\nstatus: accepted\n---\n# Draw the map\n\n## Considered Options\n\n* Leaflet\n* Mapbox\n\n## Decision Outcome\n\nChosen option: \"Leaflet\", because it is free.\n",
        ),
        (
            "doc/adr/0004-units.html.md.erb",
            "---\ntitle: \"ADR-4: Metres\"\n---\n# <%= current_page.data.title %>\n\n| Date | Status |\n|-|-|\n| 2031-06-01 | 🤔 Under review |\n\n## Decision\n\nNo feet.\n",
        ),
        (
            "doc/adr/0005-maps/index.md",
            "# Vector maps\n\n**Status:** Accepted\n**Supersedes:** ADR-0003\n\n## Decision\n\nTiles are vectors.\n",
        ),
        (
            "doc/adr/0006-radio.md",
            "# Radio\n\n- Status: proposed\n- Supersedes [2](0002-sqlite.md)\n\n## Decision\n\nGauges send each hour.\n",
        ),
        ("doc/adr/README.md", "# Decisions\n\nStatus: all of them.\n"),
        ("doc/adr/template.md", "# Title\n\n## Status\n\nproposed | accepted\n"),
        (
            "lib/decisions/0001-clock.rst",
            "\u{feff}0001 Use UTC\r\n############\r\n\r\nStatus\r\n******\r\n\r\n**Deprecated** *2031-01-01*\r\n\r\nDecision\r\n********\r\n\r\nAll in ``UTC``.\r\n",
        ),
        (
            "site/ADR007-cdn.adoc",
            "= ADR007: A CDN\n:status: rejected\n\n* Status: {status}\n\n== Decision Outcome\n\nServe from the edge.\n",
        ),
        ("src/decisions/about.md", "# The decisions screen\n\nIt lists them.\n"),
    ] {
        world.write(path, text);
    }
    let row = |adr: &serde_json::Value| {
        let status = adr["status"].as_str().unwrap_or(text(&adr["commitment"]));
        format!(
            "{} | {status} | {} | {:?} | {}\n",
            text(&adr["source"]),
            text(&adr["statement"]),
            text(&adr["rationale"]),
            adr["alternatives"]
        )
    };
    assert_snapshot!(in_place(&world, "decisions").iter().map(row).collect::<String>(), @r#"
    doc/adr/0001-keep-tides-in-csv.md | superseded | keep tides in csv | "Flat files." | []
    doc/adr/0002-sqlite.md | decided | Keep tides in SQLite | "Each gauge has one file.\nContext: Gauges are offline for weeks." | []
    doc/adr/0003-map.md | superseded | Draw the map | "Chosen option: \"Leaflet\", because it is free." | ["Mapbox"]
    doc/adr/0004-units.html.md.erb | leaning | Metres | "No feet." | []
    doc/adr/0005-maps/index.md | decided | Vector maps | "Tiles are vectors." | []
    doc/adr/0006-radio.md | leaning | Radio | "Gauges send each hour." | []
    lib/decisions/0001-clock.rst | retired | Use UTC | "All in `UTC`." | []
    site/ADR007-cdn.adoc | retired | A CDN | "Serve from the edge." | []
    "#);
}

#[test]
fn why_a_prompt_and_related_answer_from_an_adr() {
    let world = World::repository();
    world.write("doc/adr/0001-csv.md", "# Keep tides in CSV\n\nStatus: superseded by ADR 2\n");
    world.write("doc/adr/0002-sqlite.md", NYGARD);
    assert_snapshot!(world.show(&["why", "sqlite"]), @r"
    exit 0
    adr_ved2qp3km6  decision, decided, TIME, doc/adr/0002-sqlite.md
      Keep tides in SQLite
      Each gauge has one file.
      Context: Gauges are offline for weeks.
      created: TIME
      supersedes: adr_1vssfnf0a3

    Relations
      Replaces: Keep tides in CSV (superseded decision, adr_1vssfnf0a3)
    ");
    assert!(world.prompt("one", "move the gauges off sqlite").to_string().contains("doc/adr/0002-sqlite.md)"));

    world.prompt("one", "from now on we keep tides in DuckDB");
    let item = json!({"kind": "decision", "statement": "We keep tides in DuckDB", "quote": "we keep tides in DuckDB"});
    let result = world.call("forge_remember", json!({"records": [item]}));
    let adr = &column(&result["related"], "id")[0];
    assert!(world.show(&["retire", adr]).contains("is read from `doc/adr/0002-sqlite.md`, which Forge never writes"));
    remember(&world, json!({"id": result["records"][0]["id"], "quote": item["quote"], "supersedes": [adr]}));
    assert_eq!(world.live("decisions"), ["decided: We keep tides in DuckDB"]);
    let answer = world.prompt("two", "is sqlite still there?")["hookSpecificOutput"].to_string();
    assert!(!answer.contains(adr.as_str()), "{answer}");
    assert_eq!(world.read("doc/adr/0002-sqlite.md"), NYGARD);
}

#[test]
fn an_adrs_checks_end_with_it() {
    let world = World::repository();
    world.write("doc/adr/0002-sqlite.md", NYGARD);
    remember(
        &world,
        json!({"source": "doc/adr/0002-sqlite.md", "quote": "No server.", "checks": [{"command": "psql"}]}),
    );
    let outcome = || world.show(&["check", "--try", "psql"]);
    assert!(outcome().contains("would be refused") && in_place(&world, "decisions").len() == 1);
    world.write("doc/adr/0002-sqlite.md", NYGARD.replace("Accepted", "Deprecated"));
    assert!(outcome().contains("It would run") && world.live("decisions").is_empty());
}

#[test]
fn an_adopted_adr_comes_up_with_its_decision_until_it_ends() {
    let world = World::repository();
    world.write("doc/adr/0002-sqlite.md", NYGARD);
    remember(&world, json!({"source": "doc/adr/0002-sqlite.md", "quote": "No server.", "cues": ["persist"]}));
    let reminder = |conversation| world.prompt(conversation, "persist the readings").to_string();
    assert!(reminder("one").contains("Keep tides in SQLite — Each gauge has one file."));
    world.write("doc/adr/0002-sqlite.md", NYGARD.replace("Accepted", "Deprecated"));
    assert!(!reminder("two").contains("SQLite"));
}
