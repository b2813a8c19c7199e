//! The code index as commands, tools and hooks show it.

#[cfg(unix)]
mod cortex;
#[cfg(unix)]
mod stand_in;

use std::time::{Duration, Instant};

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

const SWITCH: &str = "We will use PostgreSQL for storage.";

fn shop() -> World {
    let world = World::repository();
    for (path, text) in [
        ("package.json", "{\"dependencies\": {\n\"chalk\": \"5\",\n\"mysql2\": \"3\"}}"),
        ("src/pool.ts", "import mysql from 'mysql2';\nexport const pool = mysql.createPool(process.env.DATABASE_URL);"),
        (
            "src/billing.ts",
            "import { pool } from './pool';\nexport function invoiceTotal() {\n  return pool.query('SELECT cents FROM invoices');\n}",
        ),
        ("src/theme.ts", "import chalk from 'chalk';\nexport function switchTheme() {}"),
        ("migrations/001.sql", "CREATE TABLE invoices (id INT, cents INT);"),
        (".env.example", "DATABASE_URL=mysql://shop:plaintiff-otter@db/shop"),
        ("out/pool.js", "require('mysql2');"),
        (".gitignore", "out/"),
    ] {
        world.write(path, text);
    }
    world
}

/// For what a running server does in its own time.
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_technology_brings_back_what_does_its_job_and_no_value_is_kept() {
    let world = shop();
    world.write("src/broken/package.json", "{");
    world.commit();
    assert_snapshot!(world.show(&["code", "let's switch to PostgreSQL"]), @r"
    exit 0
    package.json:3  mysql2: dependency for MySQL
        imported by src/pool.ts
    src/pool.ts:1  mysql2: import for MySQL
        its file is imported by src/billing.ts
    migrations/001.sql:1  001.sql: migration of invoices
    src/pool.ts:2  DATABASE_URL: environment variable
        also in .env.example
    src/billing.ts:3  invoices: use of the table
    .env.example:1  DATABASE_URL: environment variable
        also in src/pool.ts
    -- stderr
    hint: 1 file skipped: 1 unparsable; `forge code --update` lists them
    ");
    assert_snapshot!(world.at("src").show(&["code", "billing.ts"]), @r"
    exit 0
    src/billing.ts:1  billing.ts: file with invoiceTotal
    src/billing.ts:2  invoiceTotal: function
    src/billing.ts:3  invoices: use of the table
    ");
    assert_snapshot!(world.show(&["code", "--update"]), @r"
    exit 0
    The index holds 6 files with 13 lines; 0 changed
    1 file skipped: 1 unparsable
      unparsable src/broken/package.json
    ");
    assert_snapshot!(world.show(&["code", "tide tables"]), @r"
    exit 0
    -- stderr
    hint: nothing matches in 6 indexed files
    hint: 1 file skipped: 1 unparsable; `forge code --update` lists them
    ");
    assert_snapshot!(world.json(&["code", "invoice", "total", "-n", "1"]), @r#"{"matches":[{"entityType":"Component","name":"invoiceTotal","description":"function","filePath":"src/billing.ts","line":2,"confidence":0.85,"relationships":[],"source":"index"}],"total":3,"index":{"files":6,"lines":13,"changed":0,"skipped":{"binary":0,"generated":0,"huge":0,"unparsable":1,"unreadable":0}},"warnings":[]}"#);
    assert_eq!(world.files_holding("plaintiff-otter"), [world.path(".env.example")]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert_eq!([&["code"][..], &["code", " "]].map(|args| world.forge(args).status.code()), [Some(2), Some(1)]);
}

#[test]
fn each_worktree_has_its_own_index_and_a_purge_deletes_them() {
    let world = shop();
    world.add("No Firebase", &[]);
    world.commit();
    world.git(&["worktree", "add", "-q", "../other"]);
    let other = world.at("../other");
    other.write("src/tides.py", "def tide_height(): pass");
    let found = |world: &World| column(&world.json(&["code", "tide"])["matches"], "filePath");
    assert_eq!((found(&other), found(&world)), (vec!["src/tides.py".to_owned()], vec![]));

    std::fs::remove_file(other.path("src/tides.py")).unwrap();
    world.note("tide_height is going away");
    world.ok(&["purge", "--text", "tide_height"]);
    assert_eq!(world.files_holding("tide_height"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_new_decision_keeps_its_code_apart_from_the_files_that_the_user_gave() {
    let world = shop();
    assert_snapshot!(world.show(&["add", SWITCH, "--file", "src/pool.ts", "--forbid", "mysql"]), @r#"
    exit 0
    Recorded a decision: "We will use PostgreSQL for storage." (dec_ID)
    Related code:
      package.json:3  mysql2: dependency for MySQL
      src/pool.ts:1  mysql2: import for MySQL
      migrations/001.sql:1  001.sql: migration of invoices
      src/billing.ts:3  invoices: use of the table
    "#);
    let record = &world.json(&["recall", "--file", "migrations"])["results"][0];
    assert_eq!(record["relatedFiles"], json!(["src/pool.ts"]));
    assert_eq!(record["relatedCode"], json!(["package.json", "migrations/001.sql", "src/billing.ts"]));

    let question = world.json(&["add", "Should invoice totals be cached?", "--kind", "question"]);
    assert_eq!(column(&question["code"], "filePath"), ["src/billing.ts", "migrations/001.sql"]);
    assert_eq!(world.json(&["add", "We will release on Tuesdays", "--kind", "decision"])["code"], json!([]));
}

#[test]
fn turns_show_their_code_by_command_and_by_tool() {
    assert!(shop().ok(&["turn", SWITCH]).contains("Related code:\n  package.json:3  mysql2"));
    let world = shop();
    assert_snapshot!(world.mask(&world.serve().text("forge_process_turn", json!({"text": SWITCH}))), @r#"
    Classification: decision (high)
    Model updates: 1
      insert → decisions
    Recorded a decision: "We will use PostgreSQL for storage" (dec_ID) [scope: me]
    Codebase context (4 matches):
      [DEPENDENCY] mysql2: dependency for MySQL (package.json:3)
      [DEPENDENCY] mysql2: import for MySQL (src/pool.ts:1)
      [PATTERN] 001.sql: migration of invoices (migrations/001.sql:1)
      [INTERFACE] invoices: use of the table (src/billing.ts:3)
    The whole picture is in forge://brief.
    "#);
}

#[test]
fn recall_mixes_in_sure_matches_and_gives_all_when_asked() {
    let world = shop();
    world.note("Invoice totals include tax");
    let mut server = world.serve();
    let mut recall = |arguments| server.call("forge_recall", arguments)["results"].take();
    assert_eq!(column(&recall(json!({"query": "invoice totals"})), "kind"), ["note", "code", "code"]);
    assert_eq!(
        column(&recall(json!({"query": "invoice totals", "offset": 1, "limit": 1})), "id"),
        ["src/billing.ts:2"]
    );
    assert_eq!(column(&recall(json!({"query": "invoice totals", "kinds": ["note"]})), "kind"), ["note"]);
    assert_eq!(column(&recall(json!({"id": "src/billing.ts:2"})), "text"), ["invoiceTotal: function"]);
    assert_eq!(
        column(&recall(json!({"query": "MySQL", "kinds": ["code"], "file": ".env.example"})), "id"),
        [".env.example:1"]
    );
    assert_eq!(recall(json!({"query": "where do the tides switch?"})), json!([]));
    assert!(world.ok(&["recall", "--kind", "code", "--file", "src/theme.ts"]).contains("switchTheme: function"));
}

#[test]
fn a_hook_takes_the_index_as_it_stands_and_the_server_keeps_it_current() {
    let world = shop();
    let index = world.path(".git/forge/code");
    let mut server = world.serve();
    server.request("tools/list", json!({}));
    // Longer than the server's first look.
    std::thread::sleep(Duration::from_millis(1300));
    assert!(!index.exists());
    drop(server);
    assert!(!world.prompt("one", "We will use Valkey for the cache.").to_string().contains("Code that"));
    assert!(!index.exists());

    let _server = world.serve();
    let stands = |file: &str| world.json(&["turn", "--dry-run", SWITCH])["code"].to_string().contains(file);
    eventually(|| stands("src/pool.ts"));
    world.write("jobs/report.py", "import pymysql");
    world.hook("one", "Stop", json!({"last_assistant_message": "Done."}));
    eventually(|| stands("jobs/report.py"));

    std::fs::remove_file(world.path("migrations/001.sql")).unwrap();
    let context = world.prompt("one", SWITCH)["hookSpecificOutput"]["additionalContext"].take();
    assert_snapshot!(context.as_str().unwrap().lines().last().unwrap(), @r"Code that the new record bears on: package.json:3 (mysql2), jobs/report.py:1 (pymysql), src/pool.ts:1 (mysql2), src/billing.ts:3 (invoices)");
}
