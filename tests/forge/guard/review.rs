//! `forge check --base`, `--all` and `--sarif`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{IMPORT, flagged, without_redis, write_rule};
use crate::world::World;

fn branch(world: &World) {
    world.commit();
    world.git(&["switch", "-qc", "work"]);
}

#[test]
fn the_bases_rules_hold_until_a_branch_ends_them_openly() {
    let world = World::repository();
    for name in ["deleted", "loosened", "retired", "tightened"] {
        write_rule(&world, name, &format!("{{text: {name}}}"));
    }
    branch(&world);
    world.git(&["switch", "-q", "main"]);
    write_rule(&world, "later", "{text: later}");
    world.commit();
    world.git(&["switch", "-q", "work"]);
    world.git(&["rm", "-q", ".forge/model/constraints/deleted.md"]);
    write_rule(&world, "loosened", "{text: loosened, except: '*.txt'}");
    write_rule(&world, "tightened", "{text: [tightened, more]}");
    world.ok(&["retire", "con_retired"]);
    for name in ["deleted", "loosened", "retired", "later", "more"] {
        world.write(&format!("{name}.txt"), name);
    }
    world.commit();
    assert_eq!(flagged(&world, &["--base", "main"]), ["deleted.txt", "later.txt", "loosened.txt", "more.txt"]);
    let shown = world.show(&["check", "--base", "main"]);
    assert_snapshot!(shown.lines().filter(|line| line.starts_with("Rule changed")).collect::<Vec<_>>().join("\n"), @r#"
    Rule changed: this removes the constraint "The deleted rule" (con_deleted), which ruled out a line with `deleted`
    Rule changed: this loosens the constraint "The loosened rule" (con_loosened), which ruled out a line with `loosened`
    Rule changed: this retires the constraint "The retired rule" (con_retired), which ruled out a line with `retired`
    "#);
    assert!(
        world
            .show(&["check", "--base", "main", "--github"])
            .contains("::warning file=.forge/model/constraints/retired.md,line=1,title=Forge%3A a rule changed::")
    );
}

#[test]
fn a_newer_decision_that_supersedes_nothing_silences_nothing() {
    let (world, _) = without_redis(World::repository());
    branch(&world);
    let chooser = world.add("We will use Redis for the cache", &["--kind", "decision"]);
    world.write("cache.py", IMPORT);
    assert_eq!(flagged(&world, &["--base", "main"]), ["cache.py"]);
    let report: Value = serde_json::from_slice(&world.forge(&["check", "--base", "main", "--json"]).stdout).unwrap();
    assert_eq!(
        (&report["loosened"][0]["change"], &report["loosened"][0]["by"]),
        (&"overrides".into(), &chooser.into())
    );
}

#[test]
fn a_merge_is_blamed_only_for_what_neither_parent_had() {
    let (world, _) = without_redis(World::repository());
    branch(&world);
    world.write("ours.txt", "");
    world.commit();
    world.git(&["switch", "-q", "main"]);
    world.write("theirs.py", IMPORT);
    world.commit();
    world.git(&["switch", "-q", "work"]);
    world.git(&["merge", "-q", "--no-commit", "main"]);
    world.write("smuggled.py", "from redis import Redis\n");
    world.git(&["add", "-A"]);
    for flags in [&[][..], &["--staged"], &["--base", "main"]] {
        assert_eq!(flagged(&world, flags), ["smuggled.py"], "{flags:?}");
    }
}

#[test]
fn the_whole_tree_is_checked_with_or_without_git() {
    for world in [World::repository(), World::project()] {
        write_rule(&world, "only", "{code: print($$$A)}, {change: '*.py'}");
        world.write(".gitignore", "ignored.py\n");
        ["a.py", "ignored.py"].iter().for_each(|name| world.write(name, "print(1)\n"));
        assert_eq!(flagged(&world, &["--all"]), ["a.py"]);
    }
}

#[test]
fn what_was_not_checked_is_named() {
    let world = World::repository();
    write_rule(&world, "only", "{dependency: redis}, {code: puts($A), in: '*.rb'}");
    world.write("package.json", "{\"dependencies\": {,");
    world.write("a.rb", "puts(1)\n");
    world.write("notes.txt", "puts(1)\n");
    assert_snapshot!(world.show(&["check"]), @r"
    exit 0
    Not checked: a.rb is in a language or format that Forge does not parse
    Not checked: package.json is unparsable
    No findings in 2 changed files that a rule applies to; skipped 1 unparsable, 1 unsupported
    ");
}

#[test]
fn sarif_has_each_finding_with_its_rule_and_what_was_not_checked() {
    let top = World::empty();
    top.git(&["init", "-q"]);
    top.at("app").ok(&["init"]);
    let (world, id) = without_redis(top.at("app"));
    world.write("nëw #1.py", IMPORT);
    world.write("package.json", "{,");
    let output = world.forge(&["check", "--sarif"]);
    let log: Value = serde_json::from_slice(&output.stdout).unwrap();
    let run = &log["runs"][0];
    assert_eq!((output.status.code(), &log["version"]), (Some(1), &"2.1.0".into()));
    assert!(run["tool"]["driver"]["rules"][0]["id"] == *id && run["results"][0]["ruleId"] == *id);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "app/n%C3%ABw%20%231.py"}, "region": {"startLine": 2}})
    );
    assert_eq!(
        run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"],
        "Not checked: it is unparsable"
    );
}

#[test]
fn a_repository_that_git_distrusts_gets_gits_reason() {
    let world = World::repository();
    world.commit();
    let shown = world.with([("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")]).show(&["check", "--base", "main"]);
    assert!(shown.contains("dubious ownership"), "{shown}");
}
