//! `forge import gzoo`, and what else lets a GZOO Forge user move over.

pub(crate) mod store;

use insta::assert_snapshot;
use serde_json::{Value, json};

use self::store::{GzooStore, THEN};
use crate::world::{World, column};

const IMPORT: &[&str] = &["import", "gzoo"];

fn node(world: &World, list: &str, id: &str) -> Value {
    let model = world.json(&["model"]);
    model[list].as_array().unwrap().iter().find(|node| node["id"] == id).cloned().unwrap_or_default()
}

#[test]
fn ids_levels_times_and_history_arrive_from_an_unfinished_wal() {
    let world = World::empty();
    let old = GzooStore::create(&world);
    let goal =
        json!({"statement": "Sell bread online", "commitment": "decided", "provenance": old.turn("We sell bread")});
    old.event("INTENT_UPDATED", json!({"field": "primaryGoal", "value": goal}));
    old.event("INTENT_UPDATED", json!({"field": "antiGoals", "value": [{"statement": "Cakes", "reason": "No oven"}]}));
    old.decision("dec_A-b_C", "Use PostgreSQL", "leaning");
    for (from, to) in [("leaning", "decided"), ("decided", "locked")] {
        let provenance = old.turn("Yes, commit to it");
        old.event("NODE_PROMOTED", json!({"nodeId": "dec_A-b_C", "from": from, "to": to, "provenance": provenance}));
    }
    old.decision("dec_fee", "Charge a fee", "decided");
    old.event("NODE_REJECTED", json!({"nodeId": "dec_fee", "nodeType": "decision", "reason": "Nobody pays"}));
    (0..2).for_each(|_| old.row("sess_A", -1, "SESSION_ENDED", r#"{"sessionId": "sess_A", "reason": "time_gap"}"#));
    let files = || ["forge.db", "forge.db-wal"].map(|name| std::fs::read(world.path(".forge").join(name)).unwrap());
    let before = files();

    assert_snapshot!(world.show(IMPORT), @r#"
    exit 0
    Imported "Bakery" into `~/project`
      Added to `.forge/model/`: 1 goal, 2 decisions
      Kept in the private journal: 10 events, 5 turns, 2 sessions
    -- stderr
    hint: `forge brief` shows what an agent now gets, and `forge setup` connects your agents
    "#);
    assert_eq!(files(), before);
    let (model, decision) = (world.json(&["model"]), node(&world, "decisions", "dec_A-b_C"));
    assert_eq!((&model["name"], &model["sessionIds"]), (&json!("Bakery"), &json!(["sess_Idle", "sess_A"])));
    assert_eq!(model["intent"]["antiGoals"], json!([{"statement": "Cakes", "reason": "No oven"}]));
    assert_eq!((&decision["commitment"], &decision["evidence"]), (&json!("locked"), &json!("import")));
    assert_eq!(column(&decision["promotionHistory"], "to"), ["decided", "locked"]);
    let said = "raw words behind dec_A-b_C";
    assert_eq!(
        decision["provenance"],
        json!({"sessionId": "sess_A", "turnIndex": 1, "extractedAt": THEN, "confidence": "medium", "rawTurn": said})
    );
    assert_eq!(node(&world, "decisions", "dec_fee")["status"], "retired");
    assert_snapshot!(world.show(&["events"]) + &world.show(&["why", "dec_A"]), @r#"
    exit 0
    2019-03-04 05:06:07 UTC  PROJECT_CREATED     created the project Bakery
    2019-03-04 05:06:07 UTC  INTENT_UPDATED      set primaryGoal: Sell bread online [int_Bakery]
    2019-03-04 05:06:07 UTC  INTENT_UPDATED      set antiGoals: Cakes — No oven [int_Bakery]
    2019-03-04 05:06:07 UTC  NODE_CREATED        added decision: Use PostgreSQL [dec_A-b_C]
    2019-03-04 05:06:07 UTC  NODE_PROMOTED       leaning → decided: Use PostgreSQL [dec_A-b_C]
    2019-03-04 05:06:07 UTC  NODE_PROMOTED       decided → locked: Use PostgreSQL [dec_A-b_C]
    2019-03-04 05:06:07 UTC  NODE_CREATED        added decision: Charge a fee [dec_fee]
    2019-03-04 05:06:07 UTC  NODE_REJECTED       rejected decision: Charge a fee (Nobody pays) [dec_fee]
    2019-03-04 05:06:07 UTC  SESSION_ENDED       ended sess_A (time_gap)
    2019-03-04 05:06:07 UTC  SESSION_ENDED       ended sess_A (time_gap)
    exit 0
    dec_A-b_C  decision, locked, 2019-03-04, .forge/model/decisions/use-postgresql-dec_a-b_c.md
      Use PostgreSQL
      evidence: import
      created: 2019-03-04T05:06:07.089Z
      committed: 2019-03-04T05:06:07.089Z

    What was said
      2019-03-04 05:06:07 UTC  "raw words behind dec_A-b_C"
      2019-03-04 05:06:07 UTC  "Yes, commit to it"

    In GZOO Forge
      2019-03-04 05:06:07 UTC  added decision: Use PostgreSQL
      2019-03-04 05:06:07 UTC  leaning → decided: Use PostgreSQL
      2019-03-04 05:06:07 UTC  decided → locked: Use PostgreSQL

    History
      2   TIME  import gzoo: added decision: Use PostgreSQL
    "#);
    assert_eq!(world.ok(&["events", "--turns"]).matches("  TURN  ").count(), 5);
}

#[test]
fn unchecked_model_output_is_taken_as_far_as_it_goes() {
    let world = World::empty();
    let old = GzooStore::create(&world);
    old.node("decision", "dec_null", json!({"statement": null, "commitment": "firm", "alternatives": null, "x": 1}));
    old.node(
        "decision",
        "../../escape",
        json!({"statement": ["Bake", 2], "commitment": "leaning", "category": "Food"}),
    );
    old.decision("dec_side", "Use metric units", "leaning");
    old.update("decision", "dec_side", json!({"commitment": "decided", "rationale": "Not stated; Grams", "id": "x"}));
    old.node("constraint", "con_1", json!({"statement": "Open by six", "hardness": null}));
    old.node("rejection", "rej_1", json!({"statement": "No: \"cakes\" #1"}));
    old.node("exploration", "exp_1", json!({"topic": "Flour", "openQuestions": "Who mills it?", "status": "deferred"}));
    old.event("CORRECTION_APPLIED", json!({"targetNodeId": "exp_1", "changes": {"statement": "Rye flour"}}));
    let tension = json!({"description": "Too early", "nodeAId": "con_1", "nodeBId": "dec_gone", "status": "active"});
    old.node("tension", "ten_1", tension);
    old.update("decision", "dec_missing", json!({"statement": "ignored"}));
    old.row("sess_A", 2, "NODE_CREATED", "{\"nodeType\": \"decis");
    old.row("sess_A", 2, "NODE_CREATED", r#"{"nodeType":"rejection","node":{"id":"rej_2","statement":"Cut \ud83c"}}"#);

    assert_snapshot!(world.show(IMPORT) + &world.show(&["model"]), @r#"
    exit 0
    Imported "Bakery" into `~/project`
      Added to `.forge/model/`: 3 decisions, 1 constraint, 2 rejections, 1 open question, 1 tension
      Kept in the private journal: 13 events, 7 turns, 2 sessions
    -- stderr
    warning: the decision `dec_null` has no text
    hint: `forge why dec_null` shows what was said; put a title in its file, or retire it
    warning: "(GZOO Forge stored no text for this)" (dec_null) has no known level, so it is a leaning
    hint: `forge approve dec_null` makes it decided
    warning: "Use metric units" (dec_side) is decided, as GZOO Forge showed it, but its model set that level
    hint: if it is wrong, change `commitment` in its file, or run `forge retire dec_side`
    warning: the event `row999981` cannot be understood, so it changed no record
    hint: `forge events --json` shows what it holds
    hint: `forge brief` shows what an agent now gets, and `forge setup` connects your agents
    exit 0
    Decisions
      dec_null  leaning     (GZOO Forge stored no text for this)
      dec_side  decided     Use metric units
                                  Grams
      gzoo_b3f980035e  leaning     Bake; 2

    Constraints
      con_1  decided     Open by six

    Rejections
      rej_1  decided     No: "cakes" #1
      rej_2  decided     Cut �

    Open questions
      exp_1  exploring   Rye flour
                                  Open: Who mills it?

    Tensions
      ten_1  significant Too early
                                  It also named dec_gone, which no longer stood.
    "#);
    assert_eq!(node(&world, "explorations", "exp_1")["openQuestions"], json!(["Who mills it?"]));
    assert_eq!(node(&world, "explorations", "exp_1")["status"], "deferred");
    assert_eq!(node(&world, "constraints", "con_1").get("hardness"), None);
    world.ok(&["resolve", "ten_1"]);
    assert_eq!(node(&world, "tensions", "ten_1")["status"], "resolved");
}

#[test]
fn another_import_brings_only_what_is_new_and_undoes_nothing() {
    let world = World::empty();
    let old = GzooStore::create(&world);
    ["dec_retired", "dec_purged", "dec_deleted", "dec_plain"].iter().for_each(|id| old.decision(id, id, "leaning"));
    world.ok(IMPORT);
    world.ok(&["retire", "dec_retired"]);
    world.ok(&["purge", "dec_purged"]);
    std::fs::remove_file(world.path(&world.file_of("dec_deleted"))).unwrap();
    let state = || (world.json(&["model"]), world.json(&["events", "--turns"]));
    let before = state();
    assert_eq!(world.ok(IMPORT), "\"Bakery\" is imported already, and has nothing new\n");
    assert_eq!(state(), before);
    assert!(!before.1.to_string().contains("dec_purged"));

    old.decision("dec_new", "Use Stripe", "decided");
    ["dec_retired", "dec_plain"].iter().for_each(|id| old.update("decision", id, json!({"statement": "Reworded"})));
    let report = world.json(IMPORT);
    assert_eq!((&report["added"], &report["updated"]), (&json!(["dec_new"]), &json!(["dec_plain"])));
    assert!(report["warnings"][0]["message"].as_str().unwrap().contains("(dec_retired) was not taken over"));
    assert_eq!(world.live("decisions"), ["decided: Use Stripe", "leaning: Reworded"]);
}

#[test]
fn an_import_can_be_undone_and_done_again() {
    let world = World::empty();
    GzooStore::create(&world).decision("dec_1", "Use Stripe", "decided");
    world.ok(IMPORT);
    world.ok(&["undo"]);
    assert_eq!(world.live("decisions"), [""; 0]);
    world.ok(IMPORT);
    assert_eq!(world.live("decisions"), ["decided: Use Stripe"]);
    assert_eq!(world.ok(&["events"]).matches("PROJECT_CREATED").count(), 1);
}

#[test]
fn each_other_project_is_named_and_gets_a_folder_of_its_own() {
    let world = World::empty();
    let mut old = GzooStore::create(&world);
    old.start_project("Seed Bank");
    old.decision("dec_seed", "Use SQLite", "decided");
    assert!(world.ok(IMPORT).contains("  forge import gzoo --project \"Seed Bank\" --into ../seed-bank\n"));
    world.ok(&["import", "gzoo", "--project", "seed bank", "--into", "../seed-bank"]);
    assert_eq!(world.live("decisions"), [""; 0]);
    assert_eq!(world.at("../seed-bank").live("decisions"), ["decided: Use SQLite"]);

    world.write(".forge/state.json", "");
    assert_snapshot!(world.show(IMPORT) + &world.show(&["import", "gzoo", "--project", "Mill"]), @r#"
    exit 1
    -- stderr
    error: `state.json` does not say which of the database's projects is this one
    hint: give `--project` one of these names or ids: "Bakery" (proj_Bakery), "Seed Bank" (proj_SeedBank)
    exit 1
    -- stderr
    error: no one project in the database is called `Mill`
    hint: give `--project` one of these names or ids: "Bakery" (proj_Bakery), "Seed Bank" (proj_SeedBank)
    "#);
}

#[test]
fn the_last_draft_becomes_the_specification() {
    let world = World::empty();
    let old = GzooStore::create(&world);
    old.decision("dec_1", "Use Stripe", "decided");
    for (id, body) in [("art_old", "Stale words"), ("art_new", "Stripe takes the money.\n```\nunclosed")] {
        let section = |id: &str| json!([id, {"id": id, "title": "Payments", "content": {"body": body}, "sourceDecisionIds": ["dec_1"]}]);
        let sections = json!({"__type": "Map", "entries": [section("sec_a"), section("sec_b"), section("sec_root")]});
        old.node("artifact", id, json!({"name": "Spec", "sections": sections, "rootSectionId": "sec_root"}));
    }
    world.ok(IMPORT);
    world.ok(&["approve", "sec_b"]);
    let artifact = node(&world, "artifacts", "art_new");
    assert_eq!(column(&artifact["sections"], "status"), ["draft", "approved"]);
    assert!(artifact["sections"][0]["content"]["body"].as_str().unwrap().starts_with("Stripe takes the money."));
    assert!(world.json(&["events"]).to_string().contains("Stale words"));
}

#[test]
fn git_gets_the_records_and_no_words_secrets_or_database() {
    let world = World::empty();
    world.git(&["init", "-q"]);
    world.write(".gitignore", ".env\n.forge/\n");
    let key = format!("sk-ant-api03-{}", "a1B2".repeat(12));
    world.write(".env", format!("OPENAI_API_KEY='{key}'\r\nexport OPENAI_BASE_URL=http://localhost:1/v1 # local\r\n"));
    GzooStore::create(&world).decision("dec_1", &format!("Use Stripe with {key}"), "decided");
    assert_snapshot!(world.show(IMPORT), @r#"
    exit 0
    Imported "Bakery" into `~/project`
      Added to `.forge/model/`: 1 decision
      Kept in the private journal: 2 events, 1 turn, 2 sessions

    GZOO Forge had a provider: OPENAI_API_KEY in `.env`, OPENAI_BASE_URL in `.env`.
    Forge works without one, and has turned none on. To use it, put this in `~/.forge/config.toml`:
      [provider]
      name = "openai-compatible"
      base_url = "http://localhost:1/v1"
    and set OPENAI_API_KEY where your agent starts; `.env` is not read.
    -- stderr
    warning: Git ignores `.forge/`, so the records will not reach your team
    hint: to share them, remove line 2 of `.gitignore`; the old database stays ignored
    hint: `forge brief` shows what an agent now gets, and `forge setup` connects your agents
    "#);
    assert_eq!(world.files_holding(&key).len(), 2, "only `.env` and the old database");

    world.write(".gitignore", ".env\n");
    world.ok(&["init", "--share", "decisions"]);
    world.commit();
    let tracked = world.git(&["ls-files"]);
    assert!(
        tracked.contains("dec_1.md") && !tracked.contains("forge.db") && !tracked.contains("state.json"),
        "{tracked}"
    );
    assert!(!world.try_git(&["grep", "-e", "raw words", "-e", "sess_A"]).status.success());

    world.git(&["add", "-f", ".forge/forge.db"]);
    assert!(world.show(IMPORT).contains("warning: Git tracks `.forge/forge.db`"));
}

#[test]
fn the_import_is_offered_until_it_is_done() {
    let world = World::empty();
    drop(GzooStore::create(&world));
    let offers = || {
        let commands: [&[&str]; 4] = [&["brief"], &["init"], &["setup", "--client", "codex"], &["doctor"]];
        let through_mcp = world.serve().resource("forge://brief");
        let shown = commands.map(|command| world.show(command)).into_iter().chain([through_mcp]);
        shown.filter(|text| text.contains("`forge import gzoo`")).count()
    };
    assert_eq!(offers(), 5);
    world.ok(IMPORT);
    assert_eq!(offers(), 0);
}

#[test]
fn a_damaged_database_is_named_and_left_alone() {
    let world = World::empty();
    let mut shown = world.show(IMPORT);
    let old = GzooStore::create(&world);
    (0..40).for_each(|number| old.decision(&format!("dec_{number}"), "Use Stripe", "decided"));
    old.db.close().unwrap();
    let whole = std::fs::read(world.path(".forge/forge.db")).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"not a database, but long enough to be read as one", b""] {
        world.write(".forge/forge.db", damaged);
        shown += &world.show(IMPORT);
        assert_eq!(std::fs::read(world.path(".forge/forge.db")).unwrap(), damaged);
    }
    assert_snapshot!(shown, @r"
    exit 1
    -- stderr
    error: there is no GZOO Forge store: `~/project/.forge/forge.db` is not a file
    hint: run this in the folder where GZOO Forge was used
    exit 1
    -- stderr
    error: `~/project/.forge/forge.db` is damaged, or is not a GZOO Forge database: database disk image is malformed
    hint: it was left alone; restore a backup, or try `.recover` in `sqlite3` on a copy
    exit 1
    -- stderr
    error: `~/project/.forge/forge.db` is damaged, or is not a GZOO Forge database: file is not a database
    hint: it was left alone; restore a backup, or try `.recover` in `sqlite3` on a copy
    exit 1
    -- stderr
    error: `~/project/.forge/forge.db` is damaged, or is not a GZOO Forge database: it has no table `events`
    hint: it was left alone; restore a backup, or try `.recover` in `sqlite3` on a copy
    ");
    assert!(!world.path(".forge/model").exists());
}

#[test]
fn doctor_sends_a_user_of_its_plugin_to_setup() {
    let world = World::empty();
    drop(GzooStore::create(&world));
    assert!(world.show(&["doctor"]).contains("run `forge setup`, and remove that plugin"));
    world.ok(&["setup", "--client", "claude-code"]);
    assert!(!world.show(&["doctor"]).contains("that plugin"));
}

#[test]
fn the_calls_in_its_claude_md_text_work_in_their_order() {
    let world = World::empty();
    let mut server = world.serve();
    assert!(server.resource("forge://brief").contains("No active Forge project"));
    assert!(server.text("forge_init", json!({"projectName": "Bakery"})).contains("Bakery"));
    world.add("Use Stripe for payments", &["--kind", "decision", "--leaning"]);
    assert!(server.text("forge_process_turn", json!({"text": "run the tests"})).starts_with("Classification: "));
    assert!(server.text("forge_approve", json!({"decisionHint": "Stripe"})).contains("now committed as decided"));
    assert!(server.text("forge_query_memory", json!({"query": "Stripe payments"})).contains("Stripe"));
    assert!(server.text("forge_end_session", json!({})).contains("Decided: 1"));
    assert!(server.resource("forge://brief").contains("## Decided\n- Use Stripe for payments"));
}
