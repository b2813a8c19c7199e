//! Each archive in `stored/` is a HOME after the tour, with what was read from it then. None is ever replaced.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::shop::{REMOTE, Shop};
use super::{in_repository, text, tour};
use crate::world::stdout;

const FOLDER: &str = "tests/forge/promises/stored";
const RECORD: &str = "read-then.json";
/// All that was stored shows in one of these, whatever the date.
const READS: [&str; 13] = [
    r#"call forge_load {"mode": "full"}"#,
    r#"call forge_shape {"mode": "full"}"#,
    "forge model",
    "forge log --limit 1000",
    "forge events --limit 1000",
    "forge why PostgreSQL",
    "forge artifacts",
    "forge actions",
    "forge memory Bake",
    "forge docs search gauge tides",
    "forge hub list shop",
    "forge hub list web",
    "forge hub inbox web --peek",
];
/// Worked out at each call and free to improve, or kept for 30 days.
const NOT_STORED: [&str; 6] = ["workingView", "score", "snippet", "relevanceScore", "matchReason", "sessionIds"];

/// The version of each stored format. A new format goes at the end.
fn versions(shop: &Shop) -> String {
    let of_database = |path: &str| {
        let db = rusqlite::Connection::open(shop.path(path)).unwrap();
        db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap().to_string()
    };
    let of_text = |path: &str| {
        let pattern = regex_lite::Regex::new(r#"(?m)(?:[Vv]ersion"?|forgeFormat) ?[:=] ?(\d+),?(?:$|")"#).unwrap();
        pattern.captures(&shop.read(path)).expect(path)[1].to_owned()
    };
    let texts = [
        ".forge/memory.json",
        ".forge/plan.json",
        ".forge/phases.json",
        ".forge/shape.json",
        ".forge/model/specs/specification.md",
        ".forge/config.toml",
        ".forge/local/setup.json",
        "../.forge/projects.json",
        "../.forge/hub-members.json",
        "../.okfy/sources/tides/source.json",
    ];
    let databases = [".git/forge/journal.db", "../.forge/hub.db"].map(of_database);
    texts.map(of_text).into_iter().chain(databases).collect::<Vec<_>>().join("-")
}

fn read_all(shop: &Shop) -> Value {
    READS.iter().map(|line| (line.to_string(), tour::step(shop, line).unwrap().1)).collect()
}

fn tar(shop: &Shop, arguments: &[&str]) {
    let mut command = shop.command("tar");
    command.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&shop.home);
    stdout(command.args(arguments).output().unwrap());
}

#[test]
fn the_present_formats_have_an_archive() {
    let shop = Shop::new();
    tour::play(&shop);
    let archive = in_repository(&format!("{FOLDER}/{}.tar.gz", versions(&shop)));
    if std::env::var_os("FORGE_UPDATE").is_some() && !archive.exists() {
        shop.write(&format!("../{RECORD}"), format!("{:#}", json!({"home": shop.home, "reads": read_all(&shop)})));
        // It names this build's path.
        shop.git(&["config", "--remove-section", "merge.forge"]);
        let kept = [RECORD, "project", "bakery", ".forge", ".okfy"];
        tar(&shop, &[&["-czf", archive.to_str().unwrap(), "--exclude", "*.sample"], &kept[..]].concat());
    }
    assert!(archive.exists(), "a format has a new version: run the tests with FORGE_UPDATE=1");
}

#[test]
fn what_each_release_stored_opens_whole_and_takes_writes() {
    let archives = fs::read_dir(in_repository(FOLDER)).unwrap().map(|entry| entry.unwrap().path());
    assert_ne!(archives.map(|archive| reopen(&archive)).count(), 0);
}

/// Forge 13dc87f wrote this archive, and kept an ignored shelf and a history in each worktree.
#[test]
fn a_worktrees_own_shelf_is_merged_in_and_outlives_it() {
    for first in ["project", "charts"] {
        let shop = Shop::new();
        fs::remove_dir_all(&shop.directory).unwrap();
        let archive = in_repository("tests/forge/promises/worktree-with-a-shelf.tar.gz");
        tar(&shop, &["-xzf", archive.to_str().unwrap(), "--no-same-owner"]);
        let old_home = shop.read(".git/worktrees/charts/gitdir").replace("/charts/.git\n", "");
        for path in ["../.forge/projects.json", ".git/worktrees/charts/gitdir", "../charts/.git"] {
            shop.write(path, shop.read(path).replace(&old_home, shop.home.to_str().unwrap()));
        }
        let charts = shop.at("../charts");

        let shelf = shop.at(&format!("../{first}")).call("forge_load", json!({"mode": "full"})).to_string();
        for words in ["tax tables", "on a canvas", "Billing", "Charts", "legend overlaps"] {
            assert!(shelf.contains(words), "{words}, first opened in {first}");
        }
        assert!(charts.start("two").contains("Next step: Wire the tooltip"));
        assert!(shop.start("three").contains("Next step: Check the rounding"));
        assert!(charts.ok(&["why", "Highcharts"]).contains("We've ruled out Highcharts"));
        assert!(charts.ok(&["review"]).contains("Postgres"));

        shop.git(&["worktree", "remove", "--force", "../charts"]);
        assert_eq!(shop.notes().len(), 2);
        assert!(shop.show(&["brief"]).contains("forge restore"));
    }
}

fn reopen(archive: &Path) {
    let shop = Shop::new();
    fs::remove_dir_all(&shop.directory).unwrap();
    tar(&shop, &["-xzf", archive.to_str().unwrap(), "--no-same-owner"]);
    let old_home = text(&shop.read_json(&format!("../{RECORD}"))["home"]).to_owned();
    for path in shop.files_holding(&old_home).iter().filter(|path| path.extension().is_some_and(|it| it == "json")) {
        fs::write(path, fs::read_to_string(path).unwrap().replace(&old_home, shop.home.to_str().unwrap())).unwrap();
    }
    shop.git(&["remote", "set-url", "origin", REMOTE]);
    for (line, then) in shop.read_json(&format!("../{RECORD}"))["reads"].as_object().unwrap() {
        assert_holds(&tour::step(&shop, line).unwrap().1, then, &format!("{}: `{line}` ", archive.display()));
    }
    for line in ["forge add 'No Kafka'", "forge undo", "forge hub post web Hello", "forge setup --remove"] {
        tour::step(&shop, line);
    }
    assert!(!shop.path(".mcp.json").exists());
}

/// A later version may add fields.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            let stored = fields.iter().filter(|(name, _)| !NOT_STORED.contains(&name.as_str()));
            stored.for_each(|(name, field)| assert_holds(&now[name], field, &format!("{path}.{name}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, &format!("{path}[]")));
        }
        // GZOO Forge's constant, which a record's own scope has replaced.
        _ if path.ends_with(".constraints[].scope") && then == "project" => assert_eq!(now, "team", "{path}"),
        _ => assert_eq!(now, then, "{path}"),
    }
}
