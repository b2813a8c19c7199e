//! A memory that stays true: stale records, duplicates, waived rules, and `forge stats`.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column, stdout};

fn waiting(world: &World) -> Vec<String> {
    column(&world.json(&["review"])["items"], "state")
}

fn answer(world: &World, keys: &str) -> String {
    world.mask(&stdout(world.forge_with_input(&["review"], keys.as_bytes())))
}

#[test]
fn a_record_whose_file_or_symbol_is_gone_is_marked_wherever_it_is_shown() {
    for (path, gone) in [("src/tax.py", "`roundCents` is gone from `src/tax.py`"), ("docs/tax.md", "`docs` is gone")] {
        let world = World::repository();
        world.write("src/tax.py", "def roundCents(amount):\n    return amount\n");
        world.write("docs/tax.md", "");
        let id = world
            .add("Every amount goes through roundCents", &["--kind", "constraint", "--file", "src", "--file", "docs"]);
        assert!(waiting(&world).is_empty());
        world.write(path, "def round_cents(amount):\n    return amount\n");
        if path.starts_with("docs") {
            std::fs::remove_dir_all(world.path("docs")).unwrap();
        }
        let views =
            [&["brief"][..], &["model"], &["why", &id], &["recall", "amount"], &["review"]].map(|args| world.ok(args));
        let prompt = world.prompt("one", "make roundcents faster").to_string();
        assert!(views.iter().chain([&prompt]).all(|view| view.contains(gone)), "{views:#?} {prompt}");
        assert!(views[0].contains("`forge review`: 1 doubtful record."));
        answer(&world, "k");
        assert!(waiting(&world).is_empty());
    }
}

#[test]
fn near_duplicates_come_up_and_the_one_that_stays_takes_the_others_checks() {
    let world = World::project();
    for (name, title, more) in [
        ("a", "Every public function has a short docstring", "created: 2031-01-01T00:00:00Z"),
        ("b", "Every public function must have a docstring", "created: 2031-01-02T00:00:00Z\nchecks: [{text: nodoc}]"),
        ("c", "No public function has a short docstring", ""),
        ("d", "Uploads of large video files are limited to 10 MB", ""),
        ("e", "Uploads of large video files are limited to 20 MB", ""),
    ] {
        world.write(
            &format!(".forge/model/constraints/{name}.md"),
            format!("---\ntype: Constraint\ntitle: {title}\n{more}\n---\n"),
        );
    }
    let items = world.json(&["review"])["items"].take();
    let duplicates: Vec<_> = items.as_array().unwrap().iter().filter(|item| item["state"] == "duplicate").collect();
    assert_eq!(duplicates.iter().map(|item| [&item["duplicateOf"], &item["id"]]).collect::<Vec<_>>(), [["a", "b"]]);
    answer(&world, &("s".repeat(items.as_array().unwrap().len() - 1) + "1"));
    assert_eq!(column(&world.json(&["check", "--rules"])["rules"], "recordId"), ["a"]);
}

#[test]
fn uses_are_counted_in_the_journal_and_a_rule_that_keeps_being_waived_comes_up() {
    let world = World::repository();
    let id = world.add("Never force push", &["--check", "command: git push -f"]);
    world.ok(&["edit", &id, "--cue", "rebase"]);
    world.commit();
    world.start("one");
    world.prompt("one", "rebase the branch");
    for turn in 0..3 {
        assert!(waiting(&world).is_empty());
        world.prompt("one", &format!("you can force push branch {turn}"));
        world.hook("one", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "git push -f"}}));
        world.call("forge_remember", json!({"records": [{"id": id, "waive": true, "quote": "you can force push"}]}));
    }
    assert_eq!(waiting(&world), ["waived"]);
    assert_snapshot!(answer(&world, "k").replace(&jiff::Timestamp::now().to_string()[..10], "DAY"), @r#"
    1/1 waived constraint, TIME, con_ID
      Never force push
      In doubt: it was waived 3 times
      Checks: {command: git push -f}
    Kept the constraint "Never force push" (con_ID)
    "#);
    assert!(waiting(&world).is_empty());

    let stats = world.json(&["stats"]);
    assert_eq!(
        ["recorded", "briefs", "reminders", "refusals", "waivers"].map(|name| stats[name].as_u64().unwrap()),
        [1, 1, 1, 3, 3]
    );
    assert!(stats["contextBytes"].as_u64() > Some(1_000) && stats["days"].as_object().unwrap().len() == 7);
    assert!(
        world.mask(&world.ok(&["stats"])).ends_with("Never force push (con_ID): 3 refusals, 3 waivers, 1 reminder\n")
    );
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}
