//! The built-in reader, where no agent records anything.

use serde_json::json;

use super::{Talk, context};
use crate::world::{World, column};

#[test]
fn a_hook_keeps_a_plain_sentence_privately_and_as_it_was_typed() {
    let talk = Talk::new();
    talk.world.commit();
    talk.reply("All 42 tests pass.");
    for said in ["no, we use vitest here, stop using jest", "Remember that the staging DB is read-only"] {
        let answer = talk.say(said);
        assert!(answer["systemMessage"].as_str().unwrap().starts_with("Forge, for me only: Recorded"), "{answer}");
        assert!(context(&answer).contains("forge_remember"));
    }
    let mut kept =
        [talk.world.live("decisions"), talk.world.live("constraints"), talk.world.live("rejections")].concat();
    kept.sort();
    insta::assert_snapshot!(kept.join("\n"), @"
    decided: the staging DB is read-only
    decided: we use vitest here, stop using jest
    ");
    assert_eq!(talk.world.git(&["status", "--porcelain"]), "");
    talk.world.write("package.json", r#"{"devDependencies": {"vitest": "3"}}"#);
    talk.world.ok(&["check"]);
}

#[test]
fn a_hook_leaves_nothing_of_hedges_replies_and_other_languages() {
    let talk = Talk::new();
    for said in [
        "I think we should probably use MongoDB for the catalogue",
        "Yes, go with that.",
        "Usamos siempre PostgreSQL para los pedidos, nunca MongoDB.",
        "注文の保存には必ずPostgreSQLを使ってください。",
    ] {
        talk.reply("I suggest Valkey for the session store. Shall I?");
        assert_eq!(talk.say(said).get("systemMessage"), None, "{said}");
    }
    assert_eq!(talk.world.json(&["review"])["items"], json!([]));
    assert_eq!(talk.world.live("decisions"), [""; 0]);
}

#[test]
fn superseding_rejects_only_what_was_given_up() {
    for (old, new, rejected) in [
        ("Jobs run on Celery with the PostgreSQL that we have", "Jobs run on Celery", false),
        ("Jobs run on Celery with the PostgreSQL that we have", "Jobs run on Dramatiq", false),
        ("Orders are stored in MongoDB", "Orders are stored per tenant", false),
        ("Orders are stored in MongoDB", "Orders are stored in PostgreSQL", true),
    ] {
        let world = World::project();
        let id = world.add(old, &["--kind", "decision"]);
        world.add(new, &["--kind", "decision", "--supersedes", &id]);
        let expected = Vec::from_iter(rejected.then(|| format!("No longer: {old}")));
        assert_eq!(column(&world.json(&["model"])["rejections"], "statement"), expected, "{new}");
    }
}
